#include "solo/loop/detail/loop_core.hpp"

#include <cstdio>
#include <exception>
#include <utility>

#include "loop/conductor.hpp"
#include "platform/abi.hpp"
#include "platform/per_thread.hpp"
#include "solo/loop/loop.hpp"

namespace solo::detail {

SOLO_DEFINE_PER_THREAD(ThreadState, this_thread);

namespace {

/// Fewer than a batch has turns, so that the work that they start keeps up with them.
constexpr int messages_per_batch = Budget::default_steps / 4;

/// Marks the inbox of a loop that is gone.
struct ClosedMark final : Message {
  void deliver() noexcept override {}
  void discard() noexcept override {}
};
constinit ClosedMark closed_mark;

}  // namespace

void print_uncaught(const Failed& failure) noexcept {
  std::fprintf(stderr, "solo: uncaught error: %s\n", full_report(failure).c_str());
}

Ref<LoopCore> LoopCore::make(Loop* host) {
  auto core = make_ref<LoopCore>();
  core->host_ = host;
  core->closed_mark_ = &closed_mark;
  if (host == nullptr) {
    core->shut_down_ = core->signalled_ = true;
    core->inbox_ = &closed_mark;
    core->bind_to_thread(false);
  }
  return core;
}

TimePoint LoopCore::now() const noexcept { return host_ != nullptr ? host_->now() : Clock::now(); }

void LoopCore::arm_at(Timer& timer, TimePoint deadline) noexcept {
  timers_.remove(timer);
  timer.rank = deadline.time_since_epoch().count();
  timer.sequence = timers_armed_++;
  timers_.push(timer);
  signal();
}

void LoopCore::send(Message& message) noexcept {
  Message* newest = inbox_.load(std::memory_order_acquire);
  do {
    if (newest == closed_mark_) return message.discard();
    message.next_ = newest;
  } while (!inbox_.compare_exchange_weak(newest, &message, std::memory_order_acq_rel,
                                         std::memory_order_acquire));
  if (newest != nullptr) return;
  const std::lock_guard lock(host_mutex_);
  if (host_ != nullptr) host_->wake();
}

SOLO_NOINLINE void LoopCore::wake_host() noexcept {
  signalled_ = true;
  if (host_ != nullptr) host_->wake();
}

Backlog LoopCore::run_batch() noexcept {
  Backlog left;
  if (shut_down_) return left;
  ThreadState& thread = this_thread();
  LoopCore* const outer = std::exchange(thread.loop, this);
  // A strand's loop belongs to the thread that runs its batch, for that long.
  const ThreadState* const owner = owner_.load(std::memory_order_relaxed);
  owner_.store(&thread, std::memory_order_relaxed);
  signalled_ = true;
  ++batches_running_;

  bool goes_on = true;
  if (conductor != nullptr) {
    goes_on = conductor->run_batch();
  } else {
    budget_.renew();
    run_ready();
    if (has_messages()) run_messages();
    if (timers_.top() != nullptr) run_timers();
  }
  if (was_destroyed_in_batch_) {
    std::fputs("solo: a loop was destroyed by its own work; destroy it after it returns\n", stderr);
    std::terminate();
  }

  // For what starts within a call from the host.
  budget_.renew();
  --batches_running_;
  if (goes_on) list_backlog(left);
  signalled_ = left.ready;
  owner_.store(owner, std::memory_order_relaxed);
  thread.loop = outer;
  return left;
}

Backlog LoopCore::backlog() const noexcept {
  Backlog left;
  list_backlog(left);
  return left;
}

bool LoopCore::has_messages() const noexcept {
  const Message* const newest = inbox_.load(std::memory_order_acquire);
  return unread_ != nullptr || (newest != nullptr && newest != closed_mark_);
}

SOLO_INLINE void LoopCore::list_backlog(Backlog& left) const noexcept {
  // A sender wakes the host only for a message that finds the inbox empty.
  left.ready = !ready_.empty() || has_messages();
  if (timers_.top() != nullptr) left.deadline = static_cast<Timer*>(timers_.top())->deadline();
  left.expecting = expected_events_ + expected_threads_ != 0;
}

SOLO_INLINE void LoopCore::run_ready() noexcept {
  while (!ready_.empty() && budget_.take_step()) ready_.pop_front()->run();
}

SOLO_NOINLINE void LoopCore::run_timers() noexcept {
  const TimePoint time = now();
  const bool has_room_for_work = !budget_.is_spent();
  int steps = budget_.steps_taken();
  for (Budget expiries(Budget::default_steps, budget_.time());;) {
    auto* const timer = static_cast<Timer*>(timers_.top());
    if (timer == nullptr || timer->deadline() > time || !expiries.take_step()) return;
    timers_.remove(*timer);
    timer->expire();
    if (!has_room_for_work) continue;
    // What a timer sets off comes before the next timer, for a batch of its own at most.
    budget_.renew();
    run_ready();
    steps += budget_.steps_taken();
    if (steps >= Budget::default_steps) return;
  }
}

void LoopCore::take_inbox(Message* replacement) noexcept {
  Message* newest = inbox_.exchange(replacement, std::memory_order_acq_rel);
  while (newest != nullptr) {
    Message* message = std::exchange(newest, newest->next_);
    message->next_ = std::exchange(unread_, message);
  }
}

SOLO_NOINLINE void LoopCore::run_messages() noexcept {
  read_inbox();
  run_ready();
}

void LoopCore::read_inbox() noexcept {
  if (!has_messages()) return;
  if (unread_ == nullptr) take_inbox(nullptr);
  Budget deliveries(messages_per_batch, budget_.time());
  while (unread_ != nullptr && deliveries.take_step()) {
    std::exchange(unread_, unread_->next_)->deliver();
  }
}

void LoopCore::bind_to_thread(bool bound) noexcept {
  owner_.store(bound ? &this_thread() : nullptr, std::memory_order_relaxed);
}

bool LoopCore::host_runs_here() const noexcept {
  const std::lock_guard lock(host_mutex_);
  return host_ != nullptr ? host_->runs_here() : executor_ == &this_thread();
}

void LoopCore::require_same_copy() const {
  if (closed_mark_ == &closed_mark) return;
  throw StateError(
      "there are two copies of solo in this program, and one was given a loop, controller or job "
      "of the other: build solo with -DBUILD_SHARED_LIBS=ON, and link the program and all its "
      "plugins to that");
}

void LoopCore::require_host_thread() const {
  // No thread is the loop's own to another copy, since that has other thread-local variables.
  require_same_copy();
  const std::lock_guard lock(host_mutex_);
  if (executor_ == &this_thread()) return;
  if (host_ == nullptr ? owner_.load() == nullptr : host_->runs_here()) return;
  throw WrongThread(
      "solo was called from a thread or strand other than its loop's: "
      "take a remote() handle on the loop's thread and use that here");
}

SOLO_NOINLINE void LoopCore::flush() noexcept {
  if (std::exchange(flushing_, true)) return;
  const Ref<LoopCore> self(this);
  for (;;) {
    if (Resident* resident = residents_.pop_front()) {
      resident->evict();
    } else if (Work* work = ready_.pop_front()) {
      work->run();
    } else {
      break;
    }
  }
  flushing_ = false;
}

void LoopCore::shut_down() noexcept {
  // By a second call, other threads may be reading it.
  if (shut_down_) return;
  shut_down_ = true;
  if (extension) extension->on_shutdown_begin();
  if (batches_running_ != 0) {
    // Work that is on the stack cannot be ended. After `std::exit` it never goes on; if it does,
    // the end of its batch says what went wrong.
    was_destroyed_in_batch_ = true;
    retain();
    const std::lock_guard lock(host_mutex_);
    host_ = nullptr;
    return;
  }
  const bool was_bound = owner_.load() != nullptr;
  bind_to_thread(true);
  signalled_ = true;
  flush();
  {
    const std::lock_guard lock(host_mutex_);
    host_ = nullptr;
    executor_ = &this_thread();
  }
  const auto discard_unread = [this] {
    while (unread_ != nullptr) std::exchange(unread_, unread_->next_)->discard();
  };
  discard_unread();
  take_inbox(closed_mark_);
  discard_unread();
  flush();
  settings = {};
  if (extension) extension->on_shutdown_end();
  bind_to_thread(was_bound);
  end_winding_up();
}

void LoopCore::wind_up(Message& message) noexcept {
  const Ref<LoopCore> self(this);
  std::unique_lock lock(host_mutex_);
  if (executor_ != nullptr && executor_ != &this_thread()) {
    message.next_ = std::exchange(for_executor_, &message);
    return;
  }
  const bool is_nested = std::exchange(executor_, &this_thread()) != nullptr || host_ != nullptr;
  lock.unlock();
  message.deliver();
  if (!is_nested) end_winding_up();
}

void LoopCore::end_winding_up() noexcept {
  std::unique_lock lock(host_mutex_);
  while (for_executor_ != nullptr) {
    Message* const message = std::exchange(for_executor_, for_executor_->next_);
    lock.unlock();
    message->deliver();
    lock.lock();
  }
  executor_ = nullptr;
}

void LoopCore::report_uncaught(const Failed& failure) const noexcept {
  const auto handler = settings.uncaught;
  if (!handler) return print_uncaught(failure);
  try {
    handler(failure);
  } catch (...) {
    print_uncaught(failure);
    if (!is_same_error(std::current_exception(), failure.error()))
      print_uncaught(Failed(std::current_exception()));
  }
}

}  // namespace solo::detail
