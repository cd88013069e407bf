#include "solo/thread/completer.hpp"

namespace solo::detail {

bool AnyReply::abandon() noexcept {
  if (claim()) stop.request_stop();
  return stop.stop_requested();
}

bool AnyReply::fail(const Failed& failure) noexcept {
  if (!claim()) return false;
  // The job that it wakes may destroy the completer.
  const Ref<AnyReply> self(this);
  error = failure.error();
  light();
  return true;
}

RightToReply::~RightToReply() {
  if (!reply->claim()) return;
  reply->error = std::make_exception_ptr(SourceLost("a Completer was dropped without an answer"));
  reply->light();
}

}  // namespace solo::detail
