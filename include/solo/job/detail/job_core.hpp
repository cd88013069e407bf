#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <source_location>
#include <string>

#include "solo/job/detail/fiber.hpp"
#include "solo/job/detail/scope.hpp"
#include "solo/job/outcome.hpp"
#include "solo/job/remover.hpp"

namespace solo::detail {

class Group;
struct Extras;

/// Something that is told when a job finishes.
class Waiter : public StackLink<Waiter> {
 public:
  /// It runs no user code.
  virtual void job_finished() noexcept = 0;

 protected:
  ~Waiter() = default;
};

enum class Phase : std::uint8_t {
  created,
  /// In a queue of its scope, by its `Work` link.
  queued,
  /// It will start by itself: on a later turn, or after its source.
  waiting,
  body,
  children,
  first_barrier,
  cleanup,
  second_barrier,
  finished,
};

enum class Kind : std::uint8_t { plain, each, then, shared, latch };

/// What became of a request to cancel.
enum class Verdict : std::uint8_t { ignored, before_start, refused, held, accepted };

enum class Force : bool { no, yes };

/// Throws unless the two options go together.
void check_limits(bool is_cancellable, const Timeout& timeout);

/// A base, so that it lies in the padding at the end of `Fiber`.
struct OwnerCount {
  std::uint32_t refs_ = 1;
};

/// A job without its types. It is one allocation with its body and its outcome; what few jobs need
/// is in `Traits` and `Extras`. From the moment it leaves `created` until all its work has ended,
/// it owns a count of itself and a pin of its scope.
class JobCore : public Fiber, OwnerCount, public StackLink<JobCore>, public Pooled, Pinned {
 public:
  void retain() noexcept { ++refs_; }
  SOLO_INLINE void release() noexcept {
    if (--refs_ == 0) destroy();
  }
  bool is_unique() const noexcept { return refs_ == 1; }

  // Making and starting: job_core.cpp, children.cpp and chain.cpp.

  void configure(Key&& key, Describe&& describe);
  void set_limits(bool is_cancellable, const Timeout& timeout);
  void set_observer(std::shared_ptr<JobObserver> observer);
  void set_is_expected_error(Callback<bool(const Failed&)> predicate);
  /// Leaves `created`.
  void engage(Phase entered) noexcept {
    phase = entered;
    retain();
    scope->pin();
  }
  /// Starts a job that has been engaged and given its place in the tree.
  void start() noexcept;
  /// The same, but it returns whether the job needs a turn, and leaves posting it to the caller.
  bool begin() noexcept;
  /// Whether all that its next turn would do is `finish`.
  bool has_only_to_finish() const noexcept;
  void finish() noexcept;
  void start_later() noexcept;
  /// For a parent that is about to wait for this job: if only its finish is left and that is the
  /// loop's next turn, it takes that turn here. Returns whether it did.
  bool finish_for(const Fiber& waiter) noexcept;
  /// Starts a deferred job as a root, on `target` if there is one.
  void start_root(LoopCore* target);
  /// Ends a job that has not started.
  void drop(const Cancelled& cancellation) noexcept;
  void fail_unstarted(std::exception_ptr error, bool is_thrown_to_starter) noexcept;

  /// Throws unless it is still `created`.
  void require_unused() const {
    if (phase != Phase::created) [[unlikely]] {
      throw_used();
    }
  }
  /// Throws if this job cannot start children now.
  void require_can_parent() const;
  /// Throws if `child` cannot be one of this job's.
  void require_adoptable(const JobCore& child) const;
  /// Makes the job a child and starts it. Throws what its start rules throw. If this job is
  /// cancelled, it ends the child and throws nothing.
  void adopt(JobCore& child);
  /// All of the above, for `ctx.start` and `ctx.run`.
  void start_child(JobCore& child);
  /// Makes this job, a continuation or a shared handle, follow `source`.
  void follow(JobCore& source);
  JobCore& source() const noexcept;

  // Cancelling: cancel.cpp.

  Verdict cancel(const Cancelled& request, Force force = Force::no) noexcept;
  const Cancelled* cancellation() const noexcept {
    return outcome.is_cancelled() ? &outcome.cancelled_ : nullptr;
  }
  const Cancelled* held_cancellation() const noexcept;
  void open_section() noexcept { ++sections; }
  void close_section() noexcept;
  [[noreturn, gnu::noinline]] void throw_cancellation() const;
  /// Throws the job's cancellation, or the one that its rules give.
  void check();
  /// The same for `ctx.check`, which is refused during cleanup.
  void check_from_context();
  /// Throws unless the context may wait or register an `on_cancel` now.
  void require_before_cleanup(const char* call) const;
  /// A checkpoint on `fiber`. Returns false if that must stop, and otherwise throws as `check`.
  bool passes_checkpoint(const Fiber& fiber);

  // Callbacks and cleanup: listeners.cpp and cleanup.cpp.

  Remover on_cancel(Ref<Registration> callback);
  Remover when_cancelled(Ref<Registration> listener);
  Remover when_finished(Ref<Registration> listener);
  Remover push_cleanup(Ref<Registration> entry, const char* call);
  /// Puts the release of a value that has just been delivered on top of the cleanup stack.
  void push_release(Registration& entry) noexcept;
  /// Takes the release of a value that came too late for the body.
  void release_late(Registration& entry) noexcept;
  /// Drops the release of that very object. Returns whether there was one.
  bool disown(const void* object, const std::type_info& type);
  /// Keeps the object until after children and cleanup.
  void keep(Ref<Registration> object);
  /// Work beside the job keeps its captures and objects alive, and may keep its frames.
  void lend(bool frames);
  void end_loan(bool frames) noexcept;

  // Errors: errors.cpp.

  void observe() noexcept {
    if (observers_ != max_observers) ++observers_;
  }
  /// Whether its failure would be answered for if nobody observed it.
  bool needs_answer() const noexcept { return !is_settled_ && !ignores_failure; }
  bool has_one_observer() const noexcept { return observers_ == 1; }
  /// A reader of the outcome has gone without it.
  void unobserve() noexcept;
  void report_stray(const std::exception_ptr& error, bool is_from_listener = false) noexcept;
  /// An error out of work that the job does not wait for.
  void report_unawaited(const std::exception_ptr& error) noexcept;
  /// Answers for the body's failure, unless that is waived or done.
  void answer_failure(const Failed& failure) noexcept;
  /// The failure is about to be thrown into this job, and keeps its path if the body lets it out.
  void note_rethrown(const Failed& failure);
  void log(const LogMessage& message) noexcept;

  // Looking at it.

  bool has_started() const noexcept { return id != 0; }
  bool is_finished() const noexcept { return phase == Phase::finished; }
  bool is_running() const noexcept { return phase >= Phase::body && phase != Phase::finished; }
  bool is_at_barrier() const noexcept {
    return phase == Phase::first_barrier || phase == Phase::second_barrier;
  }
  /// `Job(KEY: DESCRIPTION)`.
  std::string name(bool described = true) const;
  /// What stands between the brackets of the name.
  std::string label(bool described = true) const;
  virtual std::string outcome_text() const = 0;
  virtual const std::type_info& result_type() const noexcept = 0;
  /// The `context_tag` of the body's context type, which only the scope understands.
  virtual const void* context_tag() const noexcept { return nullptr; }
  bool has_extras() const noexcept { return SOLO_RARELY(extras != nullptr); }
  Extras& need_extras();

  JobCore& job() noexcept final { return *this; }
  void cover(std::exception_ptr error) noexcept final;

  Ref<Scope> scope;
  JobCore* parent = nullptr;
  Stack<JobCore> children;
  Stack<Waiter> waiters;
  /// Before the finish it holds the accepted cancellation and the body's failure, or both.
  AnyOutcome& outcome;
  std::unique_ptr<Traits> traits;
  Extras* extras = nullptr;
  Group* group = nullptr;
  std::source_location where;
  /// Given in the order of starting, within a loop.
  std::uint32_t id = 0;
  std::uint32_t level = 0;
  /// The open `uncancellable` sections.
  std::uint16_t sections = 0;
  Phase phase = Phase::created;

  // These and the private flags fill three bytes, since a spare bit would have to be preserved.
  Kind kind : 5 = Kind::plain;
  /// Its body has a destructor to run.
  bool has_body_to_drop : 1 = false;
  bool cancellable : 1 = true;
  bool ignores_failure : 1 = false;
  /// Its scope has rules for it.
  bool is_ruled : 1 = false;
  /// For its scope: its state handlers and its descendants' will not run.
  bool lost_handlers : 1 = false;
  /// For its scope: it is queued, and its start rules are running.
  bool is_being_vetted : 1 = false;
  bool is_shared_only : 1 = false;

  /// It has a future from `ctx.run` that has been neither awaited nor ignored.
  bool is_promised : 1 = false;
  /// Its group has delivered its value.
  bool is_committed : 1 = false;

 protected:
  SOLO_INLINE JobCore(Scope& home, AnyOutcome& result, std::source_location made_at) noexcept
      : scope(home), outcome(result), where(made_at) {
    loop = &home.loop();
  }
  virtual ~JobCore() {
    if (SOLO_RARELY(traits) || has_extras()) drop_rare_parts();
  }

  /// Calls the body, and pushes its frame unless it has returned its value already.
  virtual void call_body() {}
  virtual void drop_body() noexcept {}
  virtual void take_result(Frame& /*returned*/) {}
  virtual void take_owned_value(void* /*object*/) {}
  virtual void share_value_of(JobCore& /*source*/) {}
  virtual void drop_value() noexcept {}

  /// Its body has been dropped.
  bool is_retired() const noexcept { return is_retired_; }

 private:
  friend class Cascade;
  friend class Fiber;
  friend class Group;
  class Busy;

  static constexpr std::uint8_t max_observers = 255;

  void run() noexcept final;
  [[gnu::noinline]] void destroy() noexcept;
  void destroy_unfinished() noexcept;
  [[noreturn, gnu::noinline]] void throw_used() const;
  [[noreturn, gnu::noinline]] void throw_cannot_parent() const;
  [[noreturn, gnu::noinline]] void throw_foreign(const JobCore& child) const;
  bool admit(JobCore& child);
  void drop_rare_parts() noexcept;
  void move_to(Scope& home) noexcept;
  void start_extras() noexcept;
  void begin_body() noexcept;
  void fail_to_call() noexcept;
  void take_returned() noexcept;
  void end_body() noexcept;
  void go_on() noexcept;
  [[gnu::noinline]] void resume_stalled() noexcept;
  void advance() noexcept;
  bool must_wind_down() const noexcept {
    return SOLO_RARELY(top != nullptr) || has_extras() || SOLO_RARELY(group != nullptr);
  }
  bool wind_down() noexcept;
  void fix_outcome() noexcept;
  void declare_finished() noexcept;
  void fix_outcome_and_declare() noexcept;
  void await_loans() noexcept;
  void tell_waiters() noexcept;
  void leave_parent() noexcept;
  void retire_extras() noexcept;
  void wake_waiters() noexcept;
  void retire() noexcept;
  void retire_after_loans() noexcept;

  Verdict decide(const Cancelled& request, Force force) noexcept;
  /// It has not started, and its hooks are hearing of the failure that it will end with.
  bool is_being_failed() const noexcept { return phase < Phase::body && outcome.is_failed(); }
  /// It leaves the job busy, until the cascade has told it.
  void mark_cancelled(const Cancelled& cancellation) noexcept;
  void cancel_from_body(const Cancelled& thrown) noexcept;
  void arm_deadline() noexcept;
  void disarm_deadline() noexcept;

  void tell(Stack<Registration>& callbacks, bool are_listeners) noexcept;
  void tell_cancelled() noexcept;
  void tell_finished() noexcept;
  bool run_cleanup() noexcept;
  void end_cleanup_entry() noexcept;
  void settle_value() noexcept;
  /// For a cancelled job: passes what its body returned to the parent's release, or drops it.
  void give_up_value() noexcept;
  void drop_discards() noexcept;

  void follow_source() noexcept;
  void leave_source() noexcept;
  void wake_followers() noexcept;

  Failed make_failure(const std::exception_ptr& error) noexcept;
  void fail(const std::exception_ptr& error) noexcept;
  void set_failure(const Failed& failure) noexcept;
  bool is_cancellation_error(const Failed& failure) noexcept;
  bool is_expected(const Failed& failure) noexcept;
  void tell_error(const Failed& failure, Answer answer) noexcept;
  void answer(const Failed& failure) noexcept;
  void schedule_check() noexcept;
  void check_observed() noexcept;

  /// Its failure needs no answer, or has had it.
  bool is_settled_ : 1 = false;
  bool was_answered_ : 1 = false;
  bool asked_if_cancellation_ : 1 = false;
  bool told_cancelled_ : 1 = false;
  bool told_finished_ : 1 = false;
  /// It had a turn while it was busy, in a nested event loop, and needs another.
  bool stalled_ : 1 = false;
  /// It has finished, and retires when the work beside it has.
  bool awaits_loans_ : 1 = false;
  bool is_retired_ : 1 = false;
  std::uint8_t barriers_reached_ : 2 = 0;
  /// How many calls on the machine's stack need it to stay as it is.
  std::uint8_t busy_ = 0;
  std::uint8_t observers_ = 0;
};

template <class T>
class TypedJob : public JobCore {
 public:
  SOLO_INLINE TypedJob(Scope& home, std::source_location made_at) noexcept
      : JobCore(home, result, made_at) {}

  /// The value for one reader, who holds a count: moved if nobody else can ever read it.
  T deliver() { return is_unique() ? std::move(result).value() : result.take(); }
  /// What the body has returned, if anything, until the outcome is fixed.
  T* returned_value() noexcept
    requires(!std::is_void_v<T>)
  {
    Done<T>* const done = result.store_.get();
    return done != nullptr ? std::addressof(done->value) : nullptr;
  }
  /// The value of a branch at its group's commit.
  T take_value() const { return result.take(); }

  std::string outcome_text() const final { return result.text(); }
  const std::type_info& result_type() const noexcept final { return typeid(T); }

  Outcome<T> result;

 protected:
  template <class... Value>
  void set_value(Value&&... value) {
    result.store_.set(std::forward<Value>(value)...);
  }
  void copy_value_of(const TypedJob& source) {
    if constexpr (!Copyable<T>) {
      result.store_ = source.result.store_;
    } else if constexpr (!std::is_void_v<T>) {
      set_value(source.result.value());
    }
  }

 private:
  void take_result(Frame& returned) final {
    if constexpr (!std::is_void_v<T>) {
      Slot<T>& slot = static_cast<TaskPromise<T>&>(returned).result;
      if (slot.is_set()) set_value(std::move(slot.get()));
    }
  }
  void take_owned_value(void* object) final {
    if constexpr (!std::is_void_v<T>) set_value(std::move(*static_cast<T*>(object)));
  }
  void drop_value() noexcept final { result.store_.clear(); }
};

}  // namespace solo::detail
