#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "solo/controller/controller.hpp"
#include "solo/view/detail/picker.hpp"

namespace solo {

/// Calls `draw` with a controller's state: at once, and on every change until it is destroyed. It
/// never closes the controller, and may outlive it. It belongs to the loop's thread.
template <class S>
class View {
 public:
  View(const Controller<S>& source, std::type_identity_t<Callback<void(const S&)>> draw)
      : draw_(std::move(draw)) {
    set_source(source);
  }

  /// Follows this controller from now on, and draws it, unless it is the present one.
  void set_source(const Controller<S>& source) {
    const auto& scope = detail::Access::core(static_cast<const AnyController&>(source));
    if (scope == source_) return;
    subscription_ = source.subscribe(draw_);
    source_ = scope;
    controller_ = &source;
    draw_now();
  }

  /// Draws the present state again, unless the controller has finished closing or been dropped.
  void redraw() const {
    if (subscription_.is_active()) draw_now();
  }

 private:
  void draw_now() const { Callback<void(const S&)>{draw_}(*controller_->current_state()); }

  Callback<void(const S&)> draw_;
  /// It keeps the identity from being reused.
  detail::Ref<detail::Scope> source_;
  /// Valid while the subscription is active.
  const Controller<S>* controller_ = nullptr;
  Subscription subscription_;
};

/// A `View` that draws a selected value, and only when that changes.
template <class S, class T>
class SelectorView {
 public:
  template <detail::SelectorOf<S> F, class Changed = detail::Differs>
  SelectorView(const Controller<S>& source, F selector,
               std::type_identity_t<Callback<void(const T&)>> draw, Changed changed = {})
      : shown_(std::make_shared<Shown>(Shown{{std::move(selector), std::move(changed)}})),
        view_(source, [shown = shown_, draw = std::move(draw)](const S& state) {
          if (shown->picker.refresh(state, shown->value)) draw(T(*shown->value));
        }) {}

  void set_source(const Controller<S>& source) { view_.set_source(source); }

  /// Selects with these from now on, and draws if the value has changed by them.
  template <detail::SelectorOf<S> F, class Changed = detail::Differs>
  void set_selector(F selector, Changed changed = {}) {
    shown_->picker = {std::move(selector), std::move(changed)};
    view_.redraw();
  }

 private:
  struct Shown {
    detail::Picker<S, T> picker;
    std::optional<T> value{};
  };

  std::shared_ptr<Shown> shown_;
  View<S> view_;
};

template <class S, class F, class... Rest>
SelectorView(const Controller<S>&, F, Rest...) -> SelectorView<S, detail::Selected<F, S>>;

}  // namespace solo
