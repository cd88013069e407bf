// Awaiting the future of `ctx.run`.

#include "solo/job/run.hpp"

namespace solo::detail {

void ChildWait::vet_from_elsewhere() {
  child_->loop->require_own_thread();
  if (!child_->is_finished()) vet_wait(fiber(), *child_);
}

void ChildWait::check_waiter() noexcept {
  if (child_->is_done()) refusal_ = closing_check(fiber().job(), fiber());
}

void ChildWait::forgo() noexcept {
  if (!child_->is_finished()) return remove_reader(*child_);
  if (child_->has_failed()) fiber().cover(error_of(*child_, fiber()));
  if (refusal_) fiber().cover(refusal_);
}

}  // namespace solo::detail
