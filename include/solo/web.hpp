#pragma once

// Controllers on JavaScript's event loop, for programs that Emscripten builds.
#include "solo/solo.hpp"
#include "solo/web/loop.hpp"
