#include "solo/job/detail/polled_wait.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <utility>

#include "job/parts.hpp"
#include "job/timed_fiber.hpp"

namespace solo {
namespace detail {

/// What the copies of a `RemoteWaker` share. It owns a count of itself while it is in the inbox.
class PolledWait::RemoteLink final : public SharedCounted, Message {
 public:
  explicit RemoteLink(PolledWait& wait) noexcept : wait_(&wait), loop_(wait.loop()) {}

  void wake() noexcept {
    if (is_on_its_way_.exchange(true, std::memory_order_acq_rel)) return;
    retain();
    // The wake may be the end of all that owns this link, before `send` has returned.
    Ref<LoopCore>(loop_)->send(*this);
  }
  void detach() noexcept {
    wait_ = nullptr;
    release();
  }

 private:
  void deliver() noexcept override {
    is_on_its_way_.exchange(false, std::memory_order_acq_rel);
    if (wait_ != nullptr) wait_->post();
    release();
  }
  void discard() noexcept override { release(); }

  PolledWait* wait_;
  Ref<LoopCore> loop_;
  std::atomic<bool> is_on_its_way_ = false;
};

bool PolledWait::ask() noexcept {
  assert(stage_ != Stage::over && !is_asking_);
  is_asking_ = true;
  if (stage_ == Stage::waiting) ask_while_waiting();
  if (stage_ == Stage::stopping) ask_while_stopping();
  is_asking_ = false;
  if (std::exchange(was_run_while_asking_, false)) post();
  return stage_ == Stage::over;
}

void PolledWait::ask_while_waiting() noexcept {
  const bool was_deferred = std::exchange(is_deferred_, false);
  try {
    if (lost_places != 0) throw SourceLost("a WaitQueue was destroyed while a job waited in it");
    is_ready_ = (was_deferred || !must_stop()) && ask_ready();
  } catch (...) {
    error_ = std::current_exception();
  }
  if (error_ || (must_stop() && !(was_deferred && is_ready_))) {
    stage_ = Stage::stopping;
  } else if (is_ready_ && !std::exchange(has_been_asked_, true) && !has_finished_branch &&
             !loop().take_step()) {
    // It is ready at once, and the batch is over. Nothing has been taken, so it can be asked again.
    is_ready_ = false;
    is_deferred_ = true;
    post();
  } else if (is_ready_) {
    end();
  }
}

void PolledWait::ask_while_stopping() noexcept {
  const StopResult answer = ask_stop();
  is_ready_ = answer == StopResult::too_late;
  if (answer == StopResult::pending) return;
  end();
  if (error_ || !is_ready_) drop_result();
}

void PolledWait::run() noexcept {
  // Only a nested event loop gets here from inside `ready`.
  if (is_asking_) {
    was_run_while_asking_ = true;
    return;
  }
  Work::unlink_if_linked();
  stand_down();
  has_been_asked_ = true;
  if (ask()) complete_now();
}

void PolledWait::hurry() noexcept {
  // The last branch to stop takes this object with it.
  Vector<Ref<TimedFiber>> stopping;
  for (TimedFiber* at = branches.newest(); at != nullptr; at = at->older())
    stopping.emplace_back(at);
  if (stopping.empty() && Work::is_linked()) return run();
  for (const Ref<TimedFiber>& branch : stopping) branch->hurry();
}

void PolledWait::interrupt() noexcept {
  // Its turn is coming. It was ready in time, so a timeout must not take its result from it.
  if (is_deferred_) return;
  if (is_asking_) {
    if (starting_branch != nullptr) starting_branch->ask_to_stop();
    // The cancellation may have come after this asking has passed the branches by.
    was_run_while_asking_ = true;
    return;
  }
  stand_down();
  if (ask()) complete();
}

void PolledWait::sever() noexcept {
  is_ready_ = ask_stop() == StopResult::too_late;
  end();
  drop_result();
}

void PolledWait::forgo() noexcept {
  // What is merely ready stays where it is.
  if (is_ready_) is_ready_ = ask_stop() == StopResult::too_late;
  drop_result();
  if (error_) fiber().cover(std::exchange(error_, nullptr));
}

void PolledWait::drop_result() noexcept {
  try {
    if (std::exchange(is_ready_, false)) take_and_drop();
  } catch (...) {
    report(std::current_exception());
  }
  dismiss();
}

void PolledWait::stand_down() noexcept {
  if (is_armed()) loop().disarm(*this);
  if (std::exchange(keeps_running_, false)) loop().end_expecting(Expecting::event);
}

void PolledWait::end() noexcept {
  stage_ = Stage::over;
  Work::unlink_if_linked();
  stand_down();
  if (remote_ == nullptr) return;
  std::exchange(remote_, nullptr)->detach();
  loop().end_expecting(Expecting::event);
}

void PolledWait::expire() noexcept {
  horizon_ = std::max(*horizon_, deadline());
  post();
}

RemoteWaker PolledWait::make_remote() {
  RemoteWaker handle;
  if (stage_ == Stage::over) return handle;
  if (remote_ == nullptr) {
    remote_ = new RemoteLink(*this);
    loop().begin_expecting(Expecting::event);
  }
  handle.link_ = Ref<SharedCounted>(*remote_);
  return handle;
}

}  // namespace detail

void RemoteWaker::wake() const noexcept {
  if (link_) static_cast<detail::PolledWait::RemoteLink&>(*link_).wake();
}

void Waker::wake() {
  detail::PolledWait& wait = detail::PolledWait::of(*this);
  wait.loop().require_own_thread();
  wait.post();
}

RemoteWaker Waker::remote() { return detail::PolledWait::of(*this).make_remote(); }

void Waker::keep_running() noexcept {
  detail::PolledWait& wait = detail::PolledWait::of(*this);
  if (wait.stage_ == detail::PolledWait::Stage::over || std::exchange(wait.keeps_running_, true))
    return;
  wait.loop().begin_expecting(detail::Expecting::event);
}

TimePoint Waker::now() const noexcept {
  return static_cast<const detail::PolledWait&>(*this).loop().now();
}

bool Waker::reached(TimePoint time) noexcept {
  detail::PolledWait& wait = detail::PolledWait::of(*this);
  if (!wait.horizon_) wait.horizon_ = now();
  if (time <= *wait.horizon_) return true;
  const bool is_earliest = !wait.is_armed() || time < wait.deadline();
  if (is_earliest && wait.stage_ != detail::PolledWait::Stage::over) wait.loop().arm_at(wait, time);
  return false;
}

Loop& Waker::loop() const {
  Loop* const host = static_cast<const detail::PolledWait&>(*this).loop().host();
  if (host == nullptr) throw StateError("the loop of this wait has been destroyed");
  return *host;
}

std::size_t Waker::pick(std::uint32_t count) noexcept {
  // The high bits of a linear congruential generator, with Knuth's MMIX constants.
  std::uint64_t& bits = detail::PolledWait::of(*this).loop().last_pick;
  bits = bits * 6364136223846793005U + 1442695040888963407U;
  return static_cast<std::size_t>(((bits >> 32U) * count) >> 32U);
}

void Waker::report(std::exception_ptr error) noexcept {
  if (!error) return;
  const detail::PolledWait& wait = detail::PolledWait::of(*this);
  if (wait.must_stop()) return wait.fiber().cover(std::move(error));
  detail::need<detail::ErrorRoute>(wait.fiber().job()).report_unawaited(error);
}

}  // namespace solo
