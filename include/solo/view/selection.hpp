#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "solo/controller/controller.hpp"
#include "solo/view/detail/picker.hpp"
#include "solo/view/detail/selection_core.hpp"

namespace solo {
namespace detail {

template <class T>
class SelectionOf : public SelectionCore {
 public:
  T value() const { return is_listening() ? *accepted : select(current_state()); }

  std::optional<T> accepted;

 protected:
  using SelectionCore::SelectionCore;
  virtual T select(const StateCell& state) const = 0;

 private:
  void forget() noexcept final { accepted.reset(); }
};

template <class S, class T>
class PickedSelection final : public SelectionOf<T> {
 public:
  PickedSelection(const AnyController& source, Picker<S, T> picker)
      : SelectionOf<T>(source), picker_(std::move(picker)) {}

 private:
  T select(const StateCell& state) const override { return picker_.select(value_in<S>(state)); }
  bool refresh(const StateCell& state) override {
    return picker_.refresh(value_in<S>(state), this->accepted);
  }

  Picker<S, T> picker_;
};

template <class T, class F>
class SelectionListener final : public StateListener {
 public:
  SelectionListener(SelectionOf<T>& selection, F listener)
      : StateListener(Rank::plain), selection_(selection), listener_(std::move(listener)) {}

  void hear(const AnyTransition& /*change*/) override {
    if constexpr (std::invocable<F&, const T&>) {
      static_assert(!is_task<Plain<std::invoke_result_t<F&, const T&>>>,
                    "nothing would await this listener, so it must not be a coroutine: "
                    "use a reactor");
      static_cast<void>((*listener_)(std::as_const(*selection_->accepted)));
    } else {
      (*listener_)();
    }
  }
  void clear() noexcept override {
    listener_.reset();
    std::exchange(selection_, nullptr)->remove_listener();
  }

 private:
  Ref<SelectionOf<T>> selection_;
  std::optional<F> listener_;
};

}  // namespace detail

/// A part of a controller's state, which tells its listeners only when that part changes. It
/// listens to the controller only while it has listeners, and needs no disposal. Copies refer to
/// the same selection. It belongs to the loop's thread.
template <class T>
class Selection {
 public:
  using value_type = T;

  /// The value that listeners heard last or, with none, the one selected from the state now. A
  /// state error once the controller has been deleted.
  T value() const { return core().value(); }

  /// Calls `listener`, with the value if it takes one, inside each write that changes the value.
  /// What it or the selector throws goes to the controller's `on_listener_error`. The subscription
  /// keeps the selection alive.
  template <detail::PlainListener<T> F>
  Subscription subscribe(F listener) const {
    return core().add_listener(
        detail::make_ref<detail::SelectionListener<T, F>>(core(), std::move(listener)));
  }

 private:
  friend struct detail::Access;
  explicit Selection(detail::Ref<detail::SelectionOf<T>> core) noexcept : core_(std::move(core)) {}

  detail::SelectionOf<T>& core() const {
    if (!core_) detail::throw_state_error("this Selection was moved from");
    return *core_;
  }

  detail::Ref<detail::SelectionOf<T>> core_;
};

/// Selects `selector(state)`, which must be pure and may be a pointer to a member. A fresh value is
/// a change if `changed(accepted, fresh)` says so, and by default if the two are not equal.
template <class S, detail::SelectorOf<S> F, class Changed = detail::Differs>
auto select(const Controller<S>& source, F selector, Changed changed = {}) {
  using T = detail::Selected<F, S>;
  return detail::Access::make<Selection<T>>(detail::make_ref<detail::PickedSelection<S, T>>(
      source, detail::Picker<S, T>(std::move(selector), std::move(changed))));
}

}  // namespace solo
