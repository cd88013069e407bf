#include "job/places.hpp"

#include <utility>

#include "job/borrowers.hpp"
#include "job/busy.hpp"
#include "job/children.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/detail/nursery_calls.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {

/// A child's position in the line, and then its place. It deletes itself when the child ends.
class Places::Claim final : public Waiter, public ListLink<Claim>, public Pooled, Pinned {
 public:
  Claim(Places& owner, JobCore& job) noexcept : places(owner), child(job) {
    add_waiter(job, *this);
  }

  static Claim* of(const JobCore& job) noexcept {
    for (Waiter* waiter = job.waiters.newest(); waiter != nullptr; waiter = waiter->older()) {
      if (auto* const claim = dynamic_cast<Claim*>(waiter)) return claim;
    }
    return nullptr;
  }

  void leave_line() noexcept {
    unlink();
    if (!awaiters.empty()) tell_waiters(awaiters);
  }

  Places& places;
  Ref<JobCore> child;
  Stack<Waiter> awaiters;
  /// It referred to the block's locals when it joined the line.
  bool borrows = false;

 private:
  void job_finished() noexcept override {
    if (is_linked()) {
      leave_line();
    } else {
      ++places.free_;
    }
    places.review();
    delete this;
  }
};

Places::Places(JobCore& block, std::size_t limit) : block_(block), free_(limit) {
  on_cancel(block, make_registration([this](JobCore& /*block*/) {
              drop_line();
              return Task<>();
            }));
}

Places::~Places() { unlink_if_linked(); }

void Places::take(JobCore& child) {
  // A cancelled block turns the child away, so it needs no place.
  if (block_.is_cancelled()) return adopt(block_, child);
  Claim& claim = *new Claim(*this, child);
  if (free_ != 0 && line_.empty()) return start(claim);
  claim.borrows = would_borrow(block_, child);
  line_.push_back(claim);
  // It may end here, before its adoption hands that down.
  if (const auto observer = observer_of(block_)) set_observer(child, observer);
}

/// A child that is ending stays in the line while its hooks run, and they may spin a nested loop.
Places::Claim* Places::next_in_line() const noexcept {
  Claim* claim = line_.front();
  while (claim != nullptr && claim->child->phase() != Phase::created) claim = line_.after(*claim);
  return claim;
}

void Places::start(Claim& claim) {
  const Ref<JobCore> child = claim.child;
  --free_;
  try {
    adopt(block_, *child);
  } catch (...) {
    // It may have got no further than its claim, which only its end gives up.
    child->cancel(cancelled_for<ManualCancelReason>(child->where), Force::yes);
    throw;
  }
}

void Places::start_from_line(Claim& claim) noexcept {
  try {
    if (claim.borrows && !would_borrow(block_, *claim.child)) {
      return stop_borrower(block_, block_, *Ref<JobCore>(claim.child), true);
    }
    claim.leave_line();
    start(claim);
  } catch (...) {
    find<NurseryCore>(block_)->fail(std::current_exception());
  }
}

void Places::run() noexcept {
  const Ref<JobCore> block(block_);
  const Busy busy(block_);
  while (Claim* const claim = free_ != 0 ? next_in_line() : nullptr) {
    start_from_line(*claim);
    if (!block_.loop->take_step()) break;
  }
  review();
}

void Places::drop_line() noexcept {
  const Cancelled request = following_from<ParentCancelReason>(block_.cancellation());
  while (const Claim* const claim = next_in_line()) claim->child->cancel(request, Force::yes);
}

void Places::review() noexcept {
  if (line_.empty()) {
    unlink_if_linked();
    if (block_.phase() == Phase::children && block_.children.empty()) block_.loop->post(block_);
  } else if (free_ != 0 && next_in_line() != nullptr) {
    block_.loop->post(*this);
  }
}

bool PlaceWait::start() noexcept {
  if (child_->phase() != Phase::created) return false;
  Places::Claim& claim = *Places::Claim::of(*child_);
  const JobCore& block = claim.places.block_;
  const JobCore* waiter = &fiber().job();
  while (waiter != nullptr && waiter->level > block.level + 1) waiter = waiter->parent;
  if (waiter != nullptr && waiter->parent == &block && Places::Claim::of(*waiter) != nullptr) {
    return false;
  }
  claim.awaiters.push(*this);
  return true;
}

void PlaceWait::forgo() noexcept {
  // A complete wait that was not interrupted has left its child in line on purpose.
  if (child_->phase() != Phase::created || (is_complete() && !was_interrupted())) return;
  child_->cancel(cancelled_for<ManualCancelReason>(child_->where, Started::no,
                                                   "the wait for its place was stopped"));
}

}  // namespace solo::detail
