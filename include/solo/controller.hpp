#pragma once

// Controllers: a state, and queues of jobs that work on it.

#include "solo/controller/controller.hpp"
#include "solo/controller/listener_list.hpp"
#include "solo/controller/observer.hpp"
#include "solo/controller/owned.hpp"
#include "solo/controller/reasons.hpp"
#include "solo/job.hpp"
