// What a program writes down about the things that it makes, for the ledger to judge.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <variant>
#include <vector>

#include "solo/solo.hpp"

namespace model {

/// Adds one to a count for as long as it, or a copy, lives.
class Counter {
 public:
  explicit Counter(int& count) : count_(&count) { ++count; }
  Counter(const Counter& other) : Counter(*other.count_) {}
  Counter& operator=(const Counter&) = delete;
  ~Counter() { --*count_; }

 private:
  int* count_;
};

/// Stands for what a value, a capture or a frame owns. The program sees its last copy go.
using Witness = std::shared_ptr<void>;

/// What every job and action gives. Its serial is zero once it has been moved from.
struct Value {
  Value(Witness witness, int number) : alive(std::move(witness)), serial(number) {}
  Value(Value&& other) noexcept
      : alive(std::move(other.alive)), serial(std::exchange(other.serial, 0)) {}

  Witness alive;
  int serial;
};

/// Tells one write from all others, and names the job that made it, or none.
struct Stamp {
  int serial = 0;
  int writer = 0;
};
struct Ready : Stamp {};
struct Offline : Stamp {};
using State = std::variant<Ready, Offline>;

inline const Stamp& stamp_of(const State& state) {
  if (const Ready* ready = std::get_if<Ready>(&state)) return *ready;
  return std::get<Offline>(state);
}

/// The one rule that programs use: it rejects every fifth state.
inline bool is_taboo(const State& state, std::optional<int> taboo) {
  return stamp_of(state).serial % 5 == taboo;
}

class Subject;
struct JobRecord;
struct RemoteRecord;
struct ErrorRecord;

struct ControllerRecord {
  solo::Owned<Subject> owned;
  /// Null once it has been deleted, which may be long after `owned` was dropped.
  Subject* subject = nullptr;
  bool has_hooks = false;
  std::optional<solo::Completion> closing;
  std::vector<solo::Subscription> subscriptions;
  /// The last state that the first listener heard.
  int heard = 0;
  int closes = 0;

  solo::Remote<Subject> remote;
  std::size_t call_limit = 0;
  /// The calls on their way, oldest first.
  std::deque<const RemoteRecord*> calls;
};

struct LaneRecord {
  ControllerRecord& controller;
  /// Empty for the controller's own queue.
  std::optional<solo::Lane<State>> handle{};
  std::size_t places = 1;
  bool is_pool = false;
  std::optional<std::size_t> capacity{};
  /// The ranks given to the latest jobs at either end.
  int head = 0;
  int tail = 0;
};

struct AccumulatorRecord {
  LaneRecord& lane;
  solo::Accumulator<int, Value> handle{};
  int key = 0;
  solo::AccumulationPolicy policy{};
  solo::Timing timing{};
  std::optional<std::size_t> capacity{};
  std::optional<solo::TimePoint> last_start{};
};

struct JobRecord {
  // The handle is empty until the job is made, and once the program has forgotten it. All of these
  // are then false.
  bool is_queued() const { return handle && handle.is_queued(); }
  bool is_running() const { return handle && handle.is_running(); }
  bool is_finished() const { return handle && handle.is_finished(); }
  bool is_cancelled() const { return handle && handle.is_cancelled(); }
  bool is_done() const { return is_finished() && handle.outcome()->is_done(); }
  bool is_waiting() const { return is_launched && handle && !is_running() && !is_finished(); }

  /// A branch ignores requests once its group has committed.
  bool may_be_committed() const { return is_branch && bodies_running == 0; }
  bool descends_from(const JobRecord& other) const {
    return this == &other || (parent != nullptr && parent->descends_from(other));
  }
  bool has_rules_above() const {
    return needs_ready || taboo || (parent != nullptr && parent->has_rules_above());
  }

  int id = 0;
  solo::AnyJob handle;
  /// The same job, unless it is an `each`.
  solo::Job<Value> typed;

  // Its place.
  JobRecord* parent = nullptr;
  JobRecord* source = nullptr;
  /// The lane of its root.
  LaneRecord* lane = nullptr;
  /// The controller that it keeps alive, as a link of a chain from one of its jobs.
  const ControllerRecord* pinned = nullptr;
  int rank = 0;
  /// It is a root that has been handed to the library, and so must end.
  bool is_launched = false;
  /// It was put first from inside a callback, perhaps after the next job had been picked.
  bool may_have_missed_its_turn = false;
  bool is_branch = false;
  bool is_shared_handle = false;
  bool has_continuation = false;
  bool has_handles = false;
  bool is_shared_only = false;

  // Its options.
  int key = 0;
  bool cancellable = true;
  std::optional<solo::Duration> timeout;
  bool needs_ready = false;
  std::optional<int> taboo;
  bool has_unsound_rule = false;
  bool has_handlers = false;
  bool has_hooks = false;
  /// Its first step is to run a line of this many descendants.
  int descent = 0;

  // As a group of an accumulator.
  AccumulatorRecord* accumulator = nullptr;
  std::vector<int> events;
  solo::TimePoint first_event;
  solo::TimePoint last_event;

  // Who reads its outcome.
  bool is_value_taken = false;
  /// Futures that were awaited only after other steps: its own, and those of its groups.
  int late_awaits = 0;
  bool is_observed = false;
  bool was_awaited = false;
  const RemoteRecord* remote = nullptr;
  bool is_ignored = false;
  /// One of those two was so before its end.
  bool needs_no_answer = false;

  // What it has done.
  std::optional<solo::TimePoint> started_at;
  int bodies_running = 0;
  bool has_locals = false;
  /// An abandoned action, its own or a descendant's, may be keeping its frames.
  bool has_abandoned = false;
  int sections = 0;
  bool holds_request = false;
  /// The waits in progress that a cancellation does not shorten.
  int patience = 0;
  int cleanups_running = 0;
  bool has_begun_cleanup = false;
  int handler_calls = 0;
  bool expects_finish_hook = false;
  int finish_hooks = 0;
  /// The serial of what its body returned.
  int result = 0;
  /// What its body let out.
  const ErrorRecord* error = nullptr;
};

/// A `RemoteJob`, from a call or from a job.
struct RemoteRecord {
  int id = 0;
  solo::RemoteJob<Value> handle;
  /// Null unless it is a call.
  const ControllerRecord* controller = nullptr;
  /// Null until a call has arrived.
  JobRecord* job = nullptr;
  int waiters = 0;
  bool may_be_refused = false;
  bool was_asked_to_cancel = false;
  bool is_read = false;
};

/// A wait in progress, and how to tell that it should be over.
struct WaitRecord {
  const solo::JobContext& ctx;
  const JobRecord& job;
  bool is_timed;
  const char* property;
  solo::Callback<bool()> is_overdue;
};

enum class Kind { dispose, discard, on_cancel, when_cancelled, when_finished };

/// A cleanup, an `on_cancel` callback or a listener of a job.
struct CallbackRecord {
  JobRecord& job;
  Kind kind;
  solo::Remover remover{};
  bool is_registered = false;
  bool is_removed = false;
  /// It was removed when it may already have been picked to run.
  bool is_removed_late = false;
  int calls = 0;
};

/// A wait with a release.
struct LeaseRecord {
  JobRecord& job;
  bool is_discard;
  /// The value is this job's result, or else the action's with this serial.
  JobRecord* child = nullptr;
  int serial = 0;
  /// What the wait yielded.
  Value* value = nullptr;
  bool is_abandonable = false;
  bool is_beside = false;
  /// It was released, undelivered, after its job had ended other than by cancellation.
  bool is_posthumous = false;
  bool is_disowned = false;
  bool is_returned = false;
  int releases = 0;
};

struct ErrorRecord {
  enum class Origin {
    /// It may become the failure of `job`, and of those that await it.
    body,
    /// The same, but any descendant may have been asking the rule.
    rule,
    /// No outcome can carry it.
    stray,
  };

  int id;
  Origin origin;
  JobRecord* job;
  int answers = 0;
  /// How often the bodies that it failed through have caught it.
  int catches = 0;
  /// Somebody has found it in an outcome, or a predicate has matched it.
  bool is_excused = false;
};

/// The error that programs throw.
struct Fault : std::runtime_error {
  explicit Fault(ErrorRecord& error) : std::runtime_error("fault"), record(&error) {}
  ErrorRecord* record;
};

}  // namespace model
