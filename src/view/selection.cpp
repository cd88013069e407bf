#include "controller/controller_core.hpp"
#include "solo/view/detail/selection_core.hpp"

namespace solo::detail {

/// The selection's one listener at the controller, which has the selection's listeners.
class SelectionCore::Tap final : public StateListener {
 public:
  explicit Tap(SelectionCore& selection) noexcept
      : StateListener(Rank::plain), selection_(selection) {}

  void hear(const AnyTransition& change) override {
    const Ref<SelectionCore> selection = selection_;
    if (!selection->refresh(*Access::core(change.current))) return;
    listeners.call_all(change, as_lane(*selection->source_).controller());
  }

  void clear() noexcept override {
    const Ref<SelectionCore> selection = std::move(selection_);
    if (selection->tap_.get() == this) selection->tap_ = nullptr;
    listeners.drop_all();
  }

  StateListeners listeners;

 private:
  Ref<SelectionCore> selection_;
};

SelectionCore::SelectionCore(const AnyController& source) {
  Access::core(source)->loop().require_own_thread();
  source_ = Access::core(source);
}

SelectionCore::~SelectionCore() = default;

const StateCell& SelectionCore::current_state() const {
  source_->loop().require_own_thread();
  return as_lane(*source_).controller().state.current();
}

bool SelectionCore::is_listening() const {
  source_->loop().require_own_thread();
  return tap_ && tap_->owner != nullptr;
}

Subscription SelectionCore::add_listener(Ref<StateListener> listener) {
  ControllerCore& controller = as_lane(*source_).controller();
  Ref<Tap> tap = is_listening() ? tap_ : nullptr;
  if (!tap) {
    forget();
    refresh(*Ref<const StateCell>(current_state()));
    tap = tap_ = make_ref<Tap>(*this);
    controller.listeners.add(*tap);
  }
  listener->loop = Ref<LoopCore>(controller.loop());
  tap->listeners.add(*listener);
  return Access::make<Subscription>(std::move(listener));
}

void SelectionCore::remove_listener() noexcept {
  if (!tap_ || tap_->listeners.has_callbacks()) return;
  const Ref<Tap> tap = std::move(tap_);
  if (tap->owner != nullptr) tap->owner->remove(*tap);
}

}  // namespace solo::detail
