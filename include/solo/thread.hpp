#pragma once

// Calls from other threads, blocking work and callback bridges.
#include "solo/thread/completer.hpp"
#include "solo/thread/keep_alive.hpp"
#include "solo/thread/offload.hpp"
#include "solo/thread/remote.hpp"
#include "solo/thread/remote_future.hpp"
#include "solo/thread/remote_job.hpp"
#include "solo/thread/sender.hpp"
