#include "solo/job/context.hpp"

#include "job/parts.hpp"

namespace solo {

Loop& JobContext::loop() const {
  Loop* const host = core().loop->host();
  if (host == nullptr) throw StateError("the loop of " + core_->name() + " has been destroyed");
  return *host;
}

void JobContext::check() const {
  detail::JobCore& job = core();
  if (!job.is_cancelled() && !job.is_finished()) detail::require_before_cleanup(job, "check");
  detail::check(job);
}

std::optional<Cancelled> JobContext::held_cancellation() const {
  const Cancelled* const held = detail::held_request(core());
  return held != nullptr ? std::optional(*held) : std::nullopt;
}

std::stop_token JobContext::stop_token() const {
  return detail::need<detail::Cancellation>(core()).stop_token();
}

}  // namespace solo
