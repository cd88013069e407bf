#include "solo/job/detail/job_wait.hpp"

#include <utility>

#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/spawn.hpp"

namespace solo::detail {
namespace {

void require_same_loop(const JobCore& job, const LoopCore& loop) {
  if (job.loop == &loop || job.loop->is_shut_down()) return;
  throw ArgumentError(job.name() + " belongs to another loop: await its remote() handle");
}

}  // namespace

void vet_wait(Fiber& waiter, JobCore& target) {
  require_same_loop(target, *waiter.loop);
  refuse_deadlock(waiter, target);
  if (target.phase() == Phase::created && kind_of(target) != Kind::latch &&
      target.waiters.empty()) {
    trace(*waiter.loop, [&] { return "wait for " + target.name() + ", which nobody has started"; });
  }
}

void JobWait::vet_unfinished() {
  try {
    vet_wait(fiber(), *job_);
  } catch (...) {
    forgo();
    throw;
  }
}

std::exception_ptr error_of(const JobCore& job, Fiber& catcher) {
  if (job.is_cancelled()) return std::make_exception_ptr(job.cancellation());
  if (!catcher.job().is_finished()) need<ErrorRoute>(catcher.job()).note_rethrown(job.failure());
  return job.failure().error();
}

void refuse_unstarted(const AnyJob& returned) {
  const Ref<JobCore> job = job_of(returned);
  if (job->phase() != Phase::created) return;
  throw ArgumentError("a body returned " + job->name() +
                      ", which nobody has started: return ctx.run(job) in its place");
}

void run_to_end(EventLoop& loop, JobCore& job, bool is_own) {
  if (is_own) tell_probes(core_of(loop), [&job](Probe& probe) { probe.on_driver(job); });
  try {
    if (!job.is_finished()) require_same_loop(job, core_of(loop));
    if (loop.run_until([&job] { return job.is_finished(); })) return;
    throw Deadlock("the loop has nothing left to do, and " +
                   (is_own ? "what it was run for" : job.name()) +
                   (job.phase() == Phase::created ? " was never started" : " has not ended"));
  } catch (...) {
    remove_reader(job);
    if (is_own) job.cancel(Cancelled(AnyReason()));
    throw;
  }
}

}  // namespace solo::detail
