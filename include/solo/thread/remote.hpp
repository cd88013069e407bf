#pragma once

#include <concepts>
#include <functional>

#include "solo/controller/owned.hpp"
#include "solo/thread/detail/remote_call.hpp"
#include "solo/thread/remote_job.hpp"

namespace solo {

/// A handle to a controller that any thread may use, copy and destroy. It keeps neither the
/// controller nor the loop alive, and is safe after both are gone. `remote()` makes one.
template <class C>
class Remote {
  using State = typename C::state_type;

 public:
  /// An empty handle. Anything but testing it is a state error.
  Remote() = default;
  template <std::derived_from<C> D>
  Remote(Remote<D> other) noexcept : core_(std::move(detail::Access::core(other))) {}
  explicit operator bool() const noexcept { return static_cast<bool>(core_); }

  /// Has the loop call a method, or a callable that takes the controller, with copies of `args`.
  /// One thread's calls arrive in order. It does not block.
  ///
  /// If the call returns a job or a `Completion`, the `RemoteJob` ends as that does; otherwise it
  /// holds what the call returned or threw. If the controller's owner has dropped it the result is
  /// `Cancelled(closed)`, and if the loop is gone, `Cancelled(shutdown)`.
  template <class F, class... Args>
  auto call(F&& callable, Args&&... args) const {
    using Target = typename detail::CallTarget<std::decay_t<F>, C>::type;
    static_assert(std::invocable<std::decay_t<F>&, Target&, std::decay_t<Args>...>,
                  "call takes a method of the controller, or a callable whose first parameter is "
                  "a reference to the controller, and then all of its other arguments");
    auto bound = [callable = std::forward<F>(callable),
                  ... args = std::forward<Args>(args)](Target& target) mutable -> decltype(auto) {
      return std::invoke(callable, target, std::move(args)...);
    };
    using Call = detail::TypedCall<C, Target, decltype(bound)>;
    auto sent = detail::make_ref<Call>(link(), std::move(bound));
    auto job = detail::Access::make<RemoteJob<typename Call::Result>>(sent, core_->loop());
    core_->loop()->send(*sent.leak());
    return detail::checked<F, Args...>(std::move(job));
  }

  /// The state that the controller's listeners heard last. It does not block.
  Snapshot<State> current_state() const {
    static_assert(detail::Copyable<State>,
                  "a state that cannot be copied is changed in place: read it with call()");
    return detail::snapshot_of<State>(*link().latest_state());
  }

 private:
  friend struct detail::Access;

  explicit Remote(const AnyController& controller) {
    detail::Scope& scope = *detail::Access::core(controller);
    core_ =
        detail::make_anchor<detail::ControllerLink>(scope.loop(), scope, detail::Copyable<State>);
  }

  detail::ControllerLink& link() const {
    if (!core_) detail::throw_state_error("this Remote is empty, or was moved from");
    return *core_;
  }

  detail::Ref<detail::ControllerLink> core_;
};

}  // namespace solo
