// The rules of with_timeout.

#include "job/timed_fiber.hpp"

#include <utility>

#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/detail/polled_wait.hpp"
#include "solo/job/timeout.hpp"

namespace solo::detail {
namespace {

class TimeoutWait final : public Wait {
 public:
  struct Request {
    using wait_type = TimeoutWait;
    Duration limit;
    Task<>* action;
  };

  /// By then the action has its result. Its own waits count against the batch.
  static constexpr bool may_be_deferred = false;

  explicit TimeoutWait(const Request& request) noexcept : request_(request) {}

  bool start() {
    action_ = make_ref<TimedFiber>(*this, std::move(*request_.action));
    // A cancellation that the action's first step causes must reach it.
    const Scoped<Wait*> waiting(fiber().wait, this);
    return action_->start(request_.limit);
  }
  /// Whether the action ran to its end.
  bool result() const {
    if (has_returned() && action_->top->error) std::rethrow_exception(action_->top->error);
    return has_returned();
  }

  const char* what() const noexcept override {
    return action_->wait != nullptr ? action_->wait->what() : "an action with a timeout";
  }
  void interrupt() noexcept override { action_->ask_to_stop(); }
  bool has_result() const noexcept override { return has_returned(); }
  void sever() noexcept override { action_->abort(); }
  void hurry() noexcept override { Ref<TimedFiber>(action_)->hurry(); }
  bool proceed() noexcept override {
    return !must_stop() && (has_returned() || !loop().is_shut_down());
  }
  void forgo() noexcept override {
    if (has_returned() && action_->top->error) fiber().cover(action_->top->error);
  }

 private:
  bool has_returned() const noexcept { return action_ && action_->state == Fiber::State::ended; }

  Request request_;
  Ref<TimedFiber> action_;
};

}  // namespace

Task<> drive_timeout(Duration limit, Task<> action, bool& is_in_time) {
  is_in_time = co_await TimeoutWait::Request{limit, &action};
}

TimedFiber::TimedFiber(Wait& waiter, Task<> action) noexcept
    : Fiber(waiter.loop(), Role::beside_job),
      waiter_(waiter),
      job_(waiter.fiber().job()),
      is_unattended_(waiter.fiber().is_unattended()) {
  owns_values = true;
  push(*Access::core(action).release());
  top->stays = true;
}

TimedFiber::~TimedFiber() { destroy_frames(top); }

template <class F>
void TimedFiber::step(F advance) noexcept {
  advance();
  if (state != State::suspended) loop->disarm(*this);
  if (state == State::ended && branch_of_ != nullptr) branch_of_->has_finished_branch = true;
}

bool TimedFiber::start(Duration limit) noexcept {
  loop->arm(*this, limit);
  step([this] { drive(); });
  return state == State::suspended;
}

void TimedFiber::start_as_branch(PolledWait& waiter) noexcept {
  branch_of_ = &waiter;
  waiter.branches.push(*this);
  step([this] { drive(); });
}

void TimedFiber::stop_branch() noexcept {
  if (state == State::ended || state == State::stopped) return;
  // A cancellation that is spreading must not run into the frames.
  if (waiter_.must_stop()) return ask_to_stop();
  run_out_of_time();
  if (wait == nullptr || !wait->is_complete() || !wait->was_interrupted() || wait->has_result()) {
    return;
  }
  Work::unlink_if_linked();
  step([this] { go_on(); });
}

void TimedFiber::run() noexcept {
  // In a nested loop, the job may have accepted a cancellation and not yet passed it on.
  if (job_.stopping) job_.interrupt();
  step([this] { go_on(); });
  if (state == State::suspended) return;
  branch_of_ != nullptr ? branch_of_->run() : waiter_.complete_now();
}

void TimedFiber::go_on() noexcept {
  const bool has_result = !wait->was_interrupted() || wait->has_result();
  const bool is_outrun = branch_of_ != nullptr && branch_of_->has_finished_branch;
  if (!std::exchange(is_wait_in_time_, false) || !has_result || is_outrun || is_cancelled()) {
    return resume();
  }

  // The result is delivered, and the action stops at its next wait.
  Wait& over = *std::exchange(wait, nullptr);
  stopping = false;
  const bool proceeds = over.proceed() && !is_cancelled();
  stopping = true;
  if (proceeds) return drive();
  over.forgo();
  stop();
}

void TimedFiber::expire() noexcept {
  if (!std::exchange(is_due_, true)) return loop->arm(*this, Duration::zero());
  run_out_of_time();
}

void TimedFiber::run_out_of_time() noexcept {
  is_expired_ = true;
  if (sections_ == 0) ask_to_stop();
}

void TimedFiber::ask_to_stop() noexcept {
  if (std::exchange(stopping, true)) return;
  is_wait_in_time_ = wait != nullptr;
  interrupt();
}

void TimedFiber::abort() noexcept {
  loop->disarm(*this);
  sever();
  Work::unlink_if_linked();
}

bool TimedFiber::is_cancelled() const noexcept {
  for (const TimedFiber* timed = this; timed != nullptr; timed = timed->outer()) {
    if (!timed->waiter_.must_stop()) return false;
  }
  return true;
}

void TimedFiber::open_section() noexcept {
  for (TimedFiber* timed = this; timed != nullptr; timed = timed->outer()) ++timed->sections_;
}

void TimedFiber::close_section() noexcept {
  for (TimedFiber* timed = this; timed != nullptr; timed = timed->outer()) {
    if (--timed->sections_ == 0 && timed->is_expired_) timed->ask_to_stop();
  }
}

void TimedFiber::cover(std::exception_ptr error) noexcept {
  if (is_cancelled()) return waiter_.fiber().cover(std::move(error));
  need<ErrorRoute>(job_).report_unawaited(error);
}

}  // namespace solo::detail
