#pragma once

// Tools for testing controllers.

#include "solo/solo.hpp"
#include "solo/testing/test_loop.hpp"
