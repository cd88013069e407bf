#include "solo/view/detail/origin.hpp"

#include <exception>
#include <utility>

#include "solo/controller/any_controller.hpp"
#include "solo/controller/listener_list.hpp"

namespace solo::detail {

/// A selection while it has listeners. They own it, so it leaves its sources with the last of them,
/// and it drops them once its sources have all dropped it.
class Origin::Tap : public std::enable_shared_from_this<Tap> {
 public:
  explicit Tap(std::shared_ptr<Origin> origin)
      : origin_(std::move(origin)),
        reader_(origin_->make_any_reader()),
        listeners_(origin_->controller(), ListenerList::Closes::never) {}

  void open() {
    reader_->refresh(Moment::present);
    origin_->connect(Feed(weak_from_this()), sources_);
  }
  bool is_open() const noexcept { return !listeners_.is_closed(); }
  const AnyReader& reader() const noexcept { return *reader_; }

  Subscription add(Callback<void(const AnyReader&)> listener) {
    return listeners_.add(
        [self = shared_from_this(), listener = std::move(listener)] { listener(*self->reader_); });
  }

 private:
  /// What the sources share as their listener.
  class Feed {
   public:
    explicit Feed(std::weak_ptr<Tap> tap) noexcept : tap_(std::move(tap)) {}
    Feed(Feed&&) noexcept = default;
    ~Feed() {
      if (const std::shared_ptr<Tap> tap = tap_.lock()) tap->listeners_.close();
    }
    void operator()() const {
      if (const std::shared_ptr<Tap> tap = tap_.lock()) tap->wake();
    }

   private:
    std::weak_ptr<Tap> tap_;
  };

  void wake() {
    if (origin_->tells_ == Tells::at_once) return tell(Moment::published);
    if (is_waiting_) return;
    if (!origin_->is_readable()) return listeners_.close();
    is_waiting_ = true;
    try {
      origin_->controller()->after_writes([weak = weak_from_this()] {
        if (const std::shared_ptr<Tap> tap = weak.lock()) tap->end_wait();
      });
    } catch (...) {
      is_waiting_ = false;
      throw;
    }
  }

  void end_wait() {
    is_waiting_ = false;
    origin_->is_readable() ? tell(Moment::present) : listeners_.close();
  }

  /// The value stays as it is while listeners hear it, and a change meanwhile gets its own round.
  void tell(Moment moment) noexcept {
    is_stale_ = true;
    if (std::exchange(is_telling_, true)) return;
    while (std::exchange(is_stale_, false) && is_open()) {
      try {
        if (reader_->refresh(moment)) listeners_.call_all();
      } catch (...) {
        origin_->controller().report(std::current_exception());
      }
    }
    is_telling_ = false;
  }

  std::shared_ptr<Origin> origin_;
  std::unique_ptr<AnyReader> reader_;
  ListenerList listeners_;
  std::vector<Subscription> sources_;
  bool is_waiting_ = false;
  bool is_telling_ = false;
  bool is_stale_ = false;
};

std::shared_ptr<Origin::Tap> Origin::open_tap() const {
  const bool may_be_open = is_readable();
  std::shared_ptr<Tap> tap = tap_.lock();
  return may_be_open && tap && tap->is_open() ? tap : nullptr;
}

const AnyReader* Origin::shared_reader() const {
  const std::shared_ptr<Tap> tap = open_tap();
  return tap ? &tap->reader() : nullptr;
}

Subscription Origin::add_listener(Callback<void(const AnyReader&)> listener) {
  std::shared_ptr<Tap> tap = open_tap();
  if (!tap) {
    tap = std::make_shared<Tap>(shared_from_this());
    tap->open();
    tap_ = tap;
  }
  return tap->add(std::move(listener));
}

}  // namespace solo::detail
