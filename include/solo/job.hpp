#pragma once

// Tasks and jobs, without controllers.

#include "solo/job/channel.hpp"
#include "solo/job/context.hpp"
#include "solo/job/custom_wait.hpp"
#include "solo/job/job.hpp"
#include "solo/job/job_local.hpp"
#include "solo/job/nursery.hpp"
#include "solo/job/observer.hpp"
#include "solo/job/reasons.hpp"
#include "solo/job/retry.hpp"
#include "solo/job/spawn.hpp"
#include "solo/job/stream.hpp"
#include "solo/job/supervise.hpp"
#include "solo/job/task.hpp"
#include "solo/job/timeout.hpp"
#include "solo/job/waits.hpp"
#include "solo/loop/event_loop.hpp"
