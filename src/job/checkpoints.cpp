// Where a body meets its cancellation and its rules.

#include <optional>

#include "solo/job/detail/job_calls.hpp"

namespace solo::detail {
namespace {

/// Asks the rules, which cancel a job that is in its body. They may throw.
std::optional<Cancelled> ruling_on(JobCore& job) {
  if (!job.needs_ruling() || job.is_cancelled()) return std::nullopt;
  return job.scope->consult(job);
}

void throw_if_refused(const JobCore& job, const std::optional<Cancelled>& refusal) {
  if (job.is_cancelled()) throw_cancellation(job);
  if (refusal) throw Cancelled(*refusal);
}

}  // namespace

void throw_cancellation(const JobCore& job) { throw Cancelled(job.cancellation()); }

void check(JobCore& job) { throw_if_refused(job, ruling_on(job)); }

bool passes_checkpoint(JobCore& job, const Fiber& fiber) {
  const std::optional<Cancelled> refusal = ruling_on(job);
  if (fiber.stopping) return false;
  throw_if_refused(job, refusal);
  return true;
}

std::exception_ptr closing_check(JobCore& job, const Fiber& fiber) noexcept {
  try {
    if (job.phase() == Phase::body) passes_checkpoint(job, fiber);
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

void require_before_cleanup(const JobCore& job, const char* call) {
  if (job.phase() < Phase::cleanup) return;
  throw StateError(std::string("ctx.") + call + " was called " +
                   (job.is_finished() ? "after the end of " + job.name()
                                      : "during the cleanup of " + job.name() +
                                            ", which nothing cancels: await plainly there"));
}

}  // namespace solo::detail
