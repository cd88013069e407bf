#pragma once

// What a shared library of solo exports. `SOLO_API` and `SOLO_QT_API` mark what is compiled into
// solo::solo and solo::qt. `SOLO_VISIBLE` marks a type that is all in its header, but that one
// library may throw or make and another catch or cast.
//
// A program that uses solo's DLLs defines `SOLO_DLL`, as the CMake targets and solo.pc do for it.

#if defined(_WIN32) || defined(__CYGWIN__)
#ifdef _MSC_VER
#define SOLO_EXPORTED __declspec(dllexport)
#define SOLO_IMPORTED __declspec(dllimport)
#else
#define SOLO_EXPORTED [[gnu::dllexport]]
#define SOLO_IMPORTED [[gnu::dllimport]]
#endif
#define SOLO_VISIBLE
#else
#define SOLO_VISIBLE [[gnu::visibility("default")]]
#endif

#ifndef SOLO_DLL
#define SOLO_API SOLO_VISIBLE
#elif defined(SOLO_BUILDING_CORE)
#define SOLO_API SOLO_EXPORTED
#else
#define SOLO_API SOLO_IMPORTED
#endif

#ifndef SOLO_DLL
#define SOLO_QT_API SOLO_VISIBLE
#elif defined(SOLO_BUILDING_QT)
#define SOLO_QT_API SOLO_EXPORTED
#else
#define SOLO_QT_API SOLO_IMPORTED
#endif
