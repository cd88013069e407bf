#include "job/nursery.hpp"

#include <cstdint>
#include <utility>

#include "job/borrowers.hpp"
#include "job/children.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "job/timed_fiber.hpp"
#include "solo/job/detail/nursery_calls.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {

/// The wait for a nursery. Whatever stops it cancels the nursery, and it lasts until nothing there
/// can touch the locals of the waiting frames.
class NurseryWait final : public Wait, Waiter {
 public:
  struct Request {
    using wait_type = NurseryWait;
    JobCore* block;
  };
  explicit NurseryWait(const Request& request) noexcept
      : Wait(Checkpoint()), block_(*request.block), nursery_(*find<NurseryCore>(block_)) {}
  ~NurseryWait() { nursery_.awaiter_ = nullptr; }

  bool start() {
    JobCore& parent = fiber().job();
    require_can_parent(parent);
    require_adoptable(parent, block_);
    nursery_.awaiter_ = this;
    adopt(parent, block_);
    if (!block_.is_finished()) add_waiter(block_, *this);
    is_waiting_ = !is_over();
    return is_waiting_;
  }
  void result() const {
    if (nursery_.failure_) std::rethrow_exception(error());
    if (refusal_) std::rethrow_exception(refusal_);
    if (!has_result()) throw_cancellation(block_);
  }
  void complete_if_over() noexcept {
    if (is_over() && std::exchange(is_waiting_, false)) complete();
  }

  const char* what() const noexcept override {
    return block_.is_finished() ? "an action that a nursery has abandoned" : "a nursery";
  }
  JobCore* awaited() const noexcept override { return is_stacked() ? &block_ : nullptr; }
  void interrupt() noexcept override {
    // A cancellation of the job has reached its children already.
    if (!fiber().job().is_cancelled()) {
      block_.cancel(cancelled_for<ParentCancelReason>(block_.where, Started::yes,
                                                      "the wait for the nursery was stopped"));
    }
    complete_if_over();
  }
  bool has_result() const noexcept override {
    return nursery_.failure_ || nursery_.was_cancelled_by_handle_ || !block_.is_cancelled();
  }
  void sever() noexcept override {
    unstack();
    is_waiting_ = false;
    for (TimedFiber* timed = TimedFiber::from(fiber()); timed != nullptr; timed = timed->outer()) {
      nursery_.lenders_.emplace_back(timed);
    }
  }
  bool proceed() noexcept override {
    if (!nursery_.failure_) refusal_ = closing_check(fiber().job(), fiber());
    return !fiber().stopping;
  }
  void forgo() noexcept override {
    nursery_.awaiter_ = nullptr;
    if (nursery_.failure_ && nursery_.needs_answer_) fiber().cover(error());
    if (refusal_) fiber().cover(refusal_);
  }

 private:
  /// A cancelled job lends its own frames to an abandoned action, and so need not wait for it.
  bool is_over() const noexcept {
    // The block's hooks run between its finish and the news, and may spin a nested loop.
    if (!block_.is_finished() || is_stacked()) return false;
    const auto* const loans = find<Loans>(block_);
    return loans == nullptr || !loans->has_lent_frames() ||
           (&fiber() == &fiber().job() && fiber().stopping);
  }
  void job_finished() noexcept override { complete_if_over(); }

  std::exception_ptr error() const {
    JobCore& catcher = fiber().job();
    if (!catcher.is_finished()) need<ErrorRoute>(catcher).note_rethrown(*nursery_.failure_);
    return nursery_.failure_->error();
  }

  JobCore& block_;
  NurseryCore& nursery_;
  std::exception_ptr refusal_;
  bool is_waiting_ = false;
};

namespace {

/// `co_await KeptCall{&frame}` runs the task, puts its frame back, and gives its error.
struct KeptCall {
  struct Awaiter : Settled::Awaiter {
    Awaiter(OwnedFrame& task, Frame& called, Frame& caller)
        : Settled::Awaiter(task, caller, false), home(task), callee(called) {}
    std::exception_ptr await_resume() noexcept {
      home = OwnedFrame(&callee);
      return Settled::Awaiter::await_resume();
    }
    OwnedFrame& home;
    Frame& callee;
  };
  Awaiter awaiter_in(Frame& caller) const {
    frame->get()->stays = true;
    return {*frame, *frame->get(), caller};
  }

  OwnedFrame* frame;
};

// These two have no reference parameters, so that nothing takes them for borrowers.

Task<> drive_block(OwnedFrame* frame) {
  if (!*frame) co_return;
  std::exception_ptr error = co_await KeptCall{frame};
  co_await FailWith(std::move(error));
}

Task<> await_nursery(Ref<JobCore> block) { co_await NurseryWait::Request{block.get()}; }

/// For a child that refers to the locals of a job other than its parent, which has started it.
void stop_with_lender(JobCore& block, JobCore& lender, JobCore& child) {
  const auto stop = [&block, &child, phase = child.phase()](JobCore& ended) {
    // One that has left the line meanwhile may be done with its captures.
    if (child.phase() == phase) stop_borrower(block, ended, *Ref<JobCore>(child), ended.is_done());
    return Task<>();
  };
  const Remover remove = push_cleanup(lender, make_registration(stop), "start");
  when_finished(child, make_registration([remove](JobCore& /*ended*/) {
                  remove();
                  return Task<>();
                }));
}

Vector<Ref<JobCore>> children_of(const JobCore& job) {
  Vector<Ref<JobCore>> children;
  for (JobCore* child = job.children.newest(); child != nullptr; child = child->older()) {
    children.emplace_back(child);
  }
  return children;
}

}  // namespace

// Failing and cancelling.

void NurseryCore::offer_failure(JobCore& job) noexcept {
  auto* nursery = find<NurseryCore>(job);
  // A child's failure is for whoever has asked for its outcome, if anybody has.
  if (nursery == nullptr && job.parent != nullptr && job.readers == 0 &&
      find<Chain>(job) == nullptr) {
    nursery = find<NurseryCore>(*job.parent);
  }
  if (nursery == nullptr || !nursery->takes_failure() || !job.has_started() || job.is_cancelled() ||
      job.ignores_failure) {
    return;
  }
  nursery->needs_answer_ = needs_answer(job);
  job.ignores_failure = true;
  const Failed failure = job.failure();
  if (&job == &nursery->block_) return nursery->stop_for(failure, job);

  // The child keeps its outcome, and only what it has left running is cancelled.
  job.is_cancellable = false;
  nursery->stop_for(failure, job);
  for (const Ref<JobCore>& child : children_of(job)) {
    child->cancel(caused_by<SiblingCancelReason>(failure.error(), job.where));
  }
}

void NurseryCore::fail(const std::exception_ptr& error) noexcept {
  if (!takes_failure() || block_.is_cancelled()) return report_stray(block_, error);
  stop_for(Failed(error), block_);
}

void NurseryCore::stop_for(const Failed& failure, const JobCore& culprit) noexcept {
  failure_ = failure;
  block_.cancel(caused_by<SiblingCancelReason>(failure.error(), culprit.where));
}

void NurseryCore::cancel(const Cancelled& request) noexcept {
  if (block_.is_finished() || block_.is_cancelled()) return;
  was_cancelled_by_handle_ = true;
  block_.cancel(request);
}

void NurseryCore::start(JobCore& child) {
  places ? places->take(child) : adopt(block_, child);
  Fiber* const caller = this_stack().innermost->fiber;
  if (caller != nullptr && &caller->job() != &block_ && would_borrow(caller->job(), child)) {
    stop_with_lender(block_, caller->job(), child);
  }
}

// The end.

void NurseryCore::frames_are_back() const noexcept {
  if (awaiter_ != nullptr) awaiter_->complete_if_over();
}

void NurseryCore::retire() noexcept {
  frame = OwnedFrame();
  // The innermost first, since its frames may refer to those of the next.
  for (Ref<Counted>& lender : lenders_) lender = nullptr;
}

// The calls from contexts and handles.

JobCore& innermost_block_of(JobCore& owner) noexcept {
  Fiber* const fiber = this_stack().innermost->fiber;
  JobCore* job = fiber != nullptr ? &fiber->job() : nullptr;
  for (; job != nullptr && job->level > owner.level; job = job->parent) {
    const auto* const nursery = find<NurseryCore>(*job);
    if (nursery != nullptr && nursery->owner == &owner && !job->is_finished()) return *job;
  }
  return owner;
}

Task<> open_nursery(JobCore& owner, Ref<JobCore> block, std::size_t limit) {
  if (limit == 0) throw ArgumentError("the limit of a nursery must be at least 1");
  NurseryCore& nursery = need<NurseryCore>(*block);
  set_kind(*block, Kind::nursery);
  nursery.owner = &owner;
  if (limit != NurseryOptions().limit) nursery.places = std::make_unique<Places>(*block, limit);
  owner.add_mark(mark::nursery_owner);
  return await_nursery(std::move(block));
}

Task<> run_block(JobCore& block, Task<> task) {
  NurseryCore& nursery = *find<NurseryCore>(block);
  nursery.frame = std::move(Access::core(task));
  // A coroutine's copy of its parameter is the last handle that calling it makes.
  if (const Frame* const frame = nursery.frame.get()) {
    const auto offset = reinterpret_cast<std::uintptr_t>(nursery.latest_handle) -
                        reinterpret_cast<std::uintptr_t>(frame->handle.address());
    if (offset < frame->size) nursery.parameter = nursery.latest_handle;
  }
  return drive_block(&nursery.frame);
}

void note_handle(JobCore& block, const void* handle) noexcept {
  find<NurseryCore>(block)->latest_handle = handle;
}

void require_open(const JobCore& block) {
  if (block.phase() < Phase::cleanup) return;
  throw StateError("the nursery at " + line_text(block.where) +
                   " cannot start a child, since its block and its children have ended");
}

void start_in_nursery(JobCore& block, JobCore& child) { find<NurseryCore>(block)->start(child); }

void cancel_nursery(JobCore& block, const Cancelled& request) noexcept {
  find<NurseryCore>(block)->cancel(request);
}

}  // namespace solo::detail
