#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <source_location>

#include "solo/controller/rules.hpp"
#include "solo/job/options.hpp"

namespace solo {

class AnyController;

/// What a new root job does about those of its lane that have an equal key.
enum class Policy : std::uint8_t {
  /// Nothing.
  sequential,
  /// If one is queued or running, the call returns that one and discards the newcomer. A queued one
  /// is promoted to the newcomer's priority.
  droppable,
  /// Queued ones are removed, unless they are not cancellable. The running one goes on.
  replace,
  /// As `replace`, and the running one is asked to cancel. The newcomer waits for its end.
  restart,
};

/// Says whether a failure is of some kind, as for `is_expected_error`.
using ErrorPredicate = Callback<bool(const Failed&)>;

/// For a controller's `job`, in this order. `W` is the working type of the body.
template <class S, class W = S>
struct SoloJobOptions {
  /// Names the job in diagnostics, and for the policy that it may be enqueued with.
  Key key{};
  /// A label that is printed after the key.
  Describe describe{};
  /// If false, the job refuses every cancellation but that of its rules and, while it is queued,
  /// that of `close` or a forced removal.
  bool cancellable = true;
  /// Counts from the start of the body and covers the children. It must be positive, and the job
  /// cancellable.
  Timeout timeout{};
  /// A limit that also counts the wait in the queue. A job whose deadline has come never starts.
  Deadline deadline{};
  /// Asked once, when the job's turn comes. A refusal cancels the job.
  Rule<S, W> can_start{};
  /// Asked at the start, at each checkpoint and after each write by another. It must not write.
  Rule<S, W> keep_while{};
  /// `if_failed` and `if_cancelled` give the state to leave behind, after cleanup. Neither runs if
  /// the job never started, or once its rules have rejected a state.
  StateHandler<S, Failed> if_failed{};
  StateHandler<S, Cancelled> if_cancelled{};
  /// The errors, of the job and its descendants, for which nobody need answer.
  ErrorPredicate is_expected_error{};
};

/// For `enqueue_job`.
struct Placement {
  /// Any but `sequential` is an argument error for a job that has no key.
  Policy policy = Policy::sequential;
  /// Joins ahead of the queued jobs of its priority.
  bool first = false;
  /// Higher starts first. It interrupts no running job, but a full queue ends a lower one for it.
  int priority = 0;
};

/// For `enqueue`, in this order: the members of `SoloJobOptions` and of `Placement`. `W` is the
/// working type of the body.
template <class S, class W = S>
struct EnqueueOptions {
  /// Names the job, for `policy` and in diagnostics. In a pool, the jobs of one key run in turn.
  Key key{};
  /// Any but `sequential` is an argument error without a key.
  Policy policy = Policy::sequential;
  /// Joins ahead of the queued jobs of its priority.
  bool first = false;
  /// Higher starts first. It interrupts no running job, but a full queue ends a lower one for it.
  int priority = 0;
  /// A label that is printed after the key.
  Describe describe{};
  /// If false, the job refuses every cancellation but that of its rules and, while it is queued,
  /// that of `close` or a forced removal.
  bool cancellable = true;
  /// Counts from the start of the body and covers the children. It must be positive, and the job
  /// cancellable.
  Timeout timeout{};
  /// A limit that also counts the wait in the queue. A job whose deadline has come never starts.
  Deadline deadline{};
  /// Asked once, when the job's turn comes. A refusal cancels the job.
  Rule<S, W> can_start{};
  /// Asked at the start, at each checkpoint and after each write by another. It must not write.
  Rule<S, W> keep_while{};
  /// `if_failed` and `if_cancelled` give the state to leave behind, after cleanup. Neither runs if
  /// the job never started, or once its rules have rejected a state.
  StateHandler<S, Failed> if_failed{};
  StateHandler<S, Cancelled> if_cancelled{};
  /// The errors, of the job and its descendants, for which nobody need answer.
  ErrorPredicate is_expected_error{};
};

/// For a lane, a pool or the controller's own queue.
struct LaneOptions {
  /// The most jobs that may be queued, at least 1. A further one ends at once as
  /// `Cancelled(full)`, unless its policy finds it a match, or its policy or priority makes room.
  std::optional<std::size_t> capacity{};
};

/// For `cancel_all` and the queue's removals.
struct Removal {
  /// Also removes queued jobs that are not cancellable.
  bool force = false;
  /// What the jobs' outcomes give. The default is `manual`.
  AnyReason reason{};
};

/// What `close` does with the jobs that the controller has accepted.
enum class CloseMode : std::uint8_t {
  /// Ends the queued jobs, and asks the running ones to cancel.
  cancel,
  /// Lets all accepted jobs run.
  drain,
  /// As `drain`, and accumulators' groups wait for their timing no longer.
  flush,
};

/// The second argument of `close`: how long a drain may take, in any unit, or no limit.
class CloseLimit {
  using Where = std::source_location;

 public:
  /// No limit, or a span from the call of `close`. The cancellations name the caller's line.
  CloseLimit(Where where = Where::current()) noexcept : where_(where) {}
  template <std::convertible_to<Timeout> Span>
  CloseLimit(const Span& limit, Where where = Where::current()) noexcept
      : limit_(limit), where_(where) {}

 private:
  friend class AnyController;

  Timeout limit_;
  Where where_;
};

}  // namespace solo
