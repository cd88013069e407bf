#pragma once

// What it takes to write a wait: see docs/custom-waits.md.

#include "solo/job/as_wait.hpp"
#include "solo/job/wait_queue.hpp"
#include "solo/job/waker.hpp"
