#pragma once

#include <cstdint>

#include "solo/controller/subscription.hpp"
#include "solo/controller/weak_controller.hpp"
#include "solo/export.hpp"
#include "solo/loop/callback.hpp"

namespace solo {

/// The listeners of something of your own that belongs with a controller. They come and go as the
/// controller's do, and what they throw goes to its `on_listener_error`. A listener may destroy
/// the list. It belongs to the loop's thread.
class SOLO_API ListenerList {
 public:
  /// When the list closes, besides by `close` and by its destruction.
  enum class Closes : std::uint8_t {
    /// When the controller drops its own listeners.
    with_controller,
    /// So it can still tell of something after the controller has closed.
    never,
  };

  /// An argument error if `controller` is empty.
  explicit ListenerList(const WeakController& controller, Closes closes = Closes::with_controller);
  ListenerList(const ListenerList&) = delete;
  ListenerList& operator=(const ListenerList&) = delete;
  ~ListenerList();

  /// Keeps `listener` for as long as the result lasts. Once the list is closed, this drops it.
  Subscription add(Callback<void()> listener);
  /// Calls each in order. From inside a listener, it has them all called again afterwards.
  void call_all() noexcept;
  /// Drops the listeners for good, after which `is_closed` is true.
  void close() noexcept;
  bool is_closed() const noexcept;

 private:
  class Core;
  detail::Ref<Core> core_;
};

}  // namespace solo
