#pragma once

#include <memory>
#include <string_view>

#include "solo/export.hpp"
#include "solo/loop/callback.hpp"
#include "solo/loop/detail/loop_core.hpp"
#include "solo/loop/errors.hpp"
#include "solo/loop/failed.hpp"
#include "solo/loop/time.hpp"

namespace solo {

class AnyJob;
class Observer;

namespace detail {

/// The engine behind a loop.
inline LoopCore& core_of(const Loop& loop) noexcept;

}  // namespace detail

/// What jobs run on. A loop, its jobs and its controllers belong to one thread or strand, and a
/// call from any other throws `WrongThread`.
///
/// Destroying a loop closes its controllers and ends every job as cancelled, children first.
/// Cleanup runs as far as its first suspension, and one cut short there is reported as an error.
/// So whatever jobs use must be declared before the loop. A loop must not be destroyed by one of
/// its own jobs.
///
/// A host derives from this class: it implements `wake`, calls `run_batch` when woken or when the
/// backlog's deadline comes, and calls `shut_down` first in its destructor.
class SOLO_API Loop : detail::Pinned {
 public:
  virtual ~Loop();

  /// The loop's clock.
  virtual TimePoint now() const noexcept { return Clock::now(); }

  /// Calls `action` on a later turn. What it throws goes to the uncaught handler. It is dropped
  /// if the loop is destroyed first.
  void post(Callback<void()> action);

  /// Whether nothing is left: no ready work, no timer and nothing expected from outside.
  bool is_idle() const;

  /// Sets the last stop of errors. The default writes `full_report` to standard error.
  void on_uncaught(Callback<void(const Failed&)> handler);
  /// Sets how long a batch may run before timers and the host have their turn: 4 ms by default.
  /// With `Duration::max()` only the count of 1,024 steps ends a batch, as on a `TestLoop`.
  void set_batch_time(Duration limit);

  // The job layer defines these four, and keeps what they set.

  /// Sets where controllers send errors that nobody answers for, in place of the uncaught handler.
  void on_unanswered(Callback<void(const AnyJob&, const Failed&)> handler);
  /// Names the errors with which operations report that they were stopped. In a cancelled job,
  /// those go no further than `on_error`.
  void set_is_cancellation_error(Callback<bool(const Failed&)> predicate);
  /// Sets the observer that hears every controller of this loop.
  void set_observer(std::shared_ptr<Observer> observer);
  /// Sets the sink of the debug trace. No line is built while there is none.
  void set_debug(Callback<void(std::string_view)> sink);

  /// Sets where `offload` sends its work, in place of the default pool. `pool` is called on the
  /// loop's thread, and must see to it that its argument is called or destroyed on another.
  void set_blocking_pool(Callback<void(Callback<void()>)> pool);

 protected:
  /// The loop starts out belonging to the calling thread.
  Loop();

  /// Has `run_batch` called soon, never inside this call. Called from any thread.
  virtual void wake() noexcept = 0;
  /// Whether the calling thread may use the loop, though the loop is not bound to it and it is not
  /// running a batch. Called from any thread, and must not call the loop.
  virtual bool runs_here() const noexcept { return false; }

  /// Gives the loop to the calling thread. Not inside a batch.
  void bind_to_this_thread() noexcept { core_->bind_to_thread(true); }
  /// Gives the loop to no one thread, so that `runs_here` decides. Not inside a batch.
  void unbind_from_thread() noexcept { core_->bind_to_thread(false); }
  /// Says whether another thread may be about to take the loop over. Meanwhile its present thread
  /// may block on a remote handle for a moment, before that is called a deadlock.
  void expect_handover(bool is_expected) noexcept { core_->is_changing_hands = is_expected; }

  /// Runs a bounded batch of ready work and due timers, and says what is left. Until the next
  /// `wake` that answer stays true. A host with nested event loops may call it from inside a batch.
  Backlog run_batch() noexcept { return core_->run_batch(); }
  /// Ends all work, as the class comment says. After it, no virtual function is called.
  void shut_down() noexcept { core_->shut_down(); }

 private:
  friend class detail::LoopCore;
  friend detail::LoopCore& detail::core_of(const Loop& loop) noexcept;

  detail::LoopSettings& settings();

  detail::Ref<detail::LoopCore> core_;
};

inline detail::LoopCore& detail::core_of(const Loop& loop) noexcept { return *loop.core_; }

}  // namespace solo
