// The rules of join, abandonable, uncancellable and unattended.

#include "solo/job/detail/action.hpp"

#include <utility>

#include "job/parts.hpp"
#include "job/side_fiber.hpp"
#include "job/support.hpp"
#include "job/timed_fiber.hpp"
#include "solo/job/run.hpp"

namespace solo::detail {
namespace {

/// Raises or keeps a fiber's shield until `lower`.
class Shield {
 public:
  Shield(Fiber& fiber, bool raised) noexcept
      : fiber_(fiber), before_(std::exchange(fiber.shielded, fiber.shielded || raised)) {}
  void lower() const noexcept { fiber_.shielded = before_; }

 private:
  Fiber& fiber_;
  bool before_;
};

class Section : Pinned {
 public:
  Section(JobCore& job, Fiber& fiber)
      : cancellation_(need<Cancellation>(job)), timed_(TimedFiber::from(fiber)) {
    cancellation_.open_section();
    if (timed_ != nullptr) timed_->open_section();
  }
  ~Section() {
    cancellation_.close_section();
    // The fibers round one that has stopped may be gone.
    if (timed_ != nullptr && timed_->state == Fiber::State::running) timed_->close_section();
  }

 private:
  Cancellation& cancellation_;
  TimedFiber* timed_;
};

/// Whether a result comes too late. For a timeout it does not, if its wait began in time.
bool is_too_late(Fiber& fiber) noexcept {
  if (!fiber.stopping) return false;
  const TimedFiber* const timed = TimedFiber::from(fiber);
  return timed == nullptr || timed->is_cancelled();
}

bool may_begin(JobCore& job, const Fiber& fiber, const char* call) {
  job.loop->require_own_thread();
  require_before_cleanup(job, call);
  return passes_checkpoint(job, fiber);
}

/// What unattended work gets in place of a value whose release is about to run, if that is so.
std::exception_ptr refusal_of_value(const JobCore& job, const Fiber& fiber) {
  if (!fiber.is_unattended()) return nullptr;
  if (job.is_cancelled()) return std::make_exception_ptr(job.cancellation());
  if (!job.is_finished()) return nullptr;
  return std::make_exception_ptr(
      StateError("unattended work got a value with a release after the end of " + job.name() +
                 ", so the value was released: acquire it in a child, or with no release"));
}

/// Reports what would be lost if the frames stopped in the middle of a release.
struct ReleaseWatch : Pinned {
  ~ReleaseWatch() {
    if (is_over) return;
    if (refusal) need<ErrorRoute>(job).report_unawaited(refusal);
    if (job.loop->is_shut_down()) report_cut_short(job);
  }

  JobCore& job;
  const std::exception_ptr& refusal;
  bool is_over = false;
};

/// Releases a value that will not be delivered, and waits for that. `refusal` is the error, if
/// any, that its wait will throw afterwards.
Task<> release_now(JobCore& job, Fiber& fiber, Registration& release,
                   const std::exception_ptr& refusal) {
  ReleaseWatch watch{{}, job, refusal};
  const bool was_stopping = std::exchange(fiber.stopping, false);
  const Shield shield(fiber, true);
  std::exception_ptr error;
  Task<> task;
  try {
    task = release.run(job);
  } catch (...) {
    error = std::current_exception();
  }
  if (task) error = co_await Settled(std::move(task));
  watch.is_over = true;
  if (error) report_stray(job, error);
  shield.lower();
  fiber.stopping = fiber.stopping || was_stopping;
}

/// Ends a driver: a body that must stop does, with `error` as its covered failure; any other gets
/// the error, if there is one.
class Conclude : public Exit<Conclude> {
 public:
  Conclude(std::exception_ptr error, bool stops) noexcept
      : error_(std::move(error)), stops_(stops) {}  // NOLINT(bugprone-throw-keyword-missing)

  bool await_ready() noexcept {
    Fiber& fiber = *frame_->fiber;
    if (!stops_) return FailWith(std::move(error_)).awaiter_in(*frame_).await_ready();
    if (error_) fiber.cover(std::move(error_));
    return fiber.stop();
  }

 private:
  std::exception_ptr error_;
  bool stops_;
};

class AbandonWait;

class AbandonedAction final : public SideFiber {
 public:
  AbandonedAction(JobCore& owner, Action& action, AbandonWait& waiter)
      : SideFiber(owner, true),
        waiter_(&waiter),
        action_(action),
        is_unattended_(detail::is_unattended(owner)) {}

  bool is_unattended() const noexcept override { return is_unattended_; }
  void abandon() noexcept { waiter_ = nullptr; }
  /// The job's loan keeps only the frames of its own fiber.
  void borrow_timed_frames(Fiber& waiting) {
    for (TimedFiber* timed = TimedFiber::from(waiting); timed != nullptr; timed = timed->outer()) {
      timed_frames_.emplace_back(timed);
    }
  }

 private:
  Task<> work() override { return std::move(action_.perform); }
  void end(const std::exception_ptr& error, bool is_cut_short) noexcept override;

  AbandonWait* waiter_;
  /// In the waiting frames, which the loan keeps alive.
  Action& action_;
  Vector<Ref<TimedFiber>> timed_frames_;
  bool is_unattended_;
};

void take_late_result(JobCore& job, const Action& action, const std::exception_ptr& error) {
  if (error) {
    need<ErrorRoute>(job).report_unawaited(error);
  } else if (action.release) {
    need<Cleanup>(job).release_late(*action.release);
  }
}

class AbandonWait final : public Wait {
 public:
  struct Request {
    using wait_type = AbandonWait;
    Action* action;
  };
  explicit AbandonWait(const Request& request) noexcept
      : Wait(Checkpoint()), action_(*request.action) {}

  bool start() {
    running_ = new AbandonedAction(fiber().job(), action_, *this);
    running_->start();
    return running_ != nullptr;
  }
  std::exception_ptr result() noexcept { return std::move(error_); }
  void action_ended(std::exception_ptr error, bool is_cut_short) noexcept {
    running_ = nullptr;
    has_result_ = !is_cut_short;
    error_ = std::move(error);
    complete();
  }

  const char* what() const noexcept override { return "an abandonable action"; }
  JobCore* awaited() const noexcept override {
    const Vector<AbandonedAction*> nest = running_actions();
    return nest.empty() || nest.back()->wait == nullptr ? nullptr : nest.back()->wait->awaited();
  }
  void interrupt() noexcept override {
    running_->borrow_timed_frames(fiber());
    std::exchange(running_, nullptr)->abandon();
    complete();
  }
  void sever() noexcept override {
    for (auto nest = running_actions(); !nest.empty(); nest.pop_back()) nest.back()->abort();
  }
  bool proceed() noexcept override { return has_result_ && !must_stop(); }
  void forgo() noexcept override {
    if (has_result_) take_late_result(fiber().job(), action_, error_);
  }

 private:
  /// This wait's action, the abandonable action that it waits for in turn, and so on.
  Vector<AbandonedAction*> running_actions() const {
    Vector<AbandonedAction*> nest;
    for (const AbandonWait* wait = this; wait != nullptr && wait->running_ != nullptr;) {
      nest.push_back(wait->running_);
      wait = dynamic_cast<const AbandonWait*>(wait->running_->wait);
    }
    return nest;
  }

  Action& action_;
  AbandonedAction* running_ = nullptr;
  std::exception_ptr error_;
  bool has_result_ = false;
};

void AbandonedAction::end(const std::exception_ptr& error, bool is_cut_short) noexcept {
  if (waiter_ != nullptr) return waiter_->action_ended(error, is_cut_short);
  if (!is_cut_short) take_late_result(job(), action_, error);
}

class UnattendedWork final : public SideFiber {
 public:
  UnattendedWork(JobCore& owner, Ref<Registration> work)
      : SideFiber(owner, false), work_(std::move(work)) {
    owner.add_mark(mark::wary_parent);
  }

  bool is_unattended() const noexcept override { return true; }

 private:
  Task<> work() override { return work_->run(job()); }
  void end(const std::exception_ptr& error, bool /*is_cut_short*/) noexcept override {
    if (error) cover(error);
  }

  Ref<Registration> work_;
};

/// Waits for a child's end and gives its error, leaving the rest to the driver.
class ChildEndWait final : public ChildWait {
 public:
  struct Request {
    using wait_type = ChildEndWait;
    JobCore* child;
  };
  explicit ChildEndWait(const Request& request) noexcept : ChildWait(Ref<JobCore>(request.child)) {}

  bool proceed() noexcept override { return true; }
  std::exception_ptr result() const {
    return child_->is_done() ? nullptr : error_of(*child_, fiber());
  }
};

}  // namespace

Task<> drive_join(JobCore& job, Action& action) {
  Fiber& fiber = co_await ThisFiber();
  if (!may_begin(job, fiber, "join")) co_await Stop();
  const Shield shield(fiber, true);
  std::exception_ptr error = co_await Settled(std::move(action.perform));
  shield.lower();
  if (!error) {
    error = closing_check(job, fiber);
    if (action.release && !error) error = refusal_of_value(job, fiber);
    if (action.release && (error || is_too_late(fiber))) {
      co_await Settled(release_now(job, fiber, *action.release, error));
    } else if (action.release) {
      need<Cleanup>(job).push_release(*action.release);
    }
  }
  co_await Conclude(std::move(error), is_too_late(fiber));
}

Task<> drive_abandonable(JobCore& job, Action& action) {
  Fiber& fiber = co_await ThisFiber();
  if (!may_begin(job, fiber, "abandonable")) co_await Stop();
  std::exception_ptr error = co_await AbandonWait::Request{&action};
  if (!error && action.release) {
    error = refusal_of_value(job, fiber);
    if (error) co_await Settled(release_now(job, fiber, *action.release, error));
    if (!error) need<Cleanup>(job).push_release(*action.release);
  }
  if (!error && &fiber != &job && job.phase() == Phase::body && job.is_cancelled()) {
    throw_cancellation(job);
  }
  co_await FailWith(std::move(error));
}

Task<> drive_uncancellable(JobCore& job, Action& action) {
  Fiber& fiber = co_await ThisFiber();
  if (job.has(mark::wary_parent) && is_unattended(job)) {
    throw StateError("unattended work cannot hold back the cancellation of " + job.name());
  }
  if (!may_begin(job, fiber, "uncancellable")) co_await Stop();
  std::exception_ptr error;
  {
    const Section section(job, fiber);
    // A forced cancellation must not lose a value that nothing can stop from arriving.
    const Shield shield(fiber, action.is_foreign);
    error = co_await Settled(std::move(action.perform));
    shield.lower();
    if (!error && action.release) need<Cleanup>(job).push_release(*action.release);
  }
  co_await FailWith(std::move(error));
}

Task<> drive_released_run(JobCore& parent, ChildValue& value) {
  Fiber& fiber = co_await ThisFiber();
  const bool began_late = fiber.stopping;
  std::exception_ptr error = co_await ChildEndWait::Request{value.child.get()};
  Registration& release = value.entry();
  const bool is_pending = release.is_stacked() && !release.is_due;
  if (error && is_pending) {
    // Nothing will be delivered, and a long-lived parent must not gather such entries.
    const auto owned = Ref<Registration>::adopt(&release);
    release.unstack();
    if (value.is_filled) co_await Settled(release_now(parent, fiber, release, nullptr));
  } else if (!error && !value.is_filled) {
    if (!is_pending) {
      throw StateError("the value of " + value.child->name() + " has been released");
    }
    value.fill();
    error = closing_check(parent, fiber);
    if (!error) error = refusal_of_value(parent, fiber);
    if (error || began_late || is_too_late(fiber)) {
      const auto owned = Ref<Registration>::adopt(&release);
      release.unstack();
      co_await Settled(release_now(parent, fiber, release, error));
    } else {
      release.is_discard = value.is_discard_once_delivered;
      need<Cleanup>(parent).push_release(release);
    }
  }
  co_await Conclude(std::move(error), began_late || is_too_late(fiber));
}

void start_unattended(JobCore& job, Ref<Registration> work) {
  if (job.is_finished()) require_before_cleanup(job, "unattended");
  (new UnattendedWork(job, std::move(work)))->start();
}

}  // namespace solo::detail
