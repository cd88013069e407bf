#include "solo/job/context.hpp"

#include "job/extras.hpp"

namespace solo {

Loop& JobContext::loop() const {
  Loop* const host = core().loop->host();
  if (host == nullptr) throw StateError("the loop of " + core_->name() + " has been destroyed");
  return *host;
}

std::optional<Cancelled> JobContext::held_cancellation() const {
  const Cancelled* const held = core().held_cancellation();
  return held != nullptr ? std::optional(*held) : std::nullopt;
}

std::stop_token JobContext::stop_token() const {
  std::stop_source& source = core().need_extras().stop_source;
  if (!source.stop_possible()) source = std::stop_source();
  if (core_->outcome.is_cancelled()) source.request_stop();
  return source.get_token();
}

}  // namespace solo
