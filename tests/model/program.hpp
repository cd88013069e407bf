// A random program. It is drawn as it runs: each body, callback and outside action throws the dice
// to see what it does next, until the fuel is used up.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <optional>

#include "model/dice.hpp"
#include "model/ledger.hpp"
#include "model/messages.hpp"
#include "model/pacing.hpp"
#include "model/subject.hpp"
#include "solo/diagnostics.hpp"
#include "solo/testing.hpp"
#include "support/gate.hpp"

namespace model {

/// A host whose work can run a batch inside its own.
class NestingLoop final : public solo::testing::TestLoop {
 public:
  using TestLoop::run_batch;
};

class Program {
 public:
  Program(std::uint64_t seed, Tally& tally, const Mode& mode);
  /// Afterwards the ledger has the verdict.
  void run();

  /// Takes one unit of fuel, if there is any.
  bool spend() { return fuel_ > 0 && fuel_-- > 0; }
  /// One synchronous call of the library, such as anybody can make at any time: actions.cpp.
  void act();
  /// What a callback does: perhaps an action.
  void meddle(const char* callback);
  /// The same, and perhaps it throws.
  void reenter(const char* callback, ErrorRecord::Origin origin = ErrorRecord::Origin::stray,
               JobRecord* job = nullptr);

  /// Calls `action` here, or on another thread while this one waits.
  void from_any_thread(const solo::Callback<void()>& action);
  /// Whether the library is running nothing but the action that asks.
  bool is_outside() const { return nesting_ == 1; }

  /// A job that will end or has ended, or null.
  JobRecord* pick_job();
  /// A controller that is still owned, or null.
  ControllerRecord* pick_controller();
  LaneRecord* pick_lane();
  Pipe& pick_pipe() { return pipes[dice.index_below(pipes.size())]; }
  State next_state(int writer);
  /// In some programs its destruction meddles.
  Witness make_witness();
  Value make_value() { return {make_witness(), ++ledger.last_serial}; }
  /// Notes the job's handle.
  void keep(JobRecord& job, const solo::AnyJob& handle);
  /// Some programs drop handles, so that the library alone keeps those jobs alive.
  void maybe_forget(JobRecord& job);
  /// Notes a callback that is about to be registered.
  CallbackRecord& add_callback(JobRecord& job, Kind kind);
  solo::TimePoint now() const { return loop != nullptr ? loop->now() : solo::TimePoint(); }

  Ledger ledger;
  Dice dice;
  const Taste steps;
  const Taste actions;
  /// One option, or one call in a callback, in this many is used.
  const int option_rarity;
  const int meddling_rarity;
  const bool meddles_in_destructors;
  /// An action may be to run the loop, as a modal dialog does.
  const bool nests_loops;
  /// Null from the start of its destruction.
  std::unique_ptr<NestingLoop> loop;
  std::deque<support::Gate> gates;
  std::deque<Pipe> pipes;
  Turnstile turnstile;
  Tap tap;
  Flag flag;
  /// How many callbacks are running. Inside one, the library may be halfway through a change.
  int callback_depth = 0;
  /// Whatever jobs wait for has come, or comes at once.
  bool is_ending = false;

 private:
  void watch(bool is_telling);
  void set_up_loop();
  void add_controller();
  void play();
  void let_everything_end();
  void close_everything();
  void audit_what_is_left();
  void destroy_loop();
  void drop_everything();

  int fuel_ = 0;
  const bool is_forgetful_;
  std::optional<solo::TraceRecorder> recorder_;
  /// The actions, and the runs and the destruction of the loop, that are in progress.
  int nesting_ = 0;
  bool is_on_other_thread_ = false;
};

/// Where some steps are being taken.
enum class Role {
  body,
  /// Inside `join`.
  joined,
  /// In an abandonable action, unattended work or a release.
  beside,
  cleanup,
};

/// A job at work.
struct Actor {
  Actor as(Role next) const { return {program, job, ctx, state, next, timing}; }
  /// For what runs inside `with_timeout` or `first_of`.
  Actor timed() const {
    return {program, job, ctx, state, role, timing == Timing::none ? Timing::stoppable : timing};
  }

  Program& program;
  JobRecord& job;
  solo::JobContext ctx;
  /// The same context, if the job has a controller.
  std::optional<Subject::Context<>> state;
  Role role = Role::body;
  /// No deadlock is refused inside `with_timeout`, so only waits that it can stop may risk one.
  enum class Timing { none, stoppable, shielded } timing = Timing::none;
};

/// Puts a wait on the ledger's list, until `end` or the end of its frame.
class Waiting {
 public:
  Waiting(const Actor& actor, const char* property, solo::Callback<bool()> is_overdue)
      : waits_(actor.program.ledger.waits),
        place_(
            waits_.insert(waits_.end(), {actor.ctx, actor.job, actor.timing != Actor::Timing::none,
                                         property, std::move(is_overdue)})) {}
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { waits_.erase(place_); }

  void end() const {
    place_->is_overdue = [] { return false; };
  }

 private:
  std::list<WaitRecord>& waits_;
  std::list<WaitRecord>::iterator place_;
};

// steps.cpp
/// After any wait but `uncancellable`.
void went_on(const Actor& actor);
Taste taste_in_steps(Dice& dice);
/// Takes a few random steps.
solo::Task<> perform(Actor actor);

// nursery.cpp
solo::Task<> open_nursery(const Actor& actor);

// actions.cpp
Taste taste_in_actions(Dice& dice);
JobRecord& add_root(Program& program, LaneRecord& lane, bool first);
/// Whether the controller is draining jobs that would be lost, or empty if the ledger cannot tell.
std::optional<bool> would_lose_jobs(Program& program, const ControllerRecord& controller,
                                    bool is_forced);

// jobs.cpp
/// Makes an unstarted job of the lane, or with no lane one that has no controller.
solo::SoloJob<Value> make_solo_job(Program& program, JobRecord& job);
solo::DeferredJob<Value> make_deferred_job(Program& program, JobRecord& job);
solo::ChildJob<Value> make_child_job(const Actor& parent, JobRecord& job);
/// Makes a job that starts by itself.
solo::Job<Value> enqueue_plain_job(Program& program, JobRecord& job);
solo::Job<Value> spawn_job(Program& program, JobRecord& job);
solo::Job<Value> continue_job(Program& program, JobRecord& job);
solo::Job<Value> share_job(Program& program, JobRecord& job);
void add_accumulator(Program& program, LaneRecord& lane);
/// Makes the record of a child, or of an `each`.
JobRecord& add_child(const Actor& parent);
void inherit_rules(JobRecord& child);
/// Whether nobody else will take the job's value, which cannot be copied.
bool claim_value(JobRecord& job);

}  // namespace model
