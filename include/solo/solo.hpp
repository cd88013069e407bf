#pragma once

// All of the core library.

#include "solo/controller.hpp"
#include "solo/job.hpp"
#include "solo/thread.hpp"
#include "solo/toolkit.hpp"
#include "solo/view.hpp"
