#include "solo/controller/weak_controller.hpp"

#include "controller/controller_core.hpp"

namespace solo {

const AnyController* WeakController::get() const {
  if (!core_) return nullptr;
  core_->loop().require_own_thread();
  return detail::as_lane(*core_).controller().user();
}

const AnyController& WeakController::operator*() const {
  if (const AnyController* const controller = get()) return *controller;
  throw StateError(core_ ? "the controller has been deleted, and its state with it"
                         : "this WeakController is empty, or was moved from");
}

void WeakController::report(const std::exception_ptr& error) const noexcept {
  if (!core_) return detail::print_uncaught(Failed(error));
  const detail::Ref<detail::ControllerCore> controller(detail::as_lane(*core_).controller());
  if (controller->user() == nullptr) return controller->loop().report_uncaught(Failed(error));
  const detail::ControllerCore::Hold hold(*controller);
  controller->report_listener_error(error);
}

}  // namespace solo
