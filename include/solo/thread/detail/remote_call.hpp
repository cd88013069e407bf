#pragma once

#include <functional>
#include <mutex>

#include "solo/controller/any_controller.hpp"
#include "solo/export.hpp"
#include "solo/job/job.hpp"
#include "solo/loop/detail/rtti.hpp"
#include "solo/thread/detail/call_limit.hpp"
#include "solo/thread/detail/remote_core.hpp"

namespace solo::detail {

/// What the copies of a `Remote` share.
class SOLO_API ControllerLink final : public Anchor {
 public:
  ControllerLink(LoopCore& home, Scope& controller, bool mirrors_state);

  /// From any thread.
  Ref<const StateCell> latest_state() const noexcept;

  CallLimit calls;

 private:
  friend class RemoteCall;
  class Mirror;

  void let_go() noexcept override;

  Ref<Scope> controller_;
  Ref<StateListener> mirror_;
  mutable std::mutex mutex_;
  Ref<const StateCell> state_;
};

/// A call on its way to a controller. It owns a count of its result. The link needs none, since
/// its end goes through the same inbox.
class SOLO_API RemoteCall : public Message {
 protected:
  explicit RemoteCall(ControllerLink& link) noexcept : link_(link) {}
  ~RemoteCall() = default;

  virtual RemoteCore& result() noexcept = 0;
  virtual void call(AnyController& controller) = 0;
  virtual void drop_callable() noexcept = 0;

 private:
  void deliver() noexcept final;
  void discard() noexcept final;

  ControllerLink& link_;
};

/// The class whose method, or which a callable's first parameter, names; else `Default`.
template <class F, class Default>
struct CallTarget {
  using Named = std::remove_cvref_t<FirstParameter<F>>;
  using type = std::conditional_t<std::derived_from<Named, Default>, Named, Default>;
};
template <class Method, class C, class Default>
struct CallTarget<Method C::*, Default> {
  using type = std::conditional_t<std::derived_from<C, Default>, C, Default>;
};

/// What the handle of a call that returns an `R` gives.
template <class R>
struct RemoteResult {
  static_assert(!is_task<R>, "a remote call must not return a Task: have the method enqueue it");
  using type = std::conditional_t<std::same_as<R, Completion>, void, R>;
};
template <JobHandle R>
struct RemoteResult<R> {
  using type = typename R::result_type;
};

/// What `close` gives, without closing.
SOLO_API Completion closing_of(AnyController& controller);

/// The outcome of a call past the limit.
SOLO_API Cancelled too_many_calls() noexcept;

[[noreturn]] SOLO_API void throw_other_class(const AnyController& controller,
                                             const std::type_info& wanted);

/// `F` takes a `Target&`, and the controller is known to be a `Known`.
template <class Known, class Target, class F, class R = Plain<std::invoke_result_t<F&, Target&>>,
          class T = typename RemoteResult<R>::type>
class TypedCall final : public TypedRemote<T>, public RemoteCall {
 public:
  using Result = T;
  template <class... Parts>
  explicit TypedCall(ControllerLink& link, Parts&&... parts)
      : RemoteCall(link), callable_(std::in_place, std::forward<Parts>(parts)...) {}

 private:
  RemoteCore& result() noexcept override { return *this; }
  void drop_callable() noexcept override { callable_.reset(); }

  static Target& target_in(AnyController& controller) {
    if constexpr (std::same_as<Target, Known>) {
      return static_cast<Known&>(controller);
    } else {
      auto* const target = cast_to<Target>(&controller);
      if (target == nullptr) throw_other_class(controller, typeid(Target));
      return *target;
    }
  }

  void call(AnyController& controller) override {
    Target& target = target_in(controller);
    if constexpr (JobHandle<R>) {
      Ref<JobCore> job = job_of((*callable_)(target));
      require_followable(*job);
      // With no handle left, the job is like any other that nobody awaits.
      if (!this->is_unique()) this->follow(std::move(job));
    } else if constexpr (std::same_as<R, Completion>) {
      this->follow_end(job_of((*callable_)(target)));
    } else if constexpr (std::is_void_v<R>) {
      (*callable_)(target);
      this->outcome_.emplace(Done<>());
      this->light();
    } else {
      this->outcome_.emplace(Done<T>{(*callable_)(target)});
      this->light();
    }
  }

  std::optional<F> callable_;
};

}  // namespace solo::detail
