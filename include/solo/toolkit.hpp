#pragma once

// What applications would otherwise write by hand, built on the public API alone.
#include "solo/toolkit/event.hpp"
#include "solo/toolkit/family.hpp"
#include "solo/toolkit/first_of.hpp"
#include "solo/toolkit/rate_limiter.hpp"
#include "solo/toolkit/semaphore.hpp"
#include "solo/toolkit/timers.hpp"
