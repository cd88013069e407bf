// A program from its set-up to its end.
#include "model/program.hpp"

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>
#include <thread>

#include "model/remotes.hpp"

namespace model {

Program::Program(std::uint64_t seed, Tally& tally, const Mode& mode)
    : ledger(tally, mode),
      dice(seed),
      steps(taste_in_steps(dice)),
      actions(taste_in_actions(dice)),
      option_rarity(dice.one_in(4) ? 1000 : 3 + dice.below(8)),
      meddling_rarity(dice.one_in(4) ? 1000 : 1 + dice.below(8)),
      meddles_in_destructors(dice.one_in(4)),
      nests_loops(dice.one_in(4)),
      loop(std::make_unique<NestingLoop>()),
      turnstile(1 + dice.index_below(2)),
      is_forgetful_(dice.one_in(6)) {
  for (int count = 0; count < 2; ++count) {
    pipes.emplace_back(ledger, *loop, dice.one_in(3) ? 1000 : 1 + dice.index_below(2));
  }
  if (mode.is_watched) watch(mode.is_telling);
}

void Program::watch(bool is_telling) {
  loop->set_debug([is_telling](std::string_view line) {
    if (is_telling)
      std::fprintf(stderr, "    solo: %.*s\n", static_cast<int>(line.size()), line.data());
  });
  loop->set_observer(std::make_shared<solo::Observer>());
  recorder_.emplace(*loop);
}

void Program::run() {
  set_up_loop();
  for (int count = dice.one_in(4) ? 2 : 1; count > 0; --count) add_controller();
  play();
  if (dice.one_in(4)) {
    destroy_loop();
    for (int count = dice.below(4); count > 0; --count) act();
    let_everything_end();
  } else {
    let_everything_end();
    if (!dice.one_in(3)) close_everything();
  }
  audit_what_is_left();
  ledger.audit_at_end();
  drop_everything();
}

void Program::set_up_loop() {
  loop->on_uncaught([this](const solo::Failed& failure) {
    ledger.error_answered(failure, {});
    meddle("the uncaught handler");
  });
  if (!dice.one_in(8)) return;
  loop->set_is_cancellation_error([](const solo::Failed& failure) {
    ErrorRecord* const error = error_in(failure);
    if (error == nullptr || error->id % 3 != 0) return false;
    error->is_excused = true;
    return true;
  });
}

void Program::add_controller() {
  ControllerRecord& controller = ledger.controllers.emplace_back();
  controller.has_hooks = dice.one_in(2);
  const int declared = dice.one_in(2) ? 0 : 1 + dice.below(2);
  for (int index = 0; index <= declared; ++index) {
    ledger.lanes.push_back({.controller = controller});
    LaneRecord& lane = ledger.lanes.back();
    if (dice.one_in(4)) lane.capacity = 1 + dice.index_below(3);
    const solo::LaneOptions options{.capacity = lane.capacity};
    if (index == 0) {
      controller.owned = make_subject(*this, *loop, lane);
    } else if (dice.one_in(3)) {
      lane.handle = controller.owned->lane(std::to_string(index), options);
    } else {
      lane.is_pool = true;
      lane.places = 1 + dice.index_below(3);
      lane.handle = controller.owned->pool(std::to_string(index), lane.places, options);
    }
    for (int count = dice.below(3); count > 0; --count) add_accumulator(*this, lane);
  }
  controller.owned
      ->subscribe([this, &controller](const State& previous, const State& current) {
        ledger.require(
            std::exchange(controller.heard, stamp_of(current).serial) == stamp_of(previous).serial,
            "listeners hear every write, in order");
      })
      .detach();
  controller.remote = controller.owned.remote();
  controller.call_limit = 1 + dice.index_below(4);
  controller.remote.set_call_limit(controller.call_limit);
}

void Program::play() {
  fuel_ = 10 << dice.below(5);
  while (spend()) {
    for (int count = 1 + dice.below(3); count > 0; --count) act();
    if (dice.one_in(4)) continue;
    const auto span = dice.span();
    ledger.tell("-- %d ms pass", static_cast<int>(span.count()));
    const Counter running(nesting_);
    loop->advance(span);
    ledger.audit_at_rest(now());
    for (const Pipe& pipe : pipes) pipe.audit_size();
  }
}

void Program::let_everything_end() {
  ledger.tell("-- everything that jobs wait for comes");
  is_ending = true;
  const Counter running(nesting_);
  ++flag.sets;
  flag.event.set();
  for (solo::Permit& permit : turnstile.taken) permit.release();
  for (std::size_t index = 0; index < gates.size(); ++index) gates[index].open();
  for (const Pipe& pipe : pipes) pipe.channel.close();
  if (loop == nullptr) return;
  for (ControllerRecord& controller : ledger.controllers) {
    if (controller.subject == nullptr || controller.subject->is_finished()) continue;
    controller.subject->external_set_state(next_state(0));
  }
  loop->run();
  ledger.require(loop->elapsed() < std::chrono::minutes(1), "no timer outlives its job");
  for (const ControllerRecord& controller : ledger.controllers) {
    ledger.require(controller.owned || controller.subject == nullptr,
                   "a dropped controller is deleted after its work");
    ledger.require(!controller.closing || controller.closing->is_finished(), "close completes");
  }
}

void Program::close_everything() {
  for (ControllerRecord& controller : ledger.controllers) {
    if (controller.owned) controller.closing = controller.owned->close();
    loop->run();
    ledger.require(!controller.closing || controller.closing->is_finished(), "close completes");
  }
}

void Program::audit_what_is_left() {
  let_remote_jobs_go(*this);
  if (loop != nullptr) loop->run();
  for (Pipe& pipe : pipes) pipe.drain();
  ledger.require(turnstile.semaphore.available() == turnstile.permits, "every permit comes back");
  // A destructor may cancel the child as the locals go.
  ledger.require(
      ledger.borrowing_reports == ledger.children_left_borrowing ||
          (meddles_in_destructors && ledger.borrowing_reports < ledger.children_left_borrowing),
      "a child that is left with borrowed locals is reported");
}

void Program::destroy_loop() {
  // There is fuel for what cleanups and callbacks do as the loop goes.
  fuel_ = dice.below(12);
  for (int count = dice.below(3); count > 0; --count) act();
  ledger.tell("-- the loop is destroyed");
  ++ledger.tally.shutdowns;
  ledger.is_loop_destroyed = true;
  // With no fuel, nothing can change these while the loop goes.
  int least = 0;
  int most = 0;
  for (const ControllerRecord& controller : ledger.controllers) {
    const std::optional<bool> loses = would_lose_jobs(*this, controller, true);
    if (fuel_ == 0 && loses == true) ++least;
    if (fuel_ != 0 || loses != false) ++most;
  }
  const Counter running(nesting_);
  loop.reset();
  const int reports = std::exchange(ledger.drain_reports, 0);
  ledger.require(least <= reports && reports <= most,
                 "a loop that cuts a drain short reports the loss");
  fuel_ = 0;
}

void Program::drop_everything() {
  if (dice.one_in(2)) loop.reset();
  for (ControllerRecord& controller : ledger.controllers) controller.owned.reset();
  loop.reset();
  for (ControllerRecord& controller : ledger.controllers) {
    ledger.require(controller.subject == nullptr, "every controller is deleted");
  }
  ledger.accumulators.clear();
  // A finished job keeps its value and no capture, and a remover keeps nothing.
  for (JobRecord& job : ledger.jobs) {
    job.handle = {};
    job.typed = {};
  }
  for (ControllerRecord& controller : ledger.controllers) controller.closing.reset();
  ledger.require(ledger.objects_alive == 0, "every value, capture and frame is destroyed",
                 ledger.objects_alive);
}

void Program::from_any_thread(const solo::Callback<void()>& action) {
  if (!dice.one_in(16)) return action();
  is_on_other_thread_ = true;
  std::thread(action).join();
  is_on_other_thread_ = false;
}

void Program::meddle(const char* callback) {
  if (is_on_other_thread_) return;
  // The library takes a much deeper nest of enqueues for an endless retry.
  if (callback_depth >= 6 || !dice.one_in(meddling_rarity) || !spend()) return;
  ledger.tell("in %s:", callback);
  ++ledger.tally.reentries;
  const Counter inside(callback_depth);
  act();
}

void Program::reenter(const char* callback, ErrorRecord::Origin origin, JobRecord* job) {
  meddle(callback);
  if (!dice.one_in(4 * meddling_rarity) || !spend()) return;
  ledger.tell("in %s:", callback);
  throw ledger.make_fault(origin, job);
}

JobRecord* Program::pick_job() {
  if (ledger.jobs.empty()) return nullptr;
  JobRecord* found = nullptr;
  for (int tries = 4; tries > 0; --tries) {
    JobRecord& job = ledger.jobs[dice.index_below(ledger.jobs.size())];
    if (job.is_running() || job.is_waiting()) return &job;
    if (job.is_finished()) found = &job;
  }
  return found;
}

ControllerRecord* Program::pick_controller() {
  ControllerRecord& controller = ledger.controllers[dice.index_below(ledger.controllers.size())];
  return controller.owned ? &controller : nullptr;
}

LaneRecord* Program::pick_lane() {
  LaneRecord& lane = ledger.lanes[dice.index_below(ledger.lanes.size())];
  return lane.handle || lane.controller.owned ? &lane : nullptr;
}

State Program::next_state(int writer) {
  const Stamp stamp{++ledger.last_serial, writer};
  const bool is_offline = dice.one_in(4);
  ledger.tell("state %d is written%s", stamp.serial, is_offline ? ", offline" : "");
  return is_offline ? State(Offline{stamp}) : State(Ready{stamp});
}

Witness Program::make_witness() {
  ++ledger.objects_alive;
  return Witness(nullptr, [this](void* /*null*/) {
    --ledger.objects_alive;
    if (meddles_in_destructors) meddle("a destructor");
  });
}

void Program::keep(JobRecord& job, const solo::AnyJob& handle) {
  job.handle = handle;
  job.expects_finish_hook = job.has_hooks && !handle.is_finished();
}

void Program::maybe_forget(JobRecord& job) {
  if (!is_forgetful_ || job.accumulator != nullptr || dice.one_in(3)) return;
  ledger.tell("job %d is forgotten", job.id);
  job.typed = {};
  job.handle = {};
}

CallbackRecord& Program::add_callback(JobRecord& job, Kind kind) {
  ledger.tell("job %d gets a callback of kind %d", job.id, static_cast<int>(kind));
  ledger.callbacks.push_back({.job = job, .kind = kind});
  return ledger.callbacks.back();
}

}  // namespace model
