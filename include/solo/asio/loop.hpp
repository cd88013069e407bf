#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "solo/asio/detail/strand.hpp"
#include "solo/asio/detail/tenant.hpp"
#include "solo/job/detail/access.hpp"
#include "solo/loop/loop.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR {

/// A loop on an Asio executor. It keeps the context's `run` going exactly while it has work, and
/// it and the context may be destroyed in either order. Destroy it on its strand, or while the
/// context is not running.
///
/// It belongs to `get_executor()`. On an `io_context` it also belongs to the thread that made it,
/// before the context runs and while that is stopped, and, if the executor given was no strand, to
/// the one thread that runs the context. Give it a strand if several threads do.
class AsioLoop final : public Loop, asio_detail::Tenant {
  using Executor = asio_detail::net::any_io_executor;

 public:
  explicit AsioLoop(asio_detail::net::io_context& context) : AsioLoop(context.get_executor()) {}
  template <std::convertible_to<Executor> E>
  explicit AsioLoop(const E& executor)
      : core_(std::make_shared<asio_detail::LoopStrand>(executor)), timer_(core_->executor) {
    move_in(asio_detail::net::query(core_->executor, asio_detail::net::execution::context));
    core().is_changing_hands = true;
    core().bind_to_thread(!core_->is_in_pool);
    wake();
  }
  ~AsioLoop() override { leave_context(); }

  /// The strand that the loop runs on. A state error once its context is gone.
  const Executor& get_executor() const {
    if (!core_) detail::throw_state_error("this AsioLoop's context has been destroyed");
    return core_->executor;
  }

  /// Hands the loop to the calling thread. No other may be running its context.
  void move_to_this_thread() noexcept {
    runner_.reset();
    maker_ = std::this_thread::get_id();
    core().is_changing_hands = true;
    core().bind_to_thread(true);
  }

 private:
  friend struct detail::Access;

  void wake() noexcept override {
    // Whoever finds the flag set must find the handler posted too, or `run` could return early.
    const std::lock_guard lock(posting_);
    if (is_posted_.exchange(true)) return;
    asio_detail::net::post(core_->executor, [this, strand = core_] {
      if (strand->is_loop_gone) return;
      is_posted_ = false;
      take_turn();
    });
  }

  bool runs_here() const noexcept override {
    if (core_->runs_here()) return true;
    return maker_ == std::this_thread::get_id() && core_->io != nullptr && core_->io->stopped();
  }

  void take_turn() noexcept {
    follow_runner();
    const Backlog backlog = run_batch();
    if (backlog.ready) wake();
    set_alarm(backlog.deadline);
    if (!backlog.expecting) {
      work_.reset();
    } else if (!work_) {
      work_ = asio_detail::net::prefer(core_->executor,
                                       asio_detail::net::execution::outstanding_work_t::tracked);
    }
  }

  /// A context that only one thread has ever run serves as a strand itself.
  void follow_runner() noexcept {
    const std::thread::id current = std::this_thread::get_id();
    if (runner_ == current) return;
    const bool is_only_runner = core_->is_own && !core_->is_in_pool && !runner_;
    runner_ = is_only_runner ? current : std::thread::id();
    core().bind_to_thread(is_only_runner);
    core().is_changing_hands = false;
  }

  /// An alarm that is early stays, since moving it costs system calls.
  void set_alarm(std::optional<TimePoint> deadline) {
    if (deadline ? alarm_ && *alarm_ <= *deadline : !alarm_) return;
    alarm_ = deadline;
    if (!deadline) return static_cast<void>(timer_->cancel());
    timer_->expires_at(*deadline);
    timer_->async_wait([this, strand = core_](const asio_detail::ErrorCode& error) {
      if (error || strand->is_loop_gone) return;
      alarm_.reset();
      timer_->cancel();
      take_turn();
    });
  }

  void leave_context() noexcept override {
    if (!move_out()) return;
    core_->is_loop_gone = true;
    shut_down();
    timer_.reset();
    work_.reset();
    core_.reset();
  }

  std::shared_ptr<asio_detail::LoopStrand> core_;
  std::optional<asio_detail::net::steady_timer> timer_;
  std::optional<TimePoint> alarm_;
  std::optional<Executor> work_;
  /// None before the first turn, and no thread's id if the loop belongs to its strand alone.
  std::optional<std::thread::id> runner_;
  std::atomic<std::thread::id> maker_ = std::this_thread::get_id();
  std::mutex posting_;
  std::atomic<bool> is_posted_ = false;
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR
