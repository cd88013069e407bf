#pragma once

#include <concepts>
#include <typeinfo>
#include <utility>

#include "solo/controller/controller.hpp"
#include "solo/export.hpp"

namespace solo {

namespace detail {

SOLO_API Ref<Scope> make_controller_core(Loop& loop, const std::type_info& type,
                                         Overrides overrides);
/// Closes the controller, and has it deleted after its work. From any thread.
SOLO_API void abandon_controller(Scope& core) noexcept;

}  // namespace detail

/// The one owner of a controller. Dropping it never blocks: it drops the listeners, closes the
/// controller, and deletes it at once if it is idle, or else when the last of its work has ended.
/// Loop and owner may go in either order. Dropped on another thread, it has the loop do all this.
template <class C>
class Owned {
 public:
  Owned() = default;
  Owned(std::nullptr_t) noexcept {}
  Owned(Owned&& other) noexcept { take(other); }
  /// Takes over the controller of a derived class.
  template <std::derived_from<C> D>
  Owned(Owned<D>&& other) noexcept {
    take(other);
  }
  Owned& operator=(Owned other) noexcept {
    std::swap(controller_, other.controller_);
    std::swap(core_, other.core_);
    return *this;
  }
  ~Owned() { reset(); }

  /// Drops the controller, as destruction does, and leaves this empty.
  void reset() noexcept {
    controller_ = nullptr;
    if (core_ != nullptr) detail::abandon_controller(*std::exchange(core_, nullptr));
  }

  explicit operator bool() const noexcept { return controller_ != nullptr; }
  /// Null if it is empty.
  C* get() const noexcept { return controller_; }
  /// The controller. A state error if this is empty.
  C& operator*() const { return *operator->(); }
  C* operator->() const {
    if (controller_ == nullptr) detail::throw_state_error("this Owned is empty, or was moved from");
    return controller_;
  }

  /// A handle that other threads may use.
  Remote<C> remote() const { return detail::Access::make<Remote<C>>(**this); }

 private:
  template <class>
  friend class Owned;
  template <class D, class... Args>
  friend Owned<D> make(Loop& loop, Args&&... args);
  friend struct detail::Access;

  template <class D>
  void take(Owned<D>& other) noexcept {
    controller_ = std::exchange(other.controller_, nullptr);
    core_ = std::exchange(other.core_, nullptr);
  }

  C* controller_ = nullptr;
  /// The controller keeps it alive.
  detail::Scope* core_ = nullptr;
};

/// Makes a controller on `loop`, as `C(init, args...)`.
template <class C, class... Args>
[[nodiscard]] Owned<C> make(Loop& loop, Args&&... args) {
  static_assert(std::derived_from<C, AnyController>,
                "solo::make makes controllers: derive publicly from solo::Controller<State>");
  static_assert(
      requires(Init init) { new C(init, std::forward<Args>(args)...); },
      "the controller needs a public constructor that takes a solo::Init and then the "
      "arguments that solo::make was given after the loop");
  const detail::Ref<detail::Scope> core = detail::make_controller_core(
      loop, typeid(C), Controller<typename C::state_type>::template overrides_in<C>());
  Owned<C> owned;
  owned.core_ = core.get();
  owned.controller_ = new C(detail::Access::make<Init>(core), std::forward<Args>(args)...);
  return owned;
}

}  // namespace solo
