#include "job/loans.hpp"

#include <utility>

#include "job/parts.hpp"
#include "job/plain_path.hpp"
#include "job/side_fiber.hpp"
#include "job/support.hpp"

namespace solo::detail {

void Loans::lend(bool frames) noexcept {
  ++count_;
  if (frames) ++count_with_frames_;
}

// A loop and not a recursion, since the lenders go as far up as the tree did.
void Loans::take_back(bool frames) noexcept {
  for (Loans* loans = this; loans != nullptr;) {
    if (frames && --loans->count_with_frames_ == 0) {
      destroy_frames(std::exchange(loans->kept_frames_, nullptr));
      if (const auto* const nursery = find<NurseryCore>(loans->job_)) nursery->frames_are_back();
    }
    if (--loans->count_ != 0 || !std::exchange(loans->holds_up_retirement_, false)) return;
    frames = loans->has_lenders_frames_;
    std::exchange(loans, loans->lender_)->job_.retire();
  }
}

void Loans::let_stranded_go() noexcept {
  for (SideFiber* const action : std::exchange(stranded_, {})) action->dispose();
}

void Loans::keep_if_lent(Frame*& top) noexcept {
  if (count_with_frames_ != 0 && top != nullptr) kept_frames_ = std::exchange(top, nullptr);
}

bool Loans::outlast_job() noexcept {
  if (count_ == 0) return false;
  holds_up_retirement_ = true;
  if (job_.parent == nullptr) return true;
  lender_ = &need<Loans>(*job_.parent);
  has_lenders_frames_ = count_with_frames_ != 0;
  lender_->lend(has_lenders_frames_);
  return true;
}

}  // namespace solo::detail
