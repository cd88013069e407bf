#include "solo/thread/completer.hpp"

namespace solo::detail {

bool AnyReply::abandon() noexcept {
  if (claim()) stop.request_stop();
  return stop.stop_requested();
}

bool AnyReply::fail(const Failed& failure) noexcept {
  if (!claim()) return false;
  error = failure.error();
  light();
  return true;
}

void AnyReply::remove_completer() noexcept {
  if (completers_.fetch_sub(1, std::memory_order_acq_rel) != 1 || !claim()) return;
  error = std::make_exception_ptr(SourceLost("a Completer was dropped without an answer"));
  light();
}

}  // namespace solo::detail
