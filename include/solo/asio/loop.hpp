#pragma once

#include <atomic>
#include <concepts>
#include <mutex>
#include <optional>
#include <typeinfo>

#include "solo/asio/detail/executors.hpp"
#include "solo/asio/detail/tenant.hpp"
#include "solo/loop/detail/rtti.hpp"
#include "solo/loop/loop.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR {

class AsioLoop;

namespace asio_detail {

/// A state error unless it is an `AsioLoop`.
inline const detail::Ref<LoopStrand>& strand_of(const Loop* loop);

}  // namespace asio_detail

/// A loop on an Asio executor. It keeps the context's `run` going exactly while it has work, and
/// it and the context may be destroyed in either order. Its destructor waits for a batch that
/// another thread is running.
///
/// It belongs to `get_executor()`. On an `io_context` it also belongs to the thread that made it,
/// before the context runs and once that has stopped, and, if the executor given was no strand, to
/// the one thread that runs the context. Any other call throws `WrongThread`.
class AsioLoop final : public Loop, asio_detail::Pump, asio_detail::Tenant {
 public:
  /// Asio's `any_io_executor`.
  using executor_type = ::SOLO_ASIO_NAMESPACE::any_io_executor;

  /// Runs on the context's own executor.
  explicit AsioLoop(::SOLO_ASIO_NAMESPACE::io_context& context)
      : AsioLoop(context.get_executor()) {}
  /// Runs on a strand, or on any other executor.
  template <std::convertible_to<executor_type> E>
  explicit AsioLoop(const E& executor) : AsioLoop(asio_detail::Home(executor)) {}
  ~AsioLoop() override { end(); }

  /// The strand that the loop runs on. A state error once its context is gone.
  const executor_type& get_executor() const {
    if (!executor_) throw StateError("this AsioLoop's context has been destroyed");
    return executor_;
  }

  /// Hands the loop to the calling thread. No other may be running its context.
  void move_to_this_thread() noexcept {
    strand_->move_to_this_thread();
    expect_handover(is_handover_expected_ = true);
  }

 private:
  friend const detail::Ref<asio_detail::LoopStrand>& asio_detail::strand_of(const Loop* loop);

  explicit AsioLoop(const asio_detail::Home& home)
      : timer_(home.executor),
        strand_(detail::make_ref<asio_detail::LoopStrand>(home, static_cast<Pump&>(*this))),
        executor_(home.has_strand()
                      ? home.executor
                      : asio_detail::StrandExecutor(strand_, asio_detail::Client::program)) {
    move_in(strand_->context());
    unbind_from_thread();
    expect_handover(is_handover_expected_);
    post_turn();
  }

  void wake() noexcept override {
    if (!strand_->defers_turn()) post_turn();
  }
  bool runs_here() const noexcept override { return strand_->admits_this_thread(); }

  SOLO_NOINLINE void post_turn() noexcept override {
    // Whoever finds the flag set must find the handler posted too, or `run` could return early.
    const std::lock_guard lock(posting_);
    if (!executor_ || is_posted_.exchange(true)) return;
    asio_detail::net::post(strand_->home().executor, [this, strand = strand_] {
      strand->arrive([this] {
        is_posted_ = false;
        take_turn();
      });
    });
  }

  void take_turn() noexcept override {
    if (is_handover_expected_) expect_handover(is_handover_expected_ = false);
    const Backlog backlog = run_batch();
    if (backlog.ready) post_turn();
    if (backlog.deadline || alarm_) set_alarm(backlog.deadline);
    if (backlog.expecting == static_cast<bool>(work_)) return;
    work_ = asio_detail::StrandWork(backlog.expecting ? strand_ : nullptr);
  }

  /// An alarm that is early stays, since moving it costs system calls.
  SOLO_NOINLINE void set_alarm(const std::optional<TimePoint>& deadline) {
    if (deadline && alarm_ && *alarm_ <= *deadline) return;
    alarm_ = deadline;
    if (!deadline) return static_cast<void>(timer_->cancel());
    timer_->expires_at(*deadline);
    timer_->async_wait([this, strand = strand_](const asio_detail::ErrorCode& error) {
      if (error) return;
      strand->arrive([this] {
        alarm_.reset();
        timer_->cancel();
        take_turn();
      });
    });
  }

  void leave_context() noexcept override {
    {
      const std::lock_guard lock(posting_);
      executor_ = {};
    }
    strand_->leave_context();
    end();
  }

  void end() noexcept {
    if (!move_out()) return;
    strand_->end_loop([this] {
      shut_down();
      timer_.reset();
      work_ = {};
    });
  }

  /// It comes first, so that a dying context ends the loop before the timer's service.
  std::optional<asio_detail::net::steady_timer> timer_;
  const detail::Ref<asio_detail::LoopStrand> strand_;
  executor_type executor_;
  std::optional<TimePoint> alarm_;
  asio_detail::StrandWork work_;
  /// Until its first turn, the loop cannot know which thread will run it.
  bool is_handover_expected_ = true;
  std::mutex posting_;
  std::atomic<bool> is_posted_ = false;
};

inline const detail::Ref<asio_detail::LoopStrand>& asio_detail::strand_of(const Loop* loop) {
  if (loop == nullptr || !detail::same_type(typeid(*loop), typeid(AsioLoop))) {
    detail::throw_state_error("an Asio operation can be awaited only by a job on a solo::AsioLoop");
  }
  return static_cast<const AsioLoop*>(loop)->strand_;
}

}  // namespace solo::inline SOLO_ASIO_FLAVOUR
