// Compiles only if solo's headers survive the macros of <windows.h>.

#ifdef _WIN32
#include <windows.h>
#endif

// Unlike the other standard libraries, libstdc++ does not survive them itself.
#if __has_include(<bits/stdc++.h>)
#include <bits/stdc++.h>
#endif

#ifndef min
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#endif
#ifndef _WIN32
#define near
#define far
#define small char
#define interface struct
#endif

#include <solo/diagnostics.hpp>
#include <solo/solo.hpp>
#include <solo/testing.hpp>
