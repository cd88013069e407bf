#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "solo/controller/any_controller.hpp"
#include "solo/controller/change.hpp"
#include "solo/loop/detail/rtti.hpp"

namespace solo {

template <class S>
class Controller;

namespace detail {

/// The way to a part of a controller's state. The controller exists during each call.
template <class T>
class Lens {
 public:
  virtual ~Lens() = default;

  virtual T get() const = 0;
  virtual void update(const Callback<void(T&)>& change) const = 0;
  virtual Subscription subscribe(Callback<void()> listener) const = 0;
  virtual bool leads_where(const Lens& other) const = 0;
};

template <class S, class T, class F>
class LensOf final : public Lens<T> {
 public:
  LensOf(Controller<S>& controller, F reach) : controller_(controller), reach_(std::move(reach)) {}

  T get() const override {
    const auto state = controller_.current_state();
    return std::invoke(reach_, *state);
  }
  void update(const Callback<void(T&)>& change) const override {
    controller_.external_update([&](S& state) { change(std::invoke(reach_, state)); });
  }
  Subscription subscribe(Callback<void()> listener) const override {
    return controller_.subscribe(std::move(listener));
  }
  bool leads_where(const Lens<T>& other) const override {
    const auto* const alike = cast_to<const LensOf>(&other);
    if constexpr (std::is_member_pointer_v<F>) {
      return alike != nullptr && alike->reach_ == reach_;
    } else {
      return std::is_empty_v<F> ? alike != nullptr : alike == this;
    }
  }

 private:
  Controller<S>& controller_;
  F reach_;
};

}  // namespace detail

/// The right to read and write one part of a controller's state, which the controller gives to a
/// helper by `state_part`. It does not keep the controller: once that has been deleted, using it is
/// a state error. It belongs to the loop's thread.
template <class T>
class StatePart {
 public:
  /// A copy of the part as it is now.
  T get() const { return lens().get(); }
  /// As `external_update`, for the part.
  template <ChangeOf<T> F>
  void update(F&& change) const {
    const auto kept = *this;
    kept.lens().update([&change](T& part) { change(part); });
  }
  /// Calls `listener` inside each later write of the state, whichever part that changes.
  Subscription subscribe(Callback<void()> listener) const {
    return lens().subscribe(std::move(listener));
  }
  /// The controller whose state it is a part of.
  const WeakController& controller() const noexcept { return controller_; }

  /// Whether both were made for one controller from the same member or captureless lambda, or are
  /// copies of each other.
  friend bool operator==(const StatePart& a, const StatePart& b) {
    return a.controller_ == b.controller_ && (!a.lens_ || a.lens_->leads_where(*b.lens_));
  }

 private:
  friend struct detail::Access;
  StatePart(WeakController controller, std::shared_ptr<const detail::Lens<T>> lens) noexcept
      : controller_(std::move(controller)), lens_(std::move(lens)) {}

  const detail::Lens<T>& lens() const {
    if (!lens_) detail::throw_state_error("this StatePart was moved from");
    static_cast<void>(*controller_);
    return *lens_;
  }

  WeakController controller_;
  std::shared_ptr<const detail::Lens<T>> lens_;
};

}  // namespace solo
