#pragma once

// All of the core library.

#include "solo/job.hpp"
#include "solo/thread.hpp"
