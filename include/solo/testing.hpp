#pragma once

// Tools for testing controllers.

#include "solo/solo.hpp"
#include "solo/testing/explore.hpp"
#include "solo/testing/operation.hpp"
#include "solo/testing/scenario.hpp"
#include "solo/testing/state_recorder.hpp"
#include "solo/testing/test_loop.hpp"
