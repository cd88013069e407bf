#pragma once

#include <concepts>
#include <cstddef>

#include "solo/controller/owned.hpp"
#include "solo/thread/detail/bound_call.hpp"
#include "solo/thread/detail/remote_call.hpp"
#include "solo/thread/remote_job.hpp"

namespace solo {

/// A handle to a controller that any thread may use, copy and destroy. It keeps neither the
/// controller nor the loop alive, and is safe after both are gone. `remote()` makes one.
template <class C>
class Remote {
 public:
  /// An empty handle. Anything but testing it is a state error.
  Remote() = default;
  /// From the handle of a derived class.
  template <std::derived_from<C> D>
  Remote(Remote<D> other) noexcept : core_(std::move(detail::Access::core(other))) {}
  explicit operator bool() const noexcept { return static_cast<bool>(core_); }

  /// Has the loop call a method, or a callable that takes the controller, with copies of `args`.
  /// One thread's calls arrive in order. It does not block.
  ///
  /// Text that is only borrowed (a `const char*`, an array, a `string_view`) is copied too, and
  /// arrives as a `std::string`. A view of it lasts until the call, or the job that it returns,
  /// ends.
  ///
  /// If the call returns a job or a `Completion`, the `RemoteJob` ends as that does; otherwise it
  /// holds what the call returned or threw. If the controller's owner has dropped it the result is
  /// `Cancelled(closed)`, and if the loop is gone, `Cancelled(shutdown)`. Past the limit on calls
  /// it is `Cancelled(full)` at once, and the arguments are left alone.
  template <class F, class... Args>
  auto call(F&& callable, Args&&... args) const {
    using Call = CallOf<F, Args...>;
    if (!link().calls.try_enter())
      return detail::checked<F, Args...>(refusal<typename Call::Result>());
    return send(std::forward<F>(callable), std::forward<Args>(args)...);
  }
  /// As `call`, but at the limit it blocks until there is room, as `RemoteJob::wait` does.
  template <class F, class... Args>
  auto call_when_room(F&& callable, Args&&... args) const {
    link().calls.enter(*core_->loop());
    return send(std::forward<F>(callable), std::forward<Args>(args)...);
  }
  /// Sets how many calls of this handle and its copies may be on their way to the loop. It starts
  /// at 1,048,576. An argument error for 0.
  void set_call_limit(std::size_t limit) const { link().calls.set_limit(limit); }

  /// A `Snapshot` of the state that the controller's listeners heard last. It does not block.
  auto current_state() const {
    using State = typename C::state_type;
    static_assert(detail::Copyable<State>,
                  "a state that cannot be copied is changed in place: read it with call()");
    return detail::snapshot_of<State>(*link().latest_state());
  }

 private:
  friend struct detail::Access;

  explicit Remote(const AnyController& controller) {
    detail::Scope& scope = *detail::Access::core(controller);
    core_ = detail::make_anchor<detail::ControllerLink>(scope.loop(), scope,
                                                        detail::Copyable<typename C::state_type>);
  }

  template <class F>
  using TargetOf = typename detail::CallTarget<std::decay_t<F>, C>::type;
  template <class F, class... Args>
  using BoundOf = detail::BoundCall<TargetOf<F>, std::decay_t<F>, detail::Carried<Args>...>;
  template <class F, class... Args>
  using CallOf = detail::TypedCall<C, TargetOf<F>, BoundOf<F, Args...>>;

  /// The call has been given room.
  template <class F, class... Args>
  auto send(F&& callable, Args&&... args) const {
    using Call = CallOf<F, Args...>;
    detail::ControllerLink& target = *core_;
    Call* sent = nullptr;
    try {
      sent = new Call(target, std::forward<F>(callable), std::forward<Args>(args)...);
    } catch (...) {
      target.calls.leave();
      throw;
    }
    auto job = detail::Access::make<RemoteJob<typename Call::Result>>(*sent, *target.loop());
    target.loop()->send(static_cast<detail::RemoteCall&>(*sent));
    return detail::checked<F, Args...>(std::move(job));
  }

  template <class T>
  RemoteJob<T> refusal() const {
    const auto result = detail::make_ref<detail::TypedRemote<T>>();
    result->end_cancelled(detail::too_many_calls());
    return detail::Access::make<RemoteJob<T>>(*result, *core_->loop());
  }

  detail::ControllerLink& link() const {
    if (!core_) detail::throw_state_error("this Remote is empty, or was moved from");
    return *core_;
  }

  detail::Ref<detail::ControllerLink> core_;
};

}  // namespace solo
