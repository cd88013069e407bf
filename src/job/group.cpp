#include "solo/job/detail/group.hpp"

#include <algorithm>
#include <utility>

#include "job/children.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

std::exception_ptr exception_of(const JobCore& job) {
  return job.is_cancelled() ? std::make_exception_ptr(job.cancellation()) : job.failure().error();
}

void enrol(JobCore& branch, Group& group) noexcept {
  branch.group = &group;
  branch.add_mark(mark::branch);
}

void strike_off(JobCore& branch) noexcept {
  branch.group = nullptr;
  branch.remove_mark(mark::branch | mark::held);
}

}  // namespace

// Starting.

Group::Group(JobCore& parent, Vector<Ref<JobCore>> branches, Mode mode) noexcept
    : parent_(parent),
      branches_(std::move(branches)),
      before_first_(branches_.size() + 1),
      before_second_(branches_.size()),
      unfinished_(branches_.size()),
      is_race_(mode == Mode::race) {}

Ref<Group> Group::start(JobCore& parent, Vector<Ref<JobCore>> branches, Mode mode) {
  require_can_parent(parent);
  if (mode == Mode::race && branches.empty()) throw ArgumentError("race needs at least one child");
  auto group = make_ref<Group>(parent, std::move(branches), mode);
  try {
    for (const Ref<JobCore>& branch : group->branches_) {
      require_adoptable(parent, *branch);
      if (branch->group != nullptr) {
        throw ArgumentError((mode == Mode::race ? "race was given " : "run_all was given ") +
                            branch->name() + " twice");
      }
      enrol(*branch, *group);
      if (!branch->waiters.empty()) group->is_awaited_from_outside = true;
    }
  } catch (...) {
    for (const Ref<JobCore>& branch : group->branches_) {
      if (branch->group == group.get()) strike_off(*branch);
    }
    throw;
  }
  const bool was_cancelled = parent.is_cancelled();
  group->is_claimed_ = was_cancelled;
  group->start_branches();
  if (was_cancelled) throw_cancellation(parent);
  return group;
}

SOLO_NOINLINE void Group::start_branches() noexcept {
  retain();
  for (const Ref<JobCore>& branch : branches_) start_branch(*branch);
  stage_ = Stage::running;
  if (error_ || decider_ != nullptr) act_on_decider();
  arrive_at_first_barrier(nullptr);
  has_started_ = true;
  post_turn_if_due();
}

SOLO_INLINE void Group::start_branch(JobCore& branch) noexcept {
  // What an earlier branch did may have ended this one, or used it up.
  if (branch.group != this) return;
  if (error_) return leave_out(branch);
  try {
    require_unused(branch);
    ++branch.readers;
    // A race that is decided starts no more, since a body may take what it cannot give back.
    const bool has_lost = is_race_ && decider_ != nullptr && branch.is_cancellable;
    adopt(*parent_, branch, has_lost ? &request_to_losers() : nullptr);
  } catch (...) {
    error_ = std::current_exception();
    if (branch.group == this) leave_out(branch);
  }
}

const Cancelled& Group::request_to_losers() noexcept {
  return sibling_request(decider_->is_done() ? nullptr : exception_of(*decider_));
}

void Group::leave_out(JobCore& branch) noexcept {
  // Somebody else may have started it, and it may have come as far as a barrier.
  if (branch.has(mark::held)) branch.loop->post(branch);
  let_go_of(branch);
}

void Group::let_go_of(JobCore& branch) noexcept {
  strike_off(branch);
  --unfinished_;
}

// The barriers.

bool Group::pass_first_barrier(JobCore& branch) noexcept {
  if (stage_ > Stage::running || is_race_ || before_first_ == 0) return true;
  arrive_at_first_barrier(&branch);
  const auto* const cleanup = find<Cleanup>(branch);
  if (before_first_ == 0 || cleanup == nullptr || !cleanup->has_work()) return true;
  branch.add_mark(mark::held);
  return false;
}

void Group::arrive_at_first_barrier(const JobCore* branch) noexcept {
  if (--before_first_ != 0 || stage_ != Stage::running) return;
  // Those that have gone on to the second barrier stay there.
  const std::size_t at_second = branches_.size() - before_second_;
  if (at_second + (branch != nullptr ? 1 : 0) != branches_.size()) release_held(Phase::children);
}

SOLO_NOINLINE void Group::release_held(Phase latest) noexcept {
  for (const Ref<JobCore>& branch : branches_) {
    if (branch->group != this || !branch->has(mark::held) || branch->phase() > latest) continue;
    branch->remove_mark(mark::held);
    branch->loop->post(*branch);
  }
}

bool Group::pass_second_barrier(JobCore& branch) noexcept {
  if (is_race_) note_decider(branch);
  if (!holds(branch)) return true;
  branch.add_mark(mark::held);
  if (--before_second_ == 0 && !is_race_) post_turn_if_due();
  return false;
}

// Deciding.

void Group::body_failed(JobCore& branch) noexcept {
  if (!is_race_) note_decider(branch);
}

SOLO_NOINLINE void Group::note_decider(JobCore& branch) noexcept {
  if (stage_ > Stage::running || decider_ != nullptr) return;
  decider_ = &branch;
  if (stage_ == Stage::running) act_on_decider();
}

void Group::act_on_decider() noexcept {
  if (error_ || !decider_->is_done()) return fail(decider_);
  cancel_others(decider_, nullptr);
  post_turn_if_due();
}

const Cancelled& Group::sibling_request(const std::exception_ptr& cause) noexcept {
  if (!sibling_request_) {
    const JobCore& culprit = decider_ != nullptr ? *decider_ : *parent_;
    sibling_request_ = caused_by<SiblingCancelReason>(cause, culprit.where);
  }
  return *sibling_request_;
}

void Group::cancel_others(const JobCore* spared, const std::exception_ptr& cause) noexcept {
  const Cancelled& request = sibling_request(cause);
  for (const Ref<JobCore>& branch : branches_) {
    if (branch->group == this && branch.get() != spared) branch->cancel(request);
  }
}

void Group::fail(JobCore* culprit) noexcept {
  stage_ = Stage::failing;
  cancel_others(culprit, error_ ? error_ : exception_of(*culprit));
  release_held(Phase::cleanup);
}

void Group::branch_finished(JobCore& branch) noexcept {
  const Ref<Group> self(this);
  strike_off(branch);
  if (stage_ == Stage::committed) {
    if (--unfinished_ == 0) release();
    return;
  }
  if (!branch.is_done()) {
    const bool was_asked = branch.is_cancelled() && sibling_request_ &&
                           &branch.cancellation().reason() == &sibling_request_->reason();
    if (!was_asked) losers_.push_back(&branch);
    note_decider(branch);
  }
  --unfinished_;
  post_turn_if_due();
}

SOLO_NOINLINE void Group::post_turn_if_due() noexcept {
  const bool may_commit = is_race_ ? decider_ != nullptr && unfinished_ == 1 : before_second_ == 0;
  const bool is_due =
      stage_ == Stage::running ? may_commit : stage_ == Stage::failing && unfinished_ == 0;
  if (is_due && has_started_) parent_->loop->post(*this);
}

// Its own turns.

void Group::run() noexcept {
  const Ref<Group> self(this);
  if (stage_ == Stage::committed) return finish_committed();
  if (stage_ == Stage::running) commit_or_fail();
  if (stage_ == Stage::failing && unfinished_ == 0) conclude_failure();
}

void Group::commit_or_fail() noexcept {
  answer_losers();
  try {
    if (parent_->phase() == Phase::body) check(*parent_);
    if (parent_->is_cancelled()) error_ = exception_of(*parent_);
  } catch (...) {
    error_ = std::current_exception();
  }
  if (stage_ != Stage::running) return;
  if (error_) return fail(nullptr);

  Marks of_any = 0;
  for (const Ref<JobCore>& branch : branches_) {
    if (!is_wanted(*branch)) continue;
    if (!branch->is_done()) return fail(branch.get());
    of_any |= branch->marks;
  }
  stage_ = Stage::committed;
  // A turn to come owns a count, as the branches may all finish before it.
  if (unfinished_ != 0) retain();
  parent_->loop->post(*this);
  if ((of_any & mark::parts) != 0) {
    for (const Ref<JobCore>& branch : branches_) {
      auto* const cleanup = find<Cleanup>(*branch);
      if (cleanup != nullptr && has_committed(*branch)) cleanup->hand_over_returned();
    }
  }
  while (Waiter* waiter = waiters_.pop()) static_cast<JoinWait*>(waiter)->complete_now();
}

/// One turn serves as many branches as the batch has room for.
void Group::finish_committed() noexcept {
  while (let_through_ != branches_.size()) {
    JobCore& branch = *branches_[let_through_++];
    if (branch.group != this || !branch.has(mark::held)) continue;
    if ((branch.marks & ~mark::belongings) == (mark::branch | mark::held) && !branch.is_linked()) {
      // Nothing can reach it before it has finished, so it can do without the group from here.
      let_go_of(branch);
      if (unfinished_ == 0) release();
      const bool runs_user_code = branch.has(mark::captures | mark::kept_states);
      branch.end();
      if (!runs_user_code) continue;
    } else {
      branch.remove_mark(mark::held);
      branch.unlink_if_linked();
      branch.run();
    }
    if (let_through_ != branches_.size() && !parent_->loop->take_step()) {
      return parent_->loop->post(*this);
    }
  }
  release();
}

void Group::conclude_failure() noexcept {
  if (!error_) {
    JobCore* first = losers_.empty() ? nullptr : losers_.front();
    for (JobCore* loser : losers_) {
      if (loser->has_failed() && !first->has_failed()) first = loser;
    }
    if (is_race_) first = decider_;
    error_ = first != nullptr ? exception_of(*first) : std::make_exception_ptr(*sibling_request_);
    if (first != nullptr && first->has_failed()) thrown_ = first;
  }
  unlink_if_linked();
  answer_losers();
  stage_ = Stage::failed;
  tell_waiters(waiters_);
  if (!is_claimed_ && !is_cancelled_exception(error_)) {
    parent_->loop->report_uncaught(thrown_ != nullptr ? thrown_->failure() : Failed(error_));
  }
  release();
}

void Group::answer_losers() noexcept {
  for (JobCore* loser : losers_) {
    if (loser == thrown_ || !loser->has_failed()) continue;
    need<ErrorRoute>(*loser).answer_failure(loser->failure());
  }
}

std::size_t Group::winner() const noexcept {
  const auto found = std::ranges::find(branches_, decider_, &Ref<JobCore>::get);
  return static_cast<std::size_t>(found - branches_.begin());
}

// Awaiting it.

bool GroupWait::start() {
  group_->claim();
  if (group_->is_over()) return false;
  const JobCore& parent = *group_->parent_;
  if (&fiber() != &parent) {
    for (const Ref<JobCore>& branch : group_->branches_) {
      if (!branch->is_finished()) refuse_deadlock(fiber(), *branch);
    }
    group_->is_awaited_from_outside = true;
  }
  group_->waiters_.push(*this);
  // Only a timeout stops a fiber of a job that is not cancelled. The values would never be taken.
  const bool is_past_limit = must_stop() && &fiber().job() == &parent && !parent.is_cancelled();
  if (is_past_limit && group_->stage_ == Group::Stage::running) {
    group_->error_ = std::make_exception_ptr(
        Cancelled("awaited after the limit of with_timeout", fiber().top->where));
    group_->unlink_if_linked();
    group_->fail(nullptr);
    group_->post_turn_if_due();
  }
  return true;
}

void GroupWait::sever() noexcept {
  unstack();
  group_->is_claimed_ = false;
}

// A group that fails in its first turn lets its branches go, and needs a second after them.
void GroupWait::hurry() noexcept {
  const Ref<Group> group = group_;
  for (int turn = 0; turn < 2; ++turn) {
    for (const Ref<JobCore>& branch : group->branches_) branch->hurry();
    if (!group->is_linked() || !group->parent_->is_cancelled()) return;
    group->unlink();
    group->run();
  }
}

void GroupWait::forgo() noexcept {
  if (group_->stage_ != Group::Stage::failed) return;
  fiber().cover(error());
}

void GroupWait::rethrow_unless_committed() const {
  if (group_->stage_ != Group::Stage::committed) std::rethrow_exception(error());
}

std::exception_ptr GroupWait::error() const {
  return group_->thrown_ != nullptr ? error_of(*group_->thrown_, fiber()) : group_->error_;
}

}  // namespace solo::detail
