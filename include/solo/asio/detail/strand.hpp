#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include "solo/asio/detail/gate.hpp"
#include "solo/asio/detail/home.hpp"
#include "solo/asio/detail/tenant.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

/// What a strand needs of its loop.
class Pump {
 public:
  virtual void take_turn() noexcept = 0;
  virtual void post_turn() noexcept = 0;

 protected:
  ~Pump() = default;
};

/// Whose handler a strand is given.
enum class Client : bool {
  program,
  /// An operation that a job waits for. It borrows the job's frames, so once the loop is gone it
  /// is destroyed in place of being run, as in a dying `io_context`.
  job,
};

/// Runs a loop's handlers one at a time, and decides which other calls may use that loop. The
/// handlers share it, and may outlive the loop.
class LoopStrand final : public detail::SharedCounted, public Gate, Tenant {
 public:
  LoopStrand(Home home, Pump& loop)
      : Gate(home.has_strand()),
        home_(std::move(home)),
        context_(net::query(home_.executor, net::execution::context)),
        loop_(&loop),
        is_shared_(home_.is_in_pool) {
    move_in(context_);
  }
  ~LoopStrand() override { move_out(); }

  const Home& home() const noexcept { return home_; }
  net::execution_context& context() const noexcept { return context_; }
  bool is_closed() const noexcept { return is_closed_; }

  /// Runs the handler within this call if it can.
  template <class F>
  void dispatch(F&& handler, Client client) {
    if (is_inside()) return run_unless_dropped(std::forward<F>(handler), client);
    if (home_.runs_here() && try_enter()) return run_and_leave(std::forward<F>(handler), client);
    send(as_step(std::forward<F>(handler), client), client, true);
  }

  template <class F>
  void post(F handler, Client client) {
    send(as_step(std::move(handler), client), client, false);
  }

  /// For a handler of the loop's own that the home executor has just called.
  template <class F>
  void arrive(F handler) {
    if (try_enter()) return run_and_leave(std::move(handler), Client::job);
    run_queue(as_step(std::move(handler), Client::job), false);
  }

  /// Takes the loop's request for a turn, if a job's handler is running that will see to it.
  bool defers_turn() noexcept { return is_inside() && defers_turns_ && (is_turn_due_ = true); }

  /// Whether the calling thread may use the loop now. If so, no other may for as long as it could
  /// be in its present call.
  bool admits_this_thread() noexcept {
    if (is_inside()) return true;
    if (home_.runs_here()) {
      note_runner();
      return (home_.has_strand() || !is_shared_ || is_lessee()) && lease_for_handler();
    }
    const ThreadId current = this_thread_id();
    const bool is_only_runner = runner_ == current && !is_shared_;
    const bool has_run = is_shared_ || runner_ != nullptr;
    return (is_only_runner || (maker_ == current && (!has_run || home_.is_stopped()))) &&
           lease_while_idle();
  }

  /// Starts afresh, as if the calling thread had just made the loop.
  void move_to_this_thread() noexcept {
    maker_ = this_thread_id();
    runner_ = nullptr;
    is_shared_ = false;
    revoke_lease();
  }

  /// While there are more of the first than of the second, the context's `run` does not return.
  void add_work() noexcept {
    const std::lock_guard lock(work_mutex_);
    if (works_++ != 0 || is_closed_) return;
    work_ = net::prefer(home_.executor, net::execution::outstanding_work_t::tracked);
  }
  void remove_work() noexcept {
    const std::lock_guard lock(work_mutex_);
    if (--works_ == 0) work_ = {};
  }

  /// Calls `shut_down` with no handler running on another thread, and runs no job's handler after
  /// it. Those that it dispatches still run, since Asio passes cancellations on in that way.
  template <class F>
  void end_loop(F shut_down) noexcept {
    const bool was_inside = is_inside();
    if (!was_inside) force_entry();
    loop_ = nullptr;
    shut_down();
    drops_jobs_ = true;
    spare = nullptr;
    if (!was_inside) leave();
  }

  /// The context is being destroyed: runs no handler from now on.
  void leave_context() noexcept override {
    if (!move_out()) return;
    const auto self = share();
    is_closed_ = drops_jobs_ = true;
    while (dequeue()) continue;
    work_ = {};
    home_.let_go();
  }

  bool takes_spare() const noexcept { return is_inside() && loop_ != nullptr && !spare; }
  /// An operation that has ended, for the next one. It belongs to whoever may use the loop.
  detail::Ref<detail::SharedCounted> spare;

 private:
  /// Leaves the gate, also if a handler throws.
  struct Exit : detail::Pinned {
    explicit Exit(LoopStrand& entered) noexcept : strand(entered) { strand.note_runner(); }
    ~Exit() {
      if (strand.stop_deferring_turns()) strand.loop_->post_turn();
      strand.leave();
    }
    LoopStrand& strand;
  };

  detail::Ref<LoopStrand> share() noexcept { return detail::Ref<LoopStrand>(*this); }

  template <class F>
  void run_unless_dropped(F&& handler, Client client) {
    std::decay_t<F> consumed(std::forward<F>(handler));
    if (client == Client::program || !drops_jobs_) consumed();
  }

  /// The jobs that the handler has made ready go on at once, with no second trip through Asio.
  template <class F>
  void run_and_leave(F&& handler, Client client) {
    const Exit exit(*this);
    defers_turns_ = client == Client::job;
    run_unless_dropped(std::forward<F>(handler), client);
    if (stop_deferring_turns()) loop_->take_turn();
  }

  /// Returns whether a turn is owed.
  bool stop_deferring_turns() noexcept {
    defers_turns_ = false;
    return std::exchange(is_turn_due_, false) && loop_ != nullptr;
  }

  template <class F>
  std::unique_ptr<Step> as_step(F handler, Client client) {
    return make_step([this, client, handler = std::move(handler)]() mutable {
      run_unless_dropped(std::move(handler), client);
    });
  }

  void send(std::unique_ptr<Step> step, Client client, bool may_nest) {
    if (is_closed_) return;
    if (!home_.has_strand()) {
      if (may_nest && home_.runs_here()) return run_queue(std::move(step), true);
      return enqueue(std::move(step));
    }
    auto on_strand = [self = share(), step = std::move(step), client, may_nest]() mutable {
      if (!self->try_enter()) return self->run_queue(std::move(step), may_nest);
      self->run_and_leave([step = std::move(step)] { step->run(); }, client);
    };
    if (may_nest) return net::dispatch(home_.executor, std::move(on_strand));
    net::post(home_.executor, std::move(on_strand));
  }

  /// What joins the queue meanwhile waits for the next drain, so that other handlers get a turn.
  void run_queue(std::unique_ptr<Step> newcomer, bool may_be_in_call) {
    note_runner();
    std::size_t length = enter_for_queue(std::move(newcomer), may_be_in_call);
    if (length == 0) return;
    const Exit exit(*this);
    for (; length != 0; --length) dequeue()->run();
  }

  void note_runner() noexcept {
    const ThreadId current = this_thread_id();
    if (runner_.load(std::memory_order_relaxed) == current || is_shared_) return;
    ThreadId nobody = nullptr;
    if (!home_.belongs_to_runner || !runner_.compare_exchange_strong(nobody, current))
      is_shared_ = true;
  }

  bool is_stopped() const noexcept override { return home_.is_stopped(); }
  void post_drain() override {
    if (is_closed_) return;
    net::post(home_.executor, [self = share()] { self->run_queue(nullptr, false); });
  }
  void defer_end_of_lease(std::uint64_t serial) override {
    net::defer(home_.executor, [self = share(), serial] {
      self->note_runner();
      self->end_lease(serial);
    });
  }

  Home home_;
  net::execution_context& context_;
  bool is_closed_ = false;

  // These belong to whoever is inside the gate.
  Pump* loop_;
  bool drops_jobs_ = false;
  bool defers_turns_ = false;
  bool is_turn_due_ = false;

  std::atomic<ThreadId> maker_ = this_thread_id();
  /// The first thread that was seen to run a context with no strand.
  std::atomic<ThreadId> runner_ = nullptr;
  /// The context has run, and no one thread can be said to be its runner.
  std::atomic<bool> is_shared_;

  std::mutex work_mutex_;
  std::size_t works_ = 0;
  net::any_io_executor work_;
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail
