#include "solo/job/detail/job_wait.hpp"

#include <utility>

#include "job/support.hpp"
#include "solo/job/spawn.hpp"

namespace solo::detail {
namespace {

void require_same_loop(const JobCore& job, const LoopCore& loop) {
  if (job.loop == &loop || job.loop->is_shut_down()) return;
  throw ArgumentError(job.name() + " belongs to another loop: await its remote() handle");
}

}  // namespace

[[gnu::noinline]] void JobWait::vet_unfinished() {
  try {
    require_same_loop(*job_, loop());
    refuse_deadlock(fiber(), *job_);
  } catch (...) {
    if (observes_) job_->unobserve();
    throw;
  }
  if (job_->phase == Phase::created && job_->kind != Kind::latch && job_->waiters.empty()) {
    trace(loop(), [this] { return "wait for " + job_->name() + ", which nobody has started"; });
  }
}

std::exception_ptr JobWait::error_to_throw() const {
  if (job_->outcome.is_cancelled()) return std::make_exception_ptr(job_->outcome.cancelled());
  fiber().job().note_rethrown(job_->outcome.failed());
  return job_->outcome.failed().error();
}

void refuse_unstarted(const AnyJob& returned) {
  const Ref<JobCore> job = job_of(returned);
  if (job->phase != Phase::created) return;
  throw ArgumentError("a body returned " + job->name() +
                      ", which nobody has started: return ctx.run(job) in its place");
}

void run_to_end(EventLoop& loop, JobCore& job, bool is_own) {
  if (is_own) tell_probes(loop.core(), [&job](Probe& probe) { probe.on_driver(job); });
  try {
    if (!job.is_finished()) require_same_loop(job, loop.core());
    if (loop.run_until([&job] { return job.is_finished(); })) return;
    throw Deadlock("the loop has nothing left to do, and " +
                   (is_own ? "what it was run for" : job.name()) +
                   (job.phase == Phase::created ? " was never started" : " has not ended"));
  } catch (...) {
    job.unobserve();
    if (is_own) job.cancel(Cancelled(AnyReason()));
    throw;
  }
}

}  // namespace solo::detail
