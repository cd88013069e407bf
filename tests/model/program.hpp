// A random program. It is drawn as it runs: each body, callback and outside action throws the dice
// to see what it does next, until the fuel is used up.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "model/dice.hpp"
#include "model/ledger.hpp"
#include "model/subject.hpp"
#include "solo/testing.hpp"
#include "support/gate.hpp"

namespace model {

/// A channel, and the messages that have gone in and come out.
struct Pipe {
  solo::Channel<int> channel;
  int sent = 0;
  int received = 0;
};

/// A host whose work can run a batch inside its own.
class NestingLoop final : public solo::testing::TestLoop {
 public:
  using TestLoop::run_batch;
};

class Program {
 public:
  Program(std::uint64_t seed, Tally& tally, bool is_telling);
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

  /// A job that will end or has ended, or null.
  JobRecord* pick_job();
  /// A controller that is still owned, or null.
  ControllerRecord* pick_controller();
  LaneRecord* pick_lane();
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
  /// How many callbacks are running. Inside one, the library may be halfway through a change.
  int callback_depth = 0;
  /// Whatever jobs wait for has come, or comes at once.
  bool is_ending = false;

 private:
  void set_up_loop();
  void add_controller();
  void play();
  void let_everything_end();
  void close_everything();
  void destroy_loop();
  void drop_everything();

  int fuel_ = 0;
  const bool is_forgetful_;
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

  Program& program;
  JobRecord& job;
  solo::JobContext ctx;
  /// The same context, if the job has a controller.
  std::optional<Subject::Context<>> state;
  Role role = Role::body;
  /// No deadlock is refused inside `with_timeout`, so only waits that it can stop may risk one.
  enum class Timing { none, stoppable, shielded } timing = Timing::none;
};

// steps.cpp
Taste taste_in_steps(Dice& dice);
/// Takes a few random steps.
solo::Task<> perform(Actor actor);

// actions.cpp
Taste taste_in_actions(Dice& dice);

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
