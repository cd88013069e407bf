// Includes standalone Asio, with its coroutines.
#pragma once

#include <utility>  // Asio 1.22 needs it first under g++ 12

#ifdef __clang__  // Asio 1.22 does not detect the coroutines of newer Clang
#define ASIO_HAS_CO_AWAIT 1
#define ASIO_HAS_STD_COROUTINE 1
#endif
#include <asio.hpp>
