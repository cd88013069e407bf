#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "solo/controller/controller.hpp"
#include "solo/view/detail/origin.hpp"
#include "solo/view/detail/picker.hpp"

namespace solo {

namespace detail {
struct Selections;
}  // namespace detail

/// A value that follows a controller, and tells its listeners only when it changes. It listens to
/// the controller only while it has listeners, and needs no disposal. Copies refer to the same
/// selection. It belongs to the loop's thread.
template <class T>
class Selection {
 public:
  using value_type = T;

  /// An empty handle, to be assigned. Using it is a state error.
  Selection() = default;

  /// The value that listeners heard last or, with none, the one selected from the state now. That
  /// is a state error once the controller has been deleted.
  T value() const {
    const detail::AnyReader* const reader = origin()->shared_reader();
    return reader != nullptr ? value_in(*reader) : origin_->read();
  }

  /// Calls `listener`, with the value if it takes one, inside each write that changes the value.
  /// What it or the selector throws goes to the controller's `on_listener_error`. The subscription
  /// keeps the selection alive.
  template <class F>
    requires std::invocable<F&, const T&> || std::invocable<F&>
  Subscription subscribe(F listener) const {
    return origin()->add_listener(
        [listener = std::move(listener)](const detail::AnyReader& reader) mutable {
          using Result = decltype(call(listener, value_in(reader)));
          static_assert(
              !requires { typename Result::promise_type; },
              "nothing would await this listener, so it must not be a coroutine: use a reactor");
          static_cast<void>(call(listener, value_in(reader)));
        });
  }

 private:
  friend struct detail::Selections;
  using Origin = std::shared_ptr<detail::OriginOf<T>>;
  explicit Selection(Origin origin) noexcept : origin_(std::move(origin)) {}

  const Origin& origin() const {
    if (!origin_) throw StateError("this Selection is empty, or was moved from");
    return origin_;
  }
  static const T& value_in(const detail::AnyReader& reader) noexcept {
    return static_cast<const detail::Reader<T>&>(reader).value();
  }
  template <class F>
  static decltype(auto) call(F& listener, const T& value) {
    if constexpr (std::invocable<F&, const T&>) {
      return listener(value);
    } else {
      return listener();
    }
  }

  Origin origin_;
};

namespace detail {

/// The way between selections and their origins.
struct Selections {
  template <class T>
  static Selection<T> of(std::shared_ptr<OriginOf<T>> origin) noexcept {
    return Selection<T>(std::move(origin));
  }
  template <class T>
  static std::shared_ptr<OriginOf<T>> origin(const Selection<T>& selection) {
    return selection.origin();
  }
};

/// A part of one controller's state.
template <class S, class T>
class PickedOrigin final : public OriginOf<T> {
 public:
  PickedOrigin(const Controller<S>& source, Picker<S, T> picker)
      : OriginOf<T>(source.weak(), Origin::Tells::at_once), picker_(std::move(picker)) {}

  void connect(const Callback<void()>& wake, std::vector<Subscription>& sources) const override {
    sources.push_back(source().subscribe(wake));
  }
  T read() const override {
    const Snapshot<S> state = source().current_state();
    return picker_.select(*state);
  }
  std::unique_ptr<Reader<T>> make_reader() const override {
    return std::make_unique<PickingReader>(*this);
  }

 private:
  class PickingReader final : public Reader<T> {
   public:
    explicit PickingReader(const PickedOrigin& origin) noexcept : origin_(origin) {}

    const T& value() const noexcept override { return *picked_; }
    bool refresh(Moment moment) override {
      const Controller<S>& source = origin_.source();
      return picked_.refresh(origin_.picker_, moment == Moment::published ? source.published_state()
                                                                          : source.current_state());
    }

   private:
    const PickedOrigin& origin_;
    Picked<S, T> picked_;
  };

  const Controller<S>& source() const {
    return static_cast<const Controller<S>&>(*this->controller());
  }

  Picker<S, T> picker_;
};

}  // namespace detail

/// Selects `selector(state)`, which only reads and may be a pointer to a member. A fresh value is
/// a change if `changed(accepted, fresh)` says so: by default, if the two are not equal, or are
/// tables with changes between them.
template <class S, detail::SelectorOf<S> F, class Changed = detail::Differs>
auto select(const Controller<S>& source, F selector, Changed changed = {}) {
  using T = detail::Selected<F, S>;
  return detail::Selections::of<T>(std::make_shared<detail::PickedOrigin<S, T>>(
      source, detail::Picker<S, T>(std::move(selector), std::move(changed))));
}

}  // namespace solo
