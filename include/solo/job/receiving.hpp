#pragma once

#include <optional>

#include "solo/job/detail/channel_core.hpp"

namespace solo {

/// What `Channel::receive` gives: a `Waitable` for the next message. It does not keep the channel
/// open. A named one can be awaited again and again, for one message each time.
template <class T>
class [[nodiscard]] Receiving {
 public:
  const char* what() const noexcept { return core_.what(); }
  bool ready(Waker& waker) { return core_.ready(waker); }
  std::optional<T> take() { return detail::take_message<T>(core_.enter()); }

 private:
  friend struct detail::Access;
  explicit Receiving(detail::ChannelCore* channel) noexcept : core_(channel) {}

  detail::ChannelCore::Arrival core_;
};

}  // namespace solo
