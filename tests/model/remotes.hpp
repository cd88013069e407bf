// The handles of other threads. Those threads are joined at once, so a seed still decides all.
#pragma once

#include "model/records.hpp"

namespace model {

class Program;
struct Actor;

// Actions.
void call_remotely(Program& program);
void use_remote_job(Program& program);

// A step.
solo::Task<> await_remote_job(const Actor& actor);

/// Reads or drops every handle.
void let_remote_jobs_go(Program& program);

}  // namespace model
