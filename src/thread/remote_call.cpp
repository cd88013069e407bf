#include "solo/thread/detail/remote_call.hpp"

#include "controller/controller_core.hpp"
#include "job/support.hpp"
#include "solo/controller/reasons.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {

class ControllerLink::Mirror final : public StateListener {
 public:
  explicit Mirror(ControllerLink& link) noexcept : StateListener(Rank::stream), link_(link) {}

  void hear(const AnyTransition& change) override {
    Ref<const StateCell> state(Access::core(change.current));
    const std::lock_guard lock(link_.mutex_);
    std::swap(link_.state_, state);
  }
  void clear() noexcept override {}

 private:
  ControllerLink& link_;
};

ControllerLink::ControllerLink(LoopCore& home, Scope& controller, bool mirrors_state)
    : Anchor(home), controller_(controller) {
  if (!mirrors_state) return;
  ControllerCore& engine = as_lane(controller).controller();
  state_ = Ref<const StateCell>(engine.state.current());
  mirror_ = make_ref<Mirror>(*this);
  engine.listeners.add(*mirror_);
}

Ref<const StateCell> ControllerLink::latest_state() const noexcept {
  const std::lock_guard lock(mutex_);
  return state_;
}

void ControllerLink::let_go() noexcept {
  calls.lift();
  if (mirror_ && mirror_->owner != nullptr) mirror_->owner->remove(*mirror_);
  mirror_ = nullptr;
  controller_ = nullptr;
}

void RemoteCall::deliver() noexcept {
  const auto owned = Ref<RemoteCore>::adopt(&result());
  link_.calls.leave();
  const Ref<ControllerCore> controller(as_lane(*link_.controller_).controller());
  if (controller->is_abandoned()) {
    owned->end_cancelled(cancelled_for<ClosedCancelReason>({}, Started::no));
  } else {
    const ControllerCore::Hold hold(*controller);
    try {
      call(*controller->user());
    } catch (...) {
      const std::exception_ptr error = std::current_exception();
      if (is_cancelled_exception(error)) {
        owned->end_cancelled(cancellation_in(error));
      } else {
        owned->fail(controller->loop(), Failed(error), nullptr);
      }
    }
  }
  drop_callable();
}

void RemoteCall::discard() noexcept {
  const auto owned = Ref<RemoteCore>::adopt(&result());
  drop_callable();
  owned->end_cancelled(cancelled_for<ShutdownCancelReason>({}, Started::no));
}

Completion closing_of(AnyController& controller) {
  return as_lane(*Access::core(controller)).controller().closed();
}

Cancelled too_many_calls() noexcept { return cancelled_for<FullCancelReason>({}, Started::no); }

void throw_other_class(const AnyController& controller, const std::type_info& wanted) {
  throw ArgumentError("a remote call for a " + short_name(wanted) + " was made on a " +
                      controller.controller_name());
}

}  // namespace solo::detail
