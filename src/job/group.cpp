#include "solo/job/detail/group.hpp"

#include <utility>

#include "job/extras.hpp"
#include "job/support.hpp"
#include "solo/job/detail/job_wait.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

std::exception_ptr exception_of(const JobCore& job) {
  if (job.outcome.is_cancelled()) return std::make_exception_ptr(job.outcome.cancelled());
  return job.outcome.failed().error();
}

}  // namespace

Ref<Group> Group::start(JobCore& parent, Vector<Ref<JobCore>> branches, Mode mode) {
  parent.require_can_parent();
  if (mode == Mode::race && branches.empty()) throw ArgumentError("race needs at least one child");
  for (const Ref<JobCore>& branch : branches) parent.require_adoptable(*branch);
  auto group = make_ref<Group>(parent, std::move(branches), mode);
  for (const Ref<JobCore>& branch : group->branches_) {
    if (std::exchange(branch->group, group.get()) == nullptr) continue;
    for (const Ref<JobCore>& marked : group->branches_) marked->group = nullptr;
    throw ArgumentError((mode == Mode::race ? "race was given " : "run_all was given ") +
                        branch->name() + " twice");
  }
  const bool was_cancelled = parent.outcome.is_cancelled();
  group->is_claimed_ = was_cancelled;
  group->start_branches();
  if (was_cancelled) throw *parent.cancellation();
  return group;
}

void Group::start_branches() noexcept {
  retain();
  for (const Ref<JobCore>& branch : branches_) {
    // What an earlier branch did may have used this one up.
    const bool is_startable = !error_ && branch->phase == Phase::created;
    if (!is_startable && !branch->is_finished()) {
      branch->group = nullptr;
      ++finished_;
    }
    try {
      if (!error_ && !branch->is_finished()) parent_->require_adoptable(*branch);
      if (!is_startable) continue;
      branch->observe();
      parent_->adopt(*branch);
    } catch (...) {
      error_ = std::current_exception();
      if (branch->group != nullptr) {
        branch->group = nullptr;
        ++finished_;
      }
    }
  }
  stage_ = Stage::running;
  if (error_ || decider_ != nullptr) act_on_decider();
  has_started_ = true;
  if (finished_ == branches_.size()) post_turn();
}

[[gnu::noinline]] void Group::post_turn() noexcept {
  // A branch's callback may have run a nested loop, and the group's last turn in that.
  if (!is_over()) parent_->loop->post(*this);
}

bool Group::pass_first_barrier(JobCore& branch) noexcept {
  if (stage_ > Stage::running || is_race_) return true;
  if (branch.barriers_reached_ == 0) {
    branch.barriers_reached_ = 1;
    if (++at_first_ == branches_.size()) open_first_barrier(branch);
  }
  // With no cleanup to hold back, it can wait at the second barrier.
  return at_first_ == branches_.size() || branch.extras == nullptr;
}

[[gnu::noinline]] void Group::open_first_barrier(const JobCore& last) noexcept {
  for (const Ref<JobCore>& branch : branches_) {
    if (branch->phase == Phase::first_barrier && branch.get() != &last) branch->loop->post(*branch);
  }
}

bool Group::pass_second_barrier(JobCore& branch) noexcept {
  if (stage_ > Stage::running) return true;
  if (is_race_) {
    note_decider(branch);
    return !holds(branch);
  }
  if (branch.barriers_reached_ != 2) {
    branch.barriers_reached_ = 2;
    if (++at_second_ == branches_.size()) post_turn();
  }
  return false;
}

void Group::branch_failed(JobCore& branch) noexcept {
  const JobCore::Busy busy(branch);
  if (!is_race_) note_decider(branch);
}

[[gnu::noinline]] void Group::note_decider(JobCore& branch) noexcept {
  if (stage_ > Stage::running || decider_ != nullptr) return;
  decider_ = &branch;
  if (stage_ == Stage::running) act_on_decider();
}

void Group::act_on_decider() noexcept {
  if (error_ || !decider_->outcome.is_done()) return fail(decider_);
  cancel_others(decider_, nullptr);
  if (finished_ + 1 == branches_.size()) post_turn();
}

void Group::branch_finished(JobCore& branch) noexcept {
  if (stage_ != Stage::committed) return note_finished(branch);
  if (++finished_ == branches_.size()) release();
}

/// Before any commit.
[[gnu::noinline]] void Group::note_finished(JobCore& branch) noexcept {
  if (!branch.outcome.is_done()) {
    const Cancelled* const cancellation = branch.cancellation();
    const bool was_asked = cancellation != nullptr && sibling_request_ &&
                           &cancellation->reason() == &sibling_request_->reason();
    if (!was_asked) losers_.push_back(&branch);
    note_decider(branch);
  }
  ++finished_;
  const bool is_winner_left =
      is_race_ && stage_ == Stage::running && finished_ + 1 == branches_.size();
  if (is_winner_left) return post_turn();
  if (finished_ != branches_.size() || stage_ == Stage::starting) return;
  post_turn();
}

void Group::cancel_others(const JobCore* spared, const std::exception_ptr& cause) noexcept {
  const Cancelled request = caused_by<SiblingCancelReason>(cause);
  sibling_request_ = request;
  for (const Ref<JobCore>& branch : branches_) {
    if (branch->group == this && branch.get() != spared) branch->cancel(request);
  }
}

void Group::answer_losers() noexcept {
  for (JobCore* loser : losers_) {
    if (loser != thrown_ && loser->outcome.is_failed())
      loser->answer_failure(loser->outcome.failed());
  }
}

void Group::fail(JobCore* culprit) noexcept {
  stage_ = Stage::failing;
  cancel_others(culprit, error_ ? error_ : exception_of(*culprit));
  for (const Ref<JobCore>& branch : branches_) {
    if (branch->group == this && branch->is_at_barrier()) branch->loop->post(*branch);
  }
}

void Group::run() noexcept {
  const Ref<Group> self(this);
  if (stage_ == Stage::running) commit_or_fail();
  if (finished_ != branches_.size() || !has_started_) return;
  if (stage_ == Stage::failing) {
    conclude_failure();
    release();
  } else if (branches_.empty()) {
    release();
  }
}

void Group::commit_or_fail() noexcept {
  answer_losers();
  try {
    if (parent_->phase == Phase::body && parent_->is_ruled) parent_->check();
    if (parent_->outcome.is_cancelled()) error_ = exception_of(*parent_);
  } catch (...) {
    error_ = std::current_exception();
  }
  if (stage_ != Stage::running) return;
  if (error_) return fail(nullptr);
  for (const Ref<JobCore>& branch : branches_) {
    if (is_wanted(*branch) && !branch->outcome.is_done()) return fail(branch.get());
  }
  stage_ = Stage::committed;
  for (const Ref<JobCore>& branch : branches_) {
    if (!is_wanted(*branch)) continue;
    branch->is_committed = true;
    if (branch->extras != nullptr) branch->settle_value();
    branch->loop->post(*branch);
  }
  // In the same step, so that no cancellation comes between the commit and the delivery.
  while (GroupWait* waiter = waiters_.pop()) {
    Fiber& fiber = waiter->fiber();
    waiter->complete();
    fiber.unlink_if_linked();
    fiber.run();
  }
}

void Group::conclude_failure() noexcept {
  if (!error_) {
    JobCore* first = losers_.empty() ? nullptr : losers_.front();
    for (JobCore* loser : losers_) {
      if (loser->outcome.is_failed() && !first->outcome.is_failed()) first = loser;
    }
    if (is_race_) first = decider_;
    error_ = first != nullptr ? exception_of(*first) : std::make_exception_ptr(*sibling_request_);
    if (first != nullptr && first->outcome.is_failed()) thrown_ = first;
  }
  answer_losers();
  stage_ = Stage::failed;
  while (GroupWait* waiter = waiters_.pop()) waiter->complete();
  if (is_claimed_ || is_cancelled_exception(error_)) return;
  parent_->loop->report_uncaught(thrown_ != nullptr ? thrown_->outcome.failed() : Failed(error_));
}

bool GroupWait::start() {
  group_->claim();
  if (group_->is_over()) return false;
  if (&fiber() != group_->parent_.get()) {
    for (const Ref<JobCore>& branch : group_->branches_) {
      if (!branch->is_finished()) refuse_deadlock(fiber(), *branch);
    }
  }
  group_->waiters_.push(*this);
  // Only a timeout stops a fiber of a job that is not cancelled. The values would never be taken.
  const JobCore& parent = *group_->parent_;
  const bool is_past_limit =
      must_stop() && &fiber().job() == &parent && !parent.outcome.is_cancelled();
  if (is_past_limit && group_->stage_ == Group::Stage::running) {
    group_->error_ = std::make_exception_ptr(Cancelled("awaited after the limit of with_timeout"));
    group_->fail(nullptr);
  }
  return true;
}

void GroupWait::sever() noexcept {
  unstack();
  group_->is_claimed_ = false;
}

void GroupWait::forgo() noexcept {
  if (group_->stage_ != Group::Stage::failed) return;
  if (group_->thrown_ != nullptr) fiber().job().note_rethrown(group_->thrown_->outcome.failed());
  fiber().cover(group_->error_);
}

void GroupWait::rethrow_unless_committed() const {
  if (group_->stage_ == Group::Stage::committed) return;
  if (group_->thrown_ != nullptr) fiber().job().note_rethrown(group_->thrown_->outcome.failed());
  std::rethrow_exception(group_->error_);
}

}  // namespace solo::detail
