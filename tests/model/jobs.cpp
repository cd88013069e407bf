// Jobs of every kind, with random options.
#include <chrono>
#include <type_traits>
#include <vector>

#include "model/borrowing.hpp"
#include "model/program.hpp"

namespace model {
namespace {

using AnyState = Subject::Context<>;
using ReadyState = Subject::Context<Ready>;
using Origin = ErrorRecord::Origin;

/// The value that the job acquired last, if it still owns it.
LeaseRecord* returnable_lease(Ledger& ledger, const JobRecord& job) {
  for (auto lease = ledger.leases.rbegin(); lease != ledger.leases.rend(); ++lease) {
    if (&lease->job == &job && lease->value != nullptr && !lease->is_disowned) return &*lease;
  }
  return nullptr;
}

solo::Task<Value> run_body(Actor actor) {
  Ledger& ledger = actor.program.ledger;
  JobRecord& job = actor.job;
  const Counter running(job.bodies_running);
  ledger.body_started(job, actor.program.now());
  Local local(actor);
  try {
    local.maybe_lend();
    co_await perform(actor);
  } catch (const Fault& fault) {
    job.error = fault.record;
    throw;
  }
  local.leave();
  LeaseRecord* const lease = returnable_lease(ledger, job);
  ledger.tell("job %d returns", job.id);
  if (lease != nullptr && actor.program.dice.one_in(2)) {
    lease->is_returned = true;
    job.result = lease->value->serial;
    co_return std::move(*lease->value);
  }
  Value value = actor.program.make_value();
  job.result = value.serial;
  co_return value;
}

/// What every callable that a job owns captures.
struct Captures {
  Captures(Program& owner, JobRecord& record)
      : program(owner), job(record), alive(owner.make_witness()) {}

  Program& program;
  JobRecord& job;
  Witness alive;
};

template <class Context>
struct Body : Captures {
  using Captures::Captures;
  solo::Task<Value> operator()(Context ctx) const {
    if constexpr (std::is_same_v<Context, solo::JobContext>) {
      return run_body({program, job, ctx, std::nullopt});
    } else {
      return run_body({program, job, ctx, ctx});
    }
  }
};

/// A body that is no coroutine.
template <class Context>
struct InstantBody : Captures {
  using Captures::Captures;
  Value operator()(Context /*ctx*/) const {
    program.ledger.body_started(job, program.now());
    program.reenter("a body", Origin::body, &job);
    Value value = program.make_value();
    job.result = value.serial;
    return value;
  }
};

struct ContinuationBody : Captures {
  using Captures::Captures;
  solo::Task<Value> operator()(solo::JobContext ctx, Value&& value) const {
    const JobRecord* giver = job.source;
    while (giver->is_shared_handle) giver = giver->source;
    program.ledger.require(value.serial == giver->result, "a continuation gets its source's value",
                           job.id);
    return run_body({program, job, ctx, std::nullopt});
  }
};

template <class Cause>
struct Handler : Captures {
  using Captures::Captures;
  std::optional<State> operator()(const State& /*state*/, const Cause& /*cause*/) const {
    program.ledger.handler_called(job, std::is_same_v<Cause, solo::Failed>);
    program.reenter("a state handler");
    if (program.dice.one_in(3)) return std::nullopt;
    return program.next_state(job.id);
  }
};

struct CanStart : Captures {
  using Captures::Captures;
  bool operator()(const State& /*state*/) const {
    program.reenter("can_start", Origin::rule, &job);
    return !program.dice.one_in(4);
  }
};

struct KeepWhile : Captures {
  using Captures::Captures;
  bool operator()(const State& state) const {
    if (job.has_unsound_rule && program.dice.one_in(3) && program.spend()) {
      program.ledger.tell("in keep_while of job %d:", job.id);
      throw program.ledger.make_fault(Origin::rule, &job);
    }
    return !is_taboo(state, job.taboo);
  }
};

struct IsExpected : Captures {
  using Captures::Captures;
  bool operator()(const solo::Failed& failure) const {
    program.reenter("is_expected_error");
    ErrorRecord* const error = error_in(failure);
    if (error == nullptr || error->id % 2 != 0) return false;
    error->is_excused = true;
    return true;
  }
};

bool uses_option(Program& program) { return program.dice.one_in(program.option_rarity); }

solo::Key key_of(int key) { return key != 0 ? solo::Key(key) : solo::Key(); }

/// A long one must never fall due.
void draw_timeout(Program& program, JobRecord& job) {
  if (!uses_option(program)) return;
  job.timeout = program.dice.one_in(4) ? std::chrono::hours(1) : program.dice.span(1);
}

void draw_limits(Program& program, JobRecord& job) {
  job.cancellable = !uses_option(program);
  if (job.cancellable) draw_timeout(program, job);
}

void describe(Program& program, const JobRecord& job, const char* kind) {
  program.ledger.tell("job %d is %s: key %d, cancellable %d, timeout %d ms, ready %d, taboo %d",
                      job.id, kind, job.key, job.cancellable,
                      static_cast<int>(job.timeout.value_or(solo::Duration()).count() / 1000000),
                      job.needs_ready, job.taboo.value_or(-1));
}

template <class W>
solo::SoloJobOptions<State, W> draw_solo_options(Program& program, JobRecord& job) {
  draw_limits(program, job);
  solo::SoloJobOptions<State, W> options{
      .key = key_of(job.key), .cancellable = job.cancellable, .timeout = job.timeout};
  if (uses_option(program)) options.can_start = CanStart(program, job);
  if (uses_option(program)) {
    job.taboo = program.dice.below(5);
    job.has_unsound_rule = program.dice.one_in(5);
    options.keep_while = KeepWhile(program, job);
  }
  if (uses_option(program)) {
    job.has_handlers = true;
    options.if_failed = Handler<solo::Failed>(program, job);
    options.if_cancelled = Handler<solo::Cancelled>(program, job);
  }
  if (uses_option(program)) options.is_expected_error = IsExpected(program, job);
  describe(program, job, "a controller's");
  return options;
}

std::shared_ptr<solo::JobObserver> draw_observer(Program& program, JobRecord& job) {
  if (!uses_option(program)) return nullptr;
  job.has_hooks = true;
  return make_observer(program);
}

solo::JobOptions draw_plain_options(Program& program, JobRecord& job) {
  draw_limits(program, job);
  describe(program, job, "plain");
  return {.cancellable = job.cancellable,
          .timeout = job.timeout,
          .observer = draw_observer(program, job)};
}

template <class Handle>
Handle kept(Program& program, JobRecord& job, Handle handle) {
  program.keep(job, handle);
  job.typed = handle;
  return handle;
}

}  // namespace

solo::SoloJob<Value> make_solo_job(Program& program, JobRecord& job) {
  job.has_hooks = job.lane->controller.has_hooks && job.lane->controller.subject != nullptr;
  job.needs_ready = uses_option(program);
  const auto make = [&](auto& lane) -> solo::SoloJob<Value> {
    if (job.needs_ready) {
      return lane.job(draw_solo_options<Ready>(program, job), Body<ReadyState>(program, job));
    }
    auto options = draw_solo_options<State>(program, job);
    if (program.dice.one_in(6)) {
      return lane.job(std::move(options), InstantBody<AnyState>(program, job));
    }
    return lane.job(std::move(options), Body<AnyState>(program, job));
  };
  return kept(program, job, with_lane(*job.lane, make));
}

solo::DeferredJob<Value> make_deferred_job(Program& program, JobRecord& job) {
  solo::JobOptions options = draw_plain_options(program, job);
  if (program.dice.one_in(6)) {
    return kept(program, job,
                solo::deferred(std::move(options), InstantBody<solo::JobContext>(program, job)));
  }
  return kept(program, job,
              solo::deferred(std::move(options), Body<solo::JobContext>(program, job)));
}

JobRecord& add_child(const Actor& parent) {
  JobRecord& child = parent.program.ledger.add_job();
  child.parent = &parent.job;
  child.lane = parent.job.lane;
  child.has_hooks = parent.job.has_hooks;
  return child;
}

void inherit_rules(JobRecord& child) {
  child.needs_ready = child.parent->needs_ready;
  child.taboo = child.parent->taboo;
  child.has_unsound_rule = child.parent->has_unsound_rule;
}

solo::ChildJob<Value> make_child_job(const Actor& parent, JobRecord& job) {
  Program& program = parent.program;
  if (!parent.state) return make_deferred_job(program, job);
  if (program.dice.one_in(2)) return make_solo_job(program, job);
  inherit_rules(job);
  draw_timeout(program, job);
  describe(program, job, "from ctx.child");
  return kept(program, job,
              parent.state->child({.timeout = job.timeout}, Body<AnyState>(program, job)));
}

solo::Job<Value> enqueue_plain_job(Program& program, JobRecord& job) {
  job.has_hooks = job.lane->controller.has_hooks;
  const auto enqueue = [&](auto& lane) -> solo::Job<Value> {
    if (program.dice.one_in(2)) return lane.enqueue(InstantBody<AnyState>(program, job));
    return lane.enqueue(Body<AnyState>(program, job));
  };
  return kept(program, job, with_lane(*job.lane, enqueue));
}

solo::Job<Value> spawn_job(Program& program, JobRecord& job) {
  solo::JobOptions options = draw_plain_options(program, job);
  return kept(program, job,
              solo::spawn(*program.loop, std::move(options), Body<solo::JobContext>(program, job)));
}

solo::Job<Value> continue_job(Program& program, JobRecord& job) {
  const solo::Job<Value> source = job.source->typed;
  solo::FollowerOptions options{.observer = draw_observer(program, job)};
  return kept(program, job, source.then(std::move(options), ContinuationBody(program, job)));
}

solo::Job<Value> share_job(Program& program, JobRecord& job) {
  const solo::Job<Value> source = job.source->typed;
  return kept(program, job, source.shared({.observer = draw_observer(program, job)}));
}

void add_accumulator(Program& program, LaneRecord& lane) {
  Dice& dice = program.dice;
  program.ledger.accumulators.push_back({.lane = lane});
  AccumulatorRecord& accumulator = program.ledger.accumulators.back();
  accumulator.key = dice.below(3);
  accumulator.policy = static_cast<solo::AccumulationPolicy>(dice.below(3));
  if (dice.one_in(3)) accumulator.capacity = 1 + dice.index_below(4);
  const auto span = dice.span(1);
  if (dice.one_in(3)) {
    accumulator.timing = solo::throttle(span, {.start_at_once = dice.one_in(2)});
  } else if (dice.one_in(2)) {
    accumulator.timing = solo::debounce(span, dice.one_in(2) ? dice.span(2) : solo::Timeout());
  }
  const auto body = [&program, alive = program.make_witness()](AnyState ctx,
                                                               const std::vector<int>& events) {
    JobRecord& group = *program.ledger.find(ctx.job());
    program.ledger.require(events == group.events, "a group gets its own events, in order",
                           group.id);
    return run_body({program, group, ctx, ctx});
  };
  accumulator.handle = with_lane(lane, [&](auto& queue) {
    return queue.template collect<int>({.key = key_of(accumulator.key),
                                        .policy = accumulator.policy,
                                        .timing = accumulator.timing,
                                        .capacity = accumulator.capacity},
                                       body);
  });
}

bool claim_value(JobRecord& job) {
  if (job.is_shared_handle) return claim_value(*job.source);
  return !std::exchange(job.is_value_taken, true);
}

}  // namespace model
