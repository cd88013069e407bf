#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "solo/controller/controller.hpp"
#include "solo/view/detail/picker.hpp"

namespace solo {
namespace detail {

/// Hands each state of a controller that may be swapped to `draw`, which may destroy this.
template <class S>
class Drawing {
 public:
  using Draw = Callback<void(const Snapshot<S>&)>;

  Drawing(const Controller<S>& source, Draw draw) : draw_(std::move(draw)) { set_source(source); }

  void set_source(const Controller<S>& source) {
    require_intact();
    if (source.weak() == source_) return;
    subscription_ = source.subscribe([draw = draw_, &source] { draw(source.published_state()); });
    source_ = source.weak();
    draw_now();
  }
  void redraw() const {
    require_intact();
    if (subscription_.is_active()) draw_now();
  }
  void require_intact() const {
    if (!draw_) throw StateError("this view was moved from");
  }

 private:
  void draw_now() const {
    Draw{draw_}(static_cast<const Controller<S>&>(*source_).current_state());
  }

  Draw draw_;
  WeakController source_;
  Subscription subscription_;
};

}  // namespace detail

/// Calls `draw` with a controller's state: at once, and on every change until it is destroyed. It
/// never closes the controller, and may outlive it. It belongs to the loop's thread.
template <class S>
class View {
 public:
  /// Owns `draw`, and calls it with the present state before it returns.
  View(const Controller<S>& source, std::type_identity_t<Callback<void(const S&)>> draw)
      : drawing_(source, [draw = std::move(draw)](const Snapshot<S>& state) { draw(*state); }) {}

  /// Follows this controller from now on, and draws it, unless it is the present one.
  void set_source(const Controller<S>& source) { drawing_.set_source(source); }

  /// Draws the present state again, unless the controller has finished closing or been dropped.
  void redraw() const { drawing_.redraw(); }

 private:
  detail::Drawing<S> drawing_;
};

/// A `View` that draws a selected value, and only when that changes.
template <class S, class T>
class SelectorView {
 public:
  /// Draws the present value before it returns. `selector` and `changed` are as for `select`.
  template <detail::SelectorOf<S> F, class Changed = detail::Differs>
  SelectorView(const Controller<S>& source, F selector,
               std::type_identity_t<Callback<void(const T&)>> draw, Changed changed = {})
      : shown_(std::make_shared<Shown>(Shown{{std::move(selector), std::move(changed)}})),
        drawing_(source, [shown = shown_, draw = std::move(draw)](const Snapshot<S>& state) {
          if (shown->picked.refresh(shown->picker, state)) draw(shown->copy());
        }) {}

  /// Follows this controller from now on, and draws if its value differs from the one shown.
  void set_source(const Controller<S>& source) { drawing_.set_source(source); }

  /// Selects with these from now on, and draws if the value has changed by them.
  template <detail::SelectorOf<S> F, class Changed = detail::Differs>
  void set_selector(F selector, Changed changed = {}) {
    drawing_.require_intact();
    shown_->picker = {std::move(selector), std::move(changed)};
    drawing_.redraw();
  }

 private:
  struct Shown {
    /// For `draw`, which may have the value replaced. What was not drawn does not count as shown.
    T copy() {
      try {
        return *picked;
      } catch (...) {
        picked.reset();
        throw;
      }
    }

    detail::Picker<S, T> picker;
    detail::Picked<S, T> picked{};
  };

  std::shared_ptr<Shown> shown_;
  detail::Drawing<S> drawing_;
};

template <class S, class F, class... Rest>
SelectorView(const Controller<S>&, F, Rest...) -> SelectorView<S, detail::Selected<F, S>>;

}  // namespace solo
