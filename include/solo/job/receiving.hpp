#pragma once

#include <optional>

#include "solo/job/detail/channel_core.hpp"

namespace solo {

/// What `Channel::receive` gives: a `Waitable` for the next message. It does not keep the channel
/// open. A named one can be awaited again and again, for one message each time.
template <class T>
class [[nodiscard]] Receiving {
 public:
  const char* what() const noexcept { return arrival_.what(); }
  bool ready(Waker& waker) { return arrival_.ready(waker); }
  std::optional<T> take() { return detail::take_message<T>(arrival_.enter()); }

 private:
  friend struct detail::Access;
  explicit Receiving(detail::ChannelCore* channel) noexcept : arrival_(channel) {}

  detail::ChannelCore::Arrival arrival_;
};

}  // namespace solo
