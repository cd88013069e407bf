#pragma once

#include <cassert>
#include <cstdint>
#include <exception>
#include <memory>
#include <source_location>
#include <string>
#include <typeinfo>

#include "solo/export.hpp"
#include "solo/job/detail/borrows.hpp"
#include "solo/job/detail/fiber.hpp"
#include "solo/job/detail/keepable.hpp"
#include "solo/job/detail/marks.hpp"
#include "solo/job/detail/scope.hpp"
#include "solo/job/outcome.hpp"

namespace solo::detail {

class Group;
struct OptionalParts;

/// Something that is told when a job, or a group of them, has finished.
class Waiter : public StackLink<Waiter> {
 public:
  /// It runs no user code.
  virtual void job_finished() noexcept = 0;

 protected:
  ~Waiter() = default;
};

/// docs/architecture.md has the transitions and what holds in each phase, which `enter` asserts.
enum class Phase : std::uint8_t {
  created,
  /// In a queue of its scope, by its `Work` link.
  queued,
  /// It is about to start or to be turned away, or waits for a turn or for its source.
  starting,
  body,
  /// The body has ended.
  children,
  cleanup,
  finished,
};

/// What became of a request to cancel.
enum class Verdict : std::uint8_t { ignored, before_start, refused, held, accepted };

enum class Force : bool { no, yes };

/// What a job is tied to, and starts without. As one aggregate it is cleared with a few wide
/// writes.
struct JobTies {
  JobCore* parent;
  Stack<JobCore> children;
  Stack<Waiter> waiters;
  Group* group;
  // It owns these three.
  JobLabel* label;
  OptionalParts* parts;
  /// Its references may point into these.
  const Keepable* kept_states;
  /// Given in the order of starting, within a loop.
  std::uint32_t id;
  std::uint32_t level;
};

/// A job without its types: its place in a tree, and its way through the phases. It is one
/// allocation with its body and its outcome, and the fiber of its body and its cleanups. All else
/// is in `OptionalParts`.
///
/// From leaving `created` until it retires it owns a count of itself, and a root a pin of its
/// scope.
class SOLO_API JobCore : public Fiber,
                         public OwnerCount<JobCore>,
                         public StackLink<JobCore>,
                         public JobTies,
                         public Pooled,
                         Pinned {
 public:
  // The ways out of `created`, and out of a queue. All lead to `starting`.

  void enter_queue() noexcept {
    take_on(Phase::queued);
    scope->pin();
  }
  void leave_queue() noexcept { enter(Phase::starting); }
  void become_root() noexcept {
    become_stray();
    scope->roots.push(*this);
  }
  /// For a job that is cancelled before anybody has taken it: a root that is not listed.
  void become_stray() noexcept {
    take_on(Phase::starting);
    scope->pin();
  }
  /// It is not among the parent's children until it is sure to start.
  void become_child_of(JobCore& adopter) noexcept {
    take_on(Phase::starting);
    parent = &adopter;
    level = adopter.level + 1;
  }

  /// Runs the body up to its first suspension. If it ends instead, a child goes on to its end
  /// within the call, for which the caller keeps it alive, and a root does so on a later turn.
  SOLO_INLINE void start() noexcept;
  /// Ends a job that will never start, with the outcome that it has been given.
  void finish_unstarted() noexcept;
  /// Takes a job whose body has ended as far towards its end as it can go now.
  SOLO_INLINE void end() noexcept;
  /// Lets go of what a finished job no longer needs, itself included.
  SOLO_INLINE void retire() noexcept;
  /// Its turn on the loop.
  void run() noexcept final;

  /// Asks it to cancel, with all that follows for its tree and its chain.
  Verdict cancel(const Cancelled& request, Force force = Force::no) noexcept;

  bool has(Marks any) const noexcept { return (marks & any) != 0; }
  void add_mark(Marks added) noexcept { marks |= added; }
  void remove_mark(Marks removed) noexcept { marks &= static_cast<Marks>(~removed); }

  Phase phase() const noexcept { return phase_; }
  bool has_started() const noexcept { return id != 0; }
  bool is_running() const noexcept { return phase_ >= Phase::body && phase_ != Phase::finished; }
  /// Whether its scope must hear of its start and its end.
  bool is_watched() const noexcept { return ((marks & mark::watched) | scope->marks) != 0; }
  /// Whether it is among the `roots` of its scope.
  bool is_listed_root() const noexcept { return parent == nullptr && is_stacked(); }
  bool is_finished() const noexcept { return phase_ == Phase::finished; }
  /// Whether its scope's rules may have something against it.
  bool needs_ruling() const noexcept {
    return has(mark::rules) || !working_type->admits(scope->alternative);
  }

  // Before the finish these say where it is heading, and it may be both cancelled and failed.

  virtual AnyOutcome& outcome() noexcept = 0;
  bool is_cancelled() const noexcept { return has(mark::cancelled); }
  bool has_failed() const noexcept { return has(mark::failed); }
  bool is_done() const noexcept { return !has(mark::cancelled | mark::failed); }
  const Cancelled& cancellation() const noexcept { return readable_outcome().cancelled_; }
  const Failed& failure() const noexcept { return readable_outcome().failed_; }
  void set_cancelled(Cancelled cancellation) noexcept {
    if (!is_cancelled()) owes_cancel_news = true;
    outcome().cancelled_ = std::move(cancellation);
    add_mark(mark::cancelled);
  }
  void set_failed(Failed failure) noexcept;

  void set_label(std::unique_ptr<JobLabel> made) noexcept {
    assert(label == nullptr);
    label = made.release();
    add_mark(mark::label);
  }
  /// `Job(KEY: DESCRIPTION)`.
  std::string name(bool described = true) const;

  // What depends on the types of its body and its result.

  virtual std::string outcome_text() const = 0;
  virtual const std::type_info& result_type() const noexcept = 0;
  virtual Closure closure() const noexcept { return {}; }
  /// These two set its value, by a move from `object` and from a finished job of its type.
  virtual void take_owned_value(void* /*object*/) {}
  virtual void share_value_of(JobCore& /*source*/) {}
  virtual void drop_value() noexcept {}

  JobCore& job() noexcept final { return *this; }
  void cover(std::exception_ptr error) noexcept final;

  Ref<Scope> scope;
  const WorkingType* working_type;
  std::source_location where;
  /// Those who have asked for its outcome, and so answer for a failure.
  std::uint32_t readers = 0;
  Marks marks = 0;

  // These make no difference to its path.

  bool is_cancellable : 1 = true;
  bool ignores_failure : 1 = false;
  /// It may have readers that its holder does not know of, so it cannot be continued directly.
  bool is_shared_only : 1 = false;
  /// It has a future from `ctx.run` that has been neither awaited nor ignored.
  bool is_promised : 1 = false;
  /// It refers to the locals of its parent's body.
  bool borrows_from_parent : 1 = false;
  /// It or a descendant has awaited some job other than its own child.
  bool reaches_out : 1 = false;
  /// It is cancelled, or finished, and those listeners are still to be told.
  bool owes_cancel_news : 1 = false;
  bool owes_end_news : 1 = false;

 protected:
  SOLO_INLINE JobCore(Scope& home, const WorkingType& works_in,
                      std::source_location made_at) noexcept
      : Fiber(home.loop(), Role::job),
        JobTies(),
        scope(home),
        working_type(&works_in),
        where(made_at) {}
  virtual ~JobCore() {
    if (has(mark::label | mark::kept_states | mark::parts)) drop_remains();
  }

  /// Calls the body, and pushes its frame unless it has returned its value already.
  virtual void call_body() {}
  virtual void drop_body() noexcept {}

 private:
  friend class OwnerCount<JobCore>;

  void enter(Phase entered) noexcept {
    assert(may_enter(entered));
    phase_ = entered;
  }
  bool may_enter(Phase entered) const noexcept;
  void take_on(Phase entered) noexcept {
    enter(entered);
    retain();
  }
  const AnyOutcome& readable_outcome() const noexcept {
    return const_cast<JobCore*>(this)->outcome();
  }

  // src/job/plain_path.hpp, with `start` and `end`.

  void enter_body() noexcept;
  SOLO_INLINE void run_body() noexcept;
  SOLO_INLINE void end_body() noexcept;
  void leave_body() noexcept;
  SOLO_INLINE void wake_waiters() noexcept;
  SOLO_INLINE void leave_parent(JobCore& former) noexcept;

  // src/job/lifecycle.cpp.

  /// Returns false if it has been turned away.
  bool start_with_marks() noexcept;
  void run_with_marks() noexcept;
  void take_turn() noexcept;
  void run_after_wait() noexcept;
  void run_unsuspended() noexcept;
  void run_after_body() noexcept;
  void fail_body(std::exception_ptr error) noexcept;
  void note_end_of_body() noexcept;
  void run_epilogue() noexcept;
  bool outlast_children() noexcept;
  bool pass_first_barrier() noexcept;
  bool clean_up() noexcept;
  bool pass_second_barrier() noexcept;
  void finish() noexcept;
  void publish() noexcept;
  void announce_end() noexcept;
  void drop_belongings() noexcept;

  SOLO_INLINE void destroy() noexcept { is_finished() ? delete this : destroy_unstarted(); }
  void destroy_unstarted() noexcept;
  void drop_remains() noexcept;
  void drop_kept_states() noexcept;

  Phase phase_ = Phase::created;
};

/// For a job that has not finished. The waiter leaves with `unstack`, if it loses interest.
SOLO_API void add_waiter(JobCore& job, Waiter& waiter) noexcept;

}  // namespace solo::detail
