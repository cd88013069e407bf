#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "solo/controller/activity.hpp"
#include "solo/controller/options.hpp"
#include "solo/controller/pending.hpp"
#include "solo/controller/subscription.hpp"
#include "solo/controller/transition.hpp"
#include "solo/controller/weak_controller.hpp"
#include "solo/export.hpp"
#include "solo/job/observer.hpp"

namespace solo {

namespace detail {
class ControllerCore;

/// The hooks that a controller's class may have overridden. The others need not be called.
struct Overrides {
  bool job_hooks : 1;
  bool on_change : 1;
  bool publish : 1;
};
}  // namespace detail

/// The first argument of every controller's constructor. Only `solo::make` has one to give.
class Init {
 public:
  template <class... Nothing>
  Init() {
    static_assert(
        detail::never<Nothing...>,
        "a controller is made by solo::make<C>(loop, arguments...), which gives the Init");
  }
  /// It does not compile, and says to use `solo::make`.
  template <std::derived_from<Loop> L>
  Init(L& /*loop*/) {
    static_assert(
        detail::never<L>,
        "a controller is made by solo::make<C>(loop, arguments...), which gives the Init");
  }

 private:
  friend struct detail::Access;
  explicit Init(detail::Ref<detail::Scope> core) noexcept : core_(std::move(core)) {}

  detail::Ref<detail::Scope> core_;
};

/// A controller without the type of its state. It belongs to its loop's thread.
///
/// Its hooks hear children too. What one throws goes to the uncaught handler.
class SOLO_API AnyController : detail::Pinned {
  using Where = std::source_location;

 public:
  /// Refuses new jobs from now on, and completes, never within the call, when the last job has
  /// ended and `on_close` has run. Every call gives the same completion. `cancel` may follow
  /// `drain`, and cuts it short. So does the earliest `limit` that any call gives, when it runs
  /// out.
  Completion close(CloseMode mode = CloseMode::cancel, CloseLimit limit = Where::current());
  /// Clears the queues, then asks the running roots to cancel, and completes when those have ended.
  /// The controller stays open.
  Completion cancel_all(Where where = Where::current()) { return cancel_all({}, where); }
  Completion cancel_all(Removal how, Where where = detail::OptionsSite::current());
  /// Has the groups that its accumulators hold now wait for their timing no longer.
  void flush_accumulators();

  /// True from the call of `close`.
  bool is_closed() const;
  /// True after `close` with `drain` or `flush`, until the accepted jobs are over or are cancelled.
  bool is_draining() const;
  /// Closing is over: the listeners are gone and the state is final.
  bool is_finished() const;

  /// What the controller is busy with, and so what a `close` has to wait for.
  Pending pending() const;
  /// How many root jobs all its lanes have.
  Activity activity() const;
  /// A running root with this key, or else the first queued one, or else an empty handle.
  AnyJob find_job(const Key& key) const;
  /// Calls `listener` when a root job with this key, or with no key any root job, has been queued,
  /// has started or has finished. It is otherwise as a listener of the state.
  Subscription subscribe_to_jobs(Key key, Callback<void(const AnyJob&)> listener) const;
  /// The `lanes` and the `pools` that it has declared, in that order. Its own queue is neither.
  std::vector<LaneId> lanes() const;
  std::vector<LaneId> pools() const;

  /// The name of its class, for diagnostics.
  std::string controller_name() const;
  /// The loop that it was made on. A state error once that is gone.
  Loop& loop() const;
  /// A handle that may outlive it.
  WeakController weak() const;

  /// How many writes there have been.
  std::uint64_t revision() const;
  /// Calls `action` once the outermost write in progress on this thread, to any controller, has
  /// told its listeners; with none, now. If a listener spins the loop first, it is called there.
  /// What it throws goes to `on_listener_error`.
  void after_writes(Callback<void()> action) const;

 protected:
  AnyController(const Init& init, detail::Ref<detail::StateCell> initial,
                const LaneOptions& options);
  virtual ~AnyController();

  /// Called just before a job's body.
  virtual void on_start(const AnyJob& /*job*/) {}
  /// Called after every job, started or not, and after its state handler.
  virtual void on_finish(const AnyJob& /*job*/) {}
  /// Hears each error of a job. It only informs: the error goes on as `answer` says.
  virtual void on_error(const AnyJob& /*job*/, const Failed& /*failure*/, Answer /*answer*/) {}
  /// Hears what a job passes to `ctx.log`, within that call.
  virtual void on_log(const AnyJob& /*job*/, const LogMessage& /*message*/) {}
  /// Called once, after the last job of a closing controller. The state can still be written.
  virtual void on_close() {}
  /// Answers for an error that nobody else does. The default passes it to the loop's
  /// `on_unanswered` handler, or else to its uncaught handler.
  virtual void on_unanswered(const AnyJob& job, const Failed& failure);
  /// Takes what a listener throws. The default passes it to the uncaught handler.
  virtual void on_listener_error(const Failed& failure);

  /// Whether a `subscribe` is in force. A reader of `states()` does not count.
  bool has_listeners() const;

 private:
  template <class S>
  friend class Controller;
  friend class detail::ControllerCore;
  friend struct detail::Access;

  virtual void tell_change(const AnyTransition& change) = 0;
  virtual void publish_change(const AnyTransition& change) = 0;

  detail::ControllerCore& core() const;
  void announce() const;
  const detail::StateCell& state_cell() const;
  const detail::StateCell& published_cell() const;
  Subscription add_listener(detail::Ref<detail::StateListener> listener) const;
  void call_listeners() const noexcept;
  /// With a concurrency it is a pool.
  detail::Ref<detail::Scope> declare_lane(std::string name, std::optional<std::size_t> concurrency,
                                          const LaneOptions& options) const;

  detail::Ref<detail::Scope> core_;
};

}  // namespace solo
