#pragma once

// Seeing inside a loop: its live jobs, a watchdog and a trace.

#include "solo/diagnostics/live_jobs.hpp"
#include "solo/diagnostics/trace_recorder.hpp"
#include "solo/diagnostics/watchdog.hpp"
