// What bodies, actions and cleanups do: every kind of wait, child and registration.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "model/program.hpp"
#include "model/remotes.hpp"

namespace model {
namespace {

using solo::Task;

Task<> take_a_nap(const Actor& actor) {
  const solo::Duration span = actor.program.dice.span();
  const solo::TimePoint start = actor.program.now();
  const std::pair alarm(start + span, ++actor.program.ledger.last_alarm_set);
  co_await solo::sleep(span);
  went_on(actor);
  const auto previous = std::exchange(actor.program.ledger.last_alarm, alarm);
  actor.program.ledger.require(previous < alarm || actor.program.nests_loops,
                               "timers of one instant end in the order in which they were set",
                               actor.job.id);
  actor.program.ledger.require(actor.program.now() == start + span, "a sleep lasts its span",
                               actor.job.id);
}

Task<> yield_turn(const Actor& actor) {
  co_await solo::yield();
  went_on(actor);
}

Task<> wait_at_gate(const Actor& actor) {
  support::Gate& gate = actor.program.gates.emplace_back();
  if (actor.program.is_ending || actor.program.dice.one_in(5)) gate.open();
  const Counter patient(actor.job.patience);
  co_await gate;
  went_on(actor);
}

Task<> call_library(const Actor& actor) {
  actor.program.act();
  co_return;
}

Task<> throw_error(const Actor& actor) {
  if (actor.program.dice.one_in(5)) throw solo::Cancelled("given up");
  throw actor.program.ledger.make_fault(ErrorRecord::Origin::body, &actor.job);
  co_return;
}

Task<> touch_state(const Actor& actor) {
  if (!actor.state || actor.program.dice.one_in(4)) {
    actor.ctx.check();
  } else if (actor.program.dice.one_in(2)) {
    actor.state->emit(actor.program.next_state(actor.job.id));
  } else {
    actor.state->update([&actor](State& state) { state = actor.program.next_state(actor.job.id); });
  }
  actor.program.ledger.require(!actor.ctx.job().is_cancelled(),
                               "a checkpoint throws in a cancelled job", actor.job.id);
  co_return;
}

Task<> refer_into_state(const Actor& actor) {
  if (!actor.state) co_return;
  const Stamp& stamp = stamp_of(*actor.state->state());
  const int serial = stamp.serial;
  co_await perform(actor);
  actor.program.ledger.require(
      stamp.serial == serial, "a reference into the state outlasts writes and waits", actor.job.id);
}

/// Runs into the end of a batch, and nearly into the next, which later steps then meet.
Task<> spend_batch(const Actor& actor) {
  constexpr int batch = 1024;
  Program& program = actor.program;
  if (program.loop == nullptr || !program.dice.one_in(4)) co_return;
  ++program.ledger.tally.spent_batches;
  const auto has_let_others_in = std::make_shared<bool>(false);
  program.loop->post([has_let_others_in] { *has_let_others_in = true; });
  for (int count = 0; count < 3 * batch && !*has_let_others_in; ++count) {
    co_await solo::sleep_until(solo::TimePoint());
  }
  program.ledger.require(*has_let_others_in || program.loop == nullptr,
                         "waits that are ready at once hold nothing up", actor.job.id);
  for (int count = batch - program.dice.below(16); count > 0; --count)
    co_await solo::sleep_until(solo::TimePoint());
  went_on(actor);
}

Task<> wait_for_state(const Actor& actor) {
  Program& program = actor.program;
  if (!actor.state) co_return;
  const int wanted = program.dice.below(3);
  const auto is_wanted = [&program, wanted](const State& state) {
    return program.is_ending || stamp_of(state).serial % 3 == wanted;
  };
  const auto state = co_await actor.state->until(is_wanted);
  went_on(actor);
  const auto present = actor.job.lane->controller.subject->current_state();
  program.ledger.require(is_wanted(*state) && &*state == &*present,
                         "until gives the present state, which satisfies it", actor.job.id);
}

Task<> wait_for_job(const Actor& actor) {
  Ledger& ledger = actor.program.ledger;
  JobRecord* const other = actor.program.pick_job();
  if (other == nullptr || !other->typed) co_return;
  ledger.tell("job %d awaits job %d", actor.job.id, other->id);
  other->was_awaited = true;
  const solo::Job<Value> handle = other->typed;
  const solo::Outcome<Value> outcome = co_await handle.done();
  went_on(actor);
  ledger.require(handle.is_finished(), "a waiter resumes after the end", other->id);
  if (!outcome.is_failed()) co_return;
  if (ErrorRecord* const error = error_in(outcome.failed())) error->is_excused = true;
}

Task<> wait_for_controller(const Actor& actor) {
  ControllerRecord* const controller = actor.program.pick_controller();
  if (controller == nullptr || !actor.program.dice.one_in(3)) co_return;
  const solo::Completion end =
      controller->closing ? *controller->closing : controller->owned->cancel_all();
  co_await end;
  went_on(actor);
}

// Cleanups and callbacks.

Task<> clean_up(Actor actor) {
  const Counter running(actor.job.cleanups_running);
  const Counter patient(actor.job.patience);
  co_await perform(actor);
}

Task<> add_callback(const Actor& actor) {
  Program& program = actor.program;
  const auto kind = static_cast<Kind>(program.dice.below(actor.role == Role::cleanup ? 2 : 3));
  CallbackRecord& callback = program.add_callback(actor.job, kind);
  const Witness alive = program.make_witness();
  const auto at_once = [&program, &callback, alive] {
    program.ledger.callback_called(callback);
    program.reenter("a cleanup or on_cancel");
  };
  const auto in_steps = [cleaner = actor.as(Role::cleanup), &callback, alive] {
    cleaner.program.ledger.callback_called(callback);
    return clean_up(cleaner);
  };
  const solo::JobContext& ctx = actor.ctx;
  if (kind == Kind::on_cancel) {
    callback.remover = ctx.on_cancel(at_once);
  } else if (program.dice.one_in(2)) {
    callback.remover = kind == Kind::dispose ? ctx.on_dispose(at_once) : ctx.on_discard(at_once);
  } else {
    callback.remover = kind == Kind::dispose ? ctx.on_dispose(in_steps) : ctx.on_discard(in_steps);
  }
  callback.is_registered = true;
  co_return;
}

Task<> start_unattended(const Actor& actor) {
  actor.ctx.unattended([worker = actor.as(Role::beside)] { return perform(worker); });
  co_return;
}

// Waits through the context, and the values that they acquire.

Task<> finish_release(Program& program, LeaseRecord& lease, const Value& value) {
  const Counter patient(lease.job.patience);
  const int serial = value.serial;
  const bool holds_up_job = lease.is_abandonable && lease.job.is_running();
  if (program.dice.one_in(2)) co_await solo::sleep(program.dice.span());
  if (holds_up_job) program.ledger.job_acted(lease.job);
  program.ledger.require(value.serial == serial, "a value lasts through its release", lease.job.id);
  program.reenter("a release");
}

struct Releaser {
  Task<> operator()(Value& value) const {
    program->ledger.value_released(*lease, value);
    return finish_release(*program, *lease, value);
  }

  Program* program;
  LeaseRecord* lease;
};

LeaseRecord& add_lease(const Actor& actor) {
  std::deque<LeaseRecord>& leases = actor.program.ledger.leases;
  // Work beside an `each` cannot tell whether that body is over, which decides about a discard.
  const bool may_discard = actor.role != Role::beside || actor.job.started_at;
  leases.push_back({.job = actor.job, .is_discard = may_discard && actor.program.dice.one_in(2)});
  return leases.back();
}

solo::Release<Releaser> release_of(Program& program, LeaseRecord& lease) {
  const Releaser releaser{&program, &lease};
  return lease.is_discard ? solo::discard(releaser) : solo::dispose(releaser);
}

void take_delivery(const Actor& actor, LeaseRecord& lease, Value& value) {
  Ledger& ledger = actor.program.ledger;
  ledger.tell("job %d gets value %d, discard %d", actor.job.id, value.serial, lease.is_discard);
  // What comes after the body is released whatever the outcome, and perhaps at once.
  const bool is_body_over = actor.job.bodies_running == 0 || actor.ctx.job().is_cancelled();
  if (actor.role == Role::beside && is_body_over) return;
  ledger.require(lease.releases == 0, "a delivered value has not been released", actor.job.id);
  lease.value = &value;
  if (actor.role == Role::beside || !actor.program.dice.one_in(4)) return;
  lease.is_disowned = actor.ctx.disown(value).has_value();
  ledger.require(lease.is_disowned, "a job can disown what it was given", actor.job.id);
}

/// An action. It is counted in `count` for as long as it runs.
Task<Value> acquire(Actor actor, LeaseRecord* lease, int& count) {
  const Counter counted(count);
  co_await perform(actor);
  Value value = actor.program.make_value();
  actor.program.ledger.tell("job %d acquires value %d", actor.job.id, value.serial);
  if (lease != nullptr) lease->serial = value.serial;
  co_return value;
}

/// `wait(action[, release])` calls the context.
template <class F>
Task<> wait_through(const Actor& actor, Role role, int& count, F wait) {
  Actor inner = actor.as(role);
  if (actor.timing != Actor::Timing::none) inner.timing = Actor::Timing::shielded;
  if (actor.program.dice.one_in(4)) {
    Task<Value> waiting = wait(acquire(inner, nullptr, count));
    const Value value = co_await waiting;
    actor.program.ledger.require(value.serial != 0, "a wait gives its value", actor.job.id);
  } else {
    LeaseRecord& lease = add_lease(actor);
    lease.is_beside = actor.role == Role::beside;
    lease.is_abandonable = role == Role::beside && actor.role != Role::beside;
    Task<Value&> waiting = wait(acquire(inner, &lease, count), release_of(actor.program, lease));
    Value& value = co_await waiting;
    take_delivery(actor, lease, value);
  }
}

Task<> join(const Actor& actor) {
  const Role role = actor.role == Role::body ? Role::joined : actor.role;
  return wait_through(actor, role, actor.job.patience, [&actor](auto&&... arguments) {
    return actor.ctx.join(std::move(arguments)...);
  });
}

Task<> abandon(const Actor& actor) {
  for (JobRecord* job = &actor.job; job != nullptr; job = job->parent) job->has_abandoned = true;
  return wait_through(
      actor, Role::beside, actor.program.ledger.objects_alive,
      [&actor](auto&&... arguments) { return actor.ctx.abandonable(std::move(arguments)...); });
}

Task<> hold_requests(const Actor& actor) {
  return wait_through(actor, actor.role, actor.job.sections, [&actor](auto&&... arguments) {
    return actor.ctx.uncancellable(std::move(arguments)...);
  });
}

Task<> limit_time(const Actor& actor) {
  Program& program = actor.program;
  const solo::Duration limit = program.dice.span();
  const solo::TimePoint start = program.now();
  // It has no release, and only notes whether the action reached its end.
  LeaseRecord lease{.job = actor.job, .is_discard = false};
  Task<Value> action = acquire(actor.timed(), &lease, program.ledger.objects_alive);
  const std::optional<Value> value = co_await solo::with_timeout(limit, std::move(action));
  // The frames of an action that ran out of time are destroyed after the wait.
  if (!program.meddles_in_destructors) went_on(actor);
  program.ledger.require((value ? value->serial : 0) == lease.serial, "a timeout loses no value",
                         actor.job.id);
  program.ledger.require(value || program.now() >= start + limit, "a timeout waits for its limit",
                         actor.job.id);
}

Task<> retry(const Actor& actor) {
  Program& program = actor.program;
  int attempts_left = 1 + program.dice.below(3);
  const auto is_worth_it = [&program](const solo::Failed& failure) {
    if (program.dice.one_in(4)) return false;
    if (ErrorRecord* const error = error_in(failure)) ++error->catches;
    return true;
  };
  const solo::RetryPolicy policy{.attempts = attempts_left,
                                 .delay = program.dice.span(),
                                 .jitter = 0,
                                 .retry_if = is_worth_it};
  const auto attempt = [&] {
    program.ledger.require(--attempts_left >= 0, "retry keeps to its attempts", actor.job.id);
    return perform(actor);
  };
  co_await solo::retry(policy, attempt);
}

// Children.

void took_value(const Actor& actor, const JobRecord& child, const Value& value) {
  went_on(actor);
  actor.program.ledger.require(value.serial == child.result, "a parent gets its child's value",
                               child.id);
}

JobRecord& add_awaited_child(const Actor& actor) {
  JobRecord& child = add_child(actor);
  child.is_value_taken = true;
  return child;
}

Task<> start_child(const Actor& actor) {
  JobRecord& child = add_child(actor);
  actor.ctx.start(make_child_job(actor, child));
  actor.program.maybe_forget(child);
  co_return;
}

Task<> run_child_at_depth(const Actor& actor, int depth) {
  Program& program = actor.program;
  JobRecord& child = add_awaited_child(actor);
  child.descent = depth;
  solo::Run<Value> future = actor.ctx.run(make_child_job(actor, child));
  program.maybe_forget(child);
  if (program.dice.one_in(8)) {
    child.is_observed = true;
    future.ignore();
    co_return;
  }
  if (program.dice.one_in(4)) {
    ++child.late_awaits;
    co_await perform(actor);
  }
  const Value value = co_await std::move(future);
  took_value(actor, child, value);
}

Task<> run_child(const Actor& actor) {
  // Past a depth of about this, the library starts bodies and tasks from a shallow stack.
  return run_child_at_depth(actor, actor.program.dice.one_in(100) ? 32 : 0);
}

Task<> run_child_with_release(const Actor& actor) {
  JobRecord& child = add_awaited_child(actor);
  LeaseRecord& lease = add_lease(actor);
  lease.child = &child;
  const auto future = actor.ctx.run(make_child_job(actor, child), release_of(actor.program, lease));
  if (actor.role != Role::beside && actor.program.dice.one_in(4)) {
    ++child.late_awaits;
    co_await perform(actor);
  }
  Value& value = co_await future;
  took_value(actor, child, value);
  take_delivery(actor, lease, value);
}

/// Makes at least `least` children, and notes them in `branches`.
std::vector<solo::ChildJob<Value>> make_branches(const Actor& actor, int least,
                                                 std::vector<JobRecord*>& branches) {
  std::vector<solo::ChildJob<Value>> handles;
  for (int count = least + actor.program.dice.below(4 - least); count > 0; --count) {
    JobRecord& branch = *branches.emplace_back(&add_awaited_child(actor));
    branch.is_branch = true;
    handles.push_back(make_child_job(actor, branch));
  }
  return handles;
}

/// Between the start of a group and the wait for it.
bool works_meanwhile(const Actor& actor, const std::vector<JobRecord*>& branches) {
  for (JobRecord* branch : branches) actor.program.maybe_forget(*branch);
  if (!actor.program.dice.one_in(6)) return false;
  ++actor.job.late_awaits;
  return true;
}

Task<> race(const Actor& actor) {
  std::vector<JobRecord*> branches;
  const auto future = actor.ctx.race(make_branches(actor, 1, branches));
  if (works_meanwhile(actor, branches)) co_await perform(actor);
  const Value value = co_await future;
  went_on(actor);
  int winners = 0;
  for (const JobRecord* branch : branches) {
    if (branch->result == value.serial) ++winners;
    actor.program.ledger.require(branch->result == value.serial || !branch->is_running(),
                                 "a race waits for its losers", branch->id);
  }
  actor.program.ledger.require(winners == 1, "a race gives the value of one child", actor.job.id);
}

Task<> run_group(const Actor& actor) {
  std::vector<JobRecord*> branches;
  const auto future = actor.ctx.run_all(make_branches(actor, 0, branches));
  if (works_meanwhile(actor, branches)) co_await perform(actor);
  const std::vector<Value> values = co_await future;
  for (std::size_t index = 0; index < branches.size(); ++index) {
    took_value(actor, *branches[index], values.at(index));
  }
}

solo::Stream<int> count_slowly(Program& program) {
  const Witness alive = program.make_witness();
  for (int count = program.dice.below(4); count > 0; --count) {
    if (program.dice.one_in(2)) co_await solo::sleep(program.dice.span());
    co_yield count;
  }
}

Task<> follow_stream(const Actor& actor) {
  Program& program = actor.program;
  JobRecord& child = add_child(actor);
  inherit_rules(child);
  program.ledger.tell("job %d is an each", child.id);
  Pipe* const pipe = program.dice.one_in(2) ? &program.pick_pipe() : nullptr;
  const auto handle = [pipe](const Actor& reader, int message) {
    if (pipe != nullptr) pipe->read(message);
    return perform(reader);
  };
  const auto without_state = [&program, &child, handle](solo::JobContext ctx, int message) {
    return handle({program, child, ctx, std::nullopt}, message);
  };
  const auto with_state = [&program, &child, handle](Subject::Context<> ctx, int message) {
    return handle({program, child, ctx, ctx}, message);
  };
  const solo::Stream<int> stream = pipe != nullptr ? pipe->channel.stream() : count_slowly(program);
  program.keep(child, actor.state ? actor.state->each(stream, with_state)
                                  : actor.ctx.each(stream, without_state));
  program.maybe_forget(child);
  co_return;
}

Task<> read_states(const Actor& actor) {
  Program& program = actor.program;
  const ControllerRecord* const controller = program.pick_controller();
  // A stopped body keeps its stream, and so holds up `close`, for as long as a child awaits that.
  const auto is_child = [&actor](const JobRecord& job) { return job.parent == &actor.job; };
  if (controller == nullptr || std::ranges::any_of(program.ledger.jobs, is_child)) co_return;
  const auto states = controller->owned->states(solo::StartWith::current_state);
  int last = -1;
  for (int count = 3; count > 0 && (last < 0 || !program.is_ending); --count) {
    const auto state = co_await states.next();
    went_on(actor);
    if (!state) break;
    program.ledger.require(
        std::exchange(last, stamp_of(**state).serial) != stamp_of(**state).serial,
        "a stream gives each state once", actor.job.id);
  }
}

struct Step {
  const char* name;
  Task<> (*take)(const Actor&);
  int weight;
  /// Work beside a job waits for nothing that could be waiting for it, since no rule refuses that.
  bool suits_work_beside;
  bool suits_cleanup;
};

constexpr auto all_steps = std::to_array<Step>({
    {"sleep", &take_a_nap, 6, true, true},
    {"yield", &yield_turn, 4, true, true},
    {"a foreign wait", &wait_at_gate, 1, true, true},
    {"a call", &call_library, 4, true, true},
    {"throw", &throw_error, 2, true, true},
    {"a checkpoint or write", &touch_state, 3, true, false},
    {"until", &wait_for_state, 1, false, false},
    {"read states", &read_states, 1, false, false},
    {"await a job", &wait_for_job, 2, false, true},
    {"await close or cancel_all", &wait_for_controller, 1, false, true},
    {"register", &add_callback, 5, true, true},
    {"unattended", &start_unattended, 1, true, true},
    {"join", &join, 2, true, false},
    {"abandonable", &abandon, 2, true, false},
    {"uncancellable", &hold_requests, 2, true, false},
    {"with_timeout", &limit_time, 3, true, true},
    {"retry", &retry, 1, true, true},
    {"start", &start_child, 2, true, false},
    {"run", &run_child, 3, true, false},
    {"run with a release", &run_child_with_release, 2, true, false},
    {"run_all", &run_group, 2, true, false},
    {"race", &race, 2, true, false},
    {"nursery", &open_nursery, 2, true, false},
    {"each", &follow_stream, 1, true, false},
    {"receive", &receive, 2, true, true},
    {"send", &send_when_room, 2, true, true},
    {"await the event", &wait_for_event, 1, true, true},
    {"hold a permit", &hold_permit, 1, true, true},
    {"take a token", &take_token, 1, true, true},
    {"follow ticks", &follow_ticks, 1, true, true},
    {"supervise", &supervise, 1, true, true},
    {"first_of", &take_first, 3, true, true},
    {"await a remote job", &await_remote_job, 1, true, true},
    {"refer into the state", &refer_into_state, 1, true, false},
    {"spend a batch", &spend_batch, 1, true, true},
});

const Step& pick_step(const Actor& actor) {
  for (;;) {
    const Step& step = all_steps[actor.program.steps.pick(actor.program.dice)];
    const bool is_unguarded = actor.role == Role::beside || actor.timing == Actor::Timing::shielded;
    if (is_unguarded && !step.suits_work_beside) continue;
    if (actor.role != Role::cleanup || step.suits_cleanup) return step;
  }
}

}  // namespace

void went_on(const Actor& actor) {
  if (actor.role != Role::body) return;
  actor.program.ledger.require(!actor.ctx.job().is_cancelled(),
                               "a cancelled body never continues past a wait", actor.job.id);
}

Taste taste_in_steps(Dice& dice) { return {dice, std::span<const Step>(all_steps)}; }

Task<> perform(Actor actor) {
  Program& program = actor.program;
  Ledger& ledger = program.ledger;
  const Witness alive = program.make_witness();
  if (const int depth = std::exchange(actor.job.descent, 0); depth != 0) {
    co_await run_child_at_depth(actor, depth - 1);
  }
  for (int count = program.dice.below(6); count > 0 && program.spend(); --count) {
    const Step& step = pick_step(actor);
    ledger.tell("job %d, role %d: %s", actor.job.id, static_cast<int>(actor.role), step.name);
    try {
      co_await step.take(actor);
    } catch (const Fault& fault) {
      if (!program.dice.one_in(4)) throw;
      ledger.tell("job %d catches error %d", actor.job.id, fault.record->id);
      ++fault.record->catches;
    } catch (const solo::Cancelled&) {
      if (!program.dice.one_in(3)) throw;
      ledger.tell("job %d catches a cancellation", actor.job.id);
    } catch (const solo::Deadlock& refusal) {
      ledger.tell("job %d: %s", actor.job.id, refusal.what());
      ++ledger.tally.deadlocks;
    } catch (const solo::StateError& refusal) {
      ledger.tell("job %d: %s", actor.job.id, refusal.what());
      ledger.require(actor.role == Role::beside, "only work beside a job comes too late",
                     actor.job.id);
    }
    if (actor.role != Role::beside) ledger.job_acted(actor.job);
  }
}

}  // namespace model
