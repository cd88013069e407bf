// The synchronous calls that come from outside, from bodies and from callbacks.
#include <algorithm>
#include <array>
#include <vector>

#include "model/program.hpp"
#include "model/remotes.hpp"

namespace model {
namespace {

template <class Reason>
bool has_ended_as(const solo::AnyJob& job) {
  return job.is_finished() && job.is_cancelled() && job.outcome()->cancelled().is<Reason>();
}

bool is_open(const ControllerRecord& controller) {
  return controller.subject != nullptr && !controller.subject->is_closed();
}

bool accepts_cancellation(const JobRecord& job) {
  return job.is_running() && job.cancellable && job.sections == 0 && !job.may_be_committed();
}

solo::Queue queue_of(LaneRecord& lane) {
  return with_lane(lane, [](auto& face) { return face.queue(); });
}

/// What the ledger knows of the roots that a call is about to affect.
struct Roots {
  template <class F>
  Roots(Program& program, F is_concerned) : is_exact(program.callback_depth == 0) {
    for (JobRecord& job : program.ledger.jobs) {
      if (job.lane == nullptr || !job.is_launched || !is_concerned(job)) continue;
      if (!job.handle) is_exact = false;
      if (job.is_waiting()) queued.push_back(&job);
      if (job.is_running()) running.push_back(&job);
    }
  }

  /// The job that a droppable call should return, or null.
  JobRecord* match() const {
    if (!queued.empty()) return *std::ranges::max_element(queued, {}, &JobRecord::rank);
    return !running.empty() && !running.front()->is_cancelled() ? running.front() : nullptr;
  }
  bool has_replaceable() const { return std::ranges::any_of(queued, &JobRecord::cancellable); }

  void require_removed(Ledger& ledger, bool is_forced, const char* property) const {
    for (const JobRecord* job : queued) {
      if (is_exact && (job->cancellable || is_forced)) {
        ledger.require(!job->is_waiting(), property, job->id);
      }
    }
  }
  void require_cancelled(Ledger& ledger, const char* property) const {
    for (const JobRecord* job : running) {
      if (is_exact && accepts_cancellation(*job))
        ledger.require(job->is_cancelled(), property, job->id);
    }
  }

  std::vector<JobRecord*> queued;
  std::vector<JobRecord*> running;
  /// No root has been forgotten, and the library is not halfway through a change.
  bool is_exact;
};

void enqueue_with_policy(Program& program) {
  Ledger& ledger = program.ledger;
  LaneRecord* const lane = program.pick_lane();
  if (lane == nullptr) return;
  solo::Placement placement{.first = program.dice.one_in(5)};
  JobRecord& job = add_root(program, *lane, placement.first);
  job.key = program.dice.below(3);
  if (job.key != 0) placement.policy = static_cast<solo::Policy>(program.dice.below(4));
  const solo::SoloJob<Value> made = make_solo_job(program, job);
  ledger.tell("job %d is enqueued with %d places: policy %d, first %d", job.id,
              static_cast<int>(lane->places), static_cast<int>(placement.policy), placement.first);

  const Roots rivals(
      program, [&](const JobRecord& other) { return other.lane == lane && other.key == job.key; });
  const bool drops = placement.policy == solo::Policy::droppable;
  const bool replaces = placement.policy >= solo::Policy::replace;
  const JobRecord* const match = drops ? rivals.match() : nullptr;
  const bool was_open = is_open(lane->controller);
  const solo::Queue queue = queue_of(*lane);
  const bool was_full = lane->capacity && queue.length() >= *lane->capacity;
  const bool has_room = !was_full || (replaces && rivals.has_replaceable());

  job.is_launched = true;
  job.is_shared_only = drops;
  // Whichever job is returned can have no continuation from now on.
  for (JobRecord& other : ledger.jobs) {
    if (drops && other.lane == lane && other.key == job.key) other.is_shared_only = true;
  }
  const solo::AnyJob served = with_lane(
      *lane, [&](auto& face) -> solo::AnyJob { return face.enqueue_job(made, placement); });

  ledger.require(!lane->capacity || queue.length() <= *lane->capacity,
                 "a queue stays within its capacity", job.id);
  if (!was_open) {
    ledger.require(made.is_finished(), "a closed controller takes no job", job.id);
  } else if (rivals.is_exact) {
    ledger.require(served == (match != nullptr ? match->handle : job.handle),
                   "only a droppable call returns another job: the last of its key", job.id);
    ledger.require(has_ended_as<solo::FullCancelReason>(made) == (!has_room && match == nullptr),
                   "a job is turned away if and only if the queue is full", job.id);
    if (replaces && has_room) rivals.require_removed(ledger, false, "a newer job replaces its key");
    if (placement.policy == solo::Policy::restart && !made.is_finished()) {
      rivals.require_cancelled(ledger, "restart cancels the running job");
    }
  }
  program.maybe_forget(job);
}

void enqueue_plain(Program& program) {
  LaneRecord* const lane = program.pick_lane();
  if (lane == nullptr) return;
  JobRecord& job = add_root(program, *lane, false);
  program.ledger.tell("job %d is enqueued with no options", job.id);
  job.is_launched = true;
  enqueue_plain_job(program, job);
  program.maybe_forget(job);
}

/// The group that the accumulator's next event must join, or null.
const JobRecord* open_group(Program& program, const AccumulatorRecord& accumulator,
                            const Roots& roots) {
  const JobRecord* group = nullptr;
  for (const JobRecord* job : roots.queued) {
    if (job->accumulator == &accumulator) group = job;
  }
  if (group == nullptr) return nullptr;
  if (accumulator.policy == solo::AccumulationPolicy::adjacent && roots.match() != group) {
    return nullptr;
  }
  const solo::Timing& timing = accumulator.timing;
  if (timing.kind != solo::Timing::Kind::debounce) return group;
  const bool is_sealed =
      program.now() >= group->last_event + timing.span ||
      (timing.max_wait && program.now() >= group->first_event + *timing.max_wait);
  return is_sealed ? nullptr : group;
}

void add_event(Program& program) {
  Ledger& ledger = program.ledger;
  if (ledger.accumulators.empty()) return;
  AccumulatorRecord& accumulator =
      ledger.accumulators[program.dice.index_below(ledger.accumulators.size())];
  LaneRecord& lane = accumulator.lane;
  const Roots roots(program, [&](const JobRecord& job) { return job.lane == &lane; });
  const JobRecord* const expected = open_group(program, accumulator, roots);
  std::size_t waiting = 0;
  for (const JobRecord* job : roots.queued) {
    if (job->accumulator == &accumulator) waiting += job->events.size();
  }
  const bool is_full = accumulator.capacity && waiting >= *accumulator.capacity;
  const bool was_open = is_open(lane.controller);

  const int event = ++ledger.last_serial;
  const solo::SoloJob<Value> served = accumulator.handle.add(event);
  JobRecord* group = ledger.find(served);
  if (roots.is_exact && was_open) {
    ledger.require(!is_full || has_ended_as<solo::FullCancelReason>(served),
                   "an accumulator stays within its capacity", event);
    // In the instant that a debounce ends, its timer may or may not have come first.
    const bool may_differ = accumulator.timing.kind == solo::Timing::Kind::debounce && !expected;
    ledger.require(is_full || may_differ || group == expected, "an event joins the open group",
                   event);
  }
  if (group == nullptr) {
    group = &add_root(program, lane, false);
    group->accumulator = &accumulator;
    group->key = accumulator.key;
    group->has_hooks = lane.controller.has_hooks;
    group->is_launched = group->is_shared_only = true;
    group->first_event = program.now();
    group->typed = served;
    program.keep(*group, served);
  } else if (accumulator.policy == solo::AccumulationPolicy::replace) {
    group->rank = ++lane.tail;
  }
  ledger.tell("event %d goes to job %d", event, group->id);
  group->events.push_back(event);
  group->last_event = program.now();
}

void start_plain(Program& program) {
  if (program.loop == nullptr) return;
  JobRecord& job = program.ledger.add_job();
  job.is_launched = true;
  if (program.dice.one_in(2)) {
    spawn_job(program, job);
  } else {
    make_deferred_job(program, job).start(*program.loop);
  }
  program.maybe_forget(job);
}

void follow(Program& program) {
  JobRecord* const source = program.pick_job();
  // With no loop, there is no uncaught handler for a follower's failure.
  if (source == nullptr || !source->typed || source->has_continuation || !program.loop) return;
  const bool continues = !source->has_handles && !source->is_shared_only &&
                         !program.dice.one_in(3) && claim_value(*source);
  JobRecord& job = program.ledger.add_job();
  program.ledger.tell("job %d %s job %d", job.id, continues ? "continues" : "shares", source->id);
  job.source = source;
  if (!source->is_finished())
    job.pinned = source->lane != nullptr ? &source->lane->controller : source->pinned;
  job.is_launched = true;
  job.is_shared_handle = !continues;
  (continues ? source->has_continuation : source->has_handles) = true;
  continues ? continue_job(program, job) : share_job(program, job);
  program.maybe_forget(job);
}

void cancel(Program& program) {
  Ledger& ledger = program.ledger;
  JobRecord* const job = program.pick_job();
  if (job == nullptr) return;
  ledger.tell("job %d is asked to cancel", job->id);
  const solo::AnyJob handle = job->handle;
  const bool was_cancelled = handle.is_cancelled();
  const bool must_accept = accepts_cancellation(*job);
  const bool must_hold = job->is_running() && job->cancellable && job->sections != 0;
  const bool must_refuse =
      job->is_finished() || (!job->cancellable && (job->is_running() || handle.is_queued()));
  const bool must_end = handle.is_queued() && job->cancellable;
  handle.cancel();
  if (must_hold && !job->is_branch) job->holds_request = true;
  ledger.require(!must_accept || handle.is_cancelled(), "a request is accepted at once", job->id);
  ledger.require(!must_end || handle.is_finished(), "a queued job ends at once", job->id);
  ledger.require(!(must_hold || must_refuse) || handle.is_cancelled() == was_cancelled,
                 "a request is held, refused or ignored", job->id);
}

void cancel_all(Program& program) {
  ControllerRecord* const controller = program.pick_controller();
  if (controller == nullptr) return;
  const bool is_forced = program.dice.one_in(2);
  program.ledger.tell("cancel_all, force %d", is_forced);
  const Roots roots(program,
                    [&](const JobRecord& job) { return &job.lane->controller == controller; });
  controller->owned->cancel_all({.force = is_forced});
  roots.require_removed(program.ledger, is_forced, "cancel_all clears the queues");
  roots.require_cancelled(program.ledger, "cancel_all cancels the running roots");
}

void clear_queue(Program& program) {
  LaneRecord* const lane = program.pick_lane();
  if (lane == nullptr) return;
  const bool is_forced = program.dice.one_in(2);
  program.ledger.tell("a queue is cleared, force %d", is_forced);
  const Roots roots(program, [&](const JobRecord& job) { return job.lane == lane; });
  const solo::Queue queue = queue_of(*lane);
  if (roots.is_exact) {
    program.ledger.require(queue.length() == roots.queued.size(), "a queue knows its length");
  }
  queue.remove_where(
      [&program](const solo::AnyJob& /*job*/) {
        program.meddle("a predicate of the queue");
        return true;
      },
      {.force = is_forced});
  roots.require_removed(program.ledger, is_forced, "a removal takes all that match");
}

void write(Program& program) {
  ControllerRecord* const controller = program.pick_controller();
  if (controller == nullptr || controller->owned->is_finished()) return;
  controller->owned->external_set_state(program.next_state(0));
}

void subscribe_or_leave(Program& program) {
  ControllerRecord* const controller = program.pick_controller();
  if (controller == nullptr) return;
  std::vector<solo::Subscription>& subscriptions = controller->subscriptions;
  if (!subscriptions.empty() && program.dice.one_in(3)) {
    program.ledger.tell("a listener leaves");
    return subscriptions[program.dice.index_below(subscriptions.size())].cancel();
  }
  program.ledger.tell("a listener comes");
  subscriptions.push_back(controller->owned->subscribe(
      [&program, controller, index = subscriptions.size(), alive = program.make_witness()] {
        program.ledger.require(controller->subscriptions[index].is_active(),
                               "a listener that has left is not called");
        program.reenter("a state listener");
      }));
}

void close(Program& program) {
  ControllerRecord* const controller = program.pick_controller();
  if (controller == nullptr || !program.dice.one_in(3)) return;
  const bool drains = program.dice.one_in(2);
  program.ledger.tell("close, drain %d", drains);
  const Roots roots(program,
                    [&](const JobRecord& job) { return &job.lane->controller == controller; });
  const bool was_cancelling = controller->owned->is_closed() && !controller->owned->is_draining();
  controller->closing =
      controller->owned->close(drains ? solo::CloseMode::drain : solo::CloseMode::cancel);
  if (drains || was_cancelling) return;
  roots.require_removed(program.ledger, true, "close clears the queues");
  roots.require_cancelled(program.ledger, "close cancels the running roots");
}

void drop_controller(Program& program) {
  ControllerRecord* const controller = program.pick_controller();
  if (controller == nullptr || !(controller->closing || program.dice.one_in(4))) return;
  Ledger& ledger = program.ledger;
  ledger.tell("a controller is dropped");
  const Roots roots(program, [&](const JobRecord& job) {
    return &job.lane->controller == controller && (job.is_cancelled() || accepts_cancellation(job));
  });
  // The destructors of its listeners come first, and may do anything.
  const bool is_exact = !program.meddles_in_destructors;
  const std::optional<bool> loses = would_lose_jobs(program, *controller, !program.loop);
  const int earlier_reports = std::exchange(ledger.drain_reports, 0);
  controller->owned.reset();
  const int reports = std::exchange(ledger.drain_reports, earlier_reports);
  ledger.require(is_exact && loses ? reports == *loses : reports <= 1,
                 "a drop that cuts a drain short reports the loss");
  if (!program.is_outside() || !is_exact) return;
  for (const JobRecord* root : roots.running) {
    ledger.require(!root->has_locals || root->has_abandoned || ledger.may_linger(*root),
                   "a drop destroys the locals of each body that can stop at once", root->id);
  }
}

void listen(Program& program) {
  JobRecord* const job = program.pick_job();
  if (job == nullptr) return;
  const bool is_for_end = program.dice.one_in(2);
  CallbackRecord& callback =
      program.add_callback(*job, is_for_end ? Kind::when_finished : Kind::when_cancelled);
  const auto listener = [&program, &callback, alive = program.make_witness()] {
    program.ledger.callback_called(callback);
    program.reenter("a job's listener");
  };
  const solo::AnyJob handle = job->handle;
  callback.remover = is_for_end ? handle.when_finished(listener) : handle.when_cancelled(listener);
  callback.is_registered = true;
}

void remove_callback(Program& program) {
  std::deque<CallbackRecord>& callbacks = program.ledger.callbacks;
  if (callbacks.empty()) return;
  CallbackRecord& callback = callbacks[program.dice.index_below(callbacks.size())];
  if (!callback.is_registered || callback.is_removed) return;
  program.ledger.tell("job %d loses a callback of kind %d", callback.job.id,
                      static_cast<int>(callback.kind));
  callback.is_removed = true;
  callback.is_removed_late = callback.kind > Kind::discard && program.callback_depth != 0;
  callback.remover();
}

void observe(Program& program) {
  JobRecord* const job = program.pick_job();
  if (job == nullptr || !job->typed) return;
  const bool ignores = program.dice.one_in(2);
  program.ledger.tell("job %d is %s", job->id, ignores ? "ignored" : "observed");
  if (!job->is_finished()) job->needs_no_answer = true;
  (ignores ? job->is_ignored : job->is_observed) = true;
  ignores ? job->typed.ignore_failure() : static_cast<void>(job->typed.done());
}

void open_gate(Program& program) {
  if (program.gates.empty()) return;
  const std::size_t index = program.dice.index_below(program.gates.size());
  program.ledger.tell("gate %d opens", static_cast<int>(index));
  program.gates[index].open();
}

/// Puts an action between two turns of the jobs.
void post(Program& program) {
  if (program.loop == nullptr) return;
  program.loop->post([&program, alive = program.make_witness()] {
    if (program.dice.one_in(2)) return post(program);
    program.ledger.tell("on a turn of its own:");
    if (program.spend()) program.act();
  });
}

void inspect(Program& program) {
  const ControllerRecord* const controller = program.pick_controller();
  if (controller == nullptr) return;
  const solo::Pending pending = controller->owned->pending();
  program.ledger.tell("%s", to_string(pending).c_str());
  const Roots roots(program,
                    [&](const JobRecord& job) { return &job.lane->controller == controller; });
  for (const JobRecord* root : roots.running) {
    program.ledger.require(
        std::ranges::count(pending.entries, root->handle, &solo::PendingEntry::job) == 1,
        "pending lists each running root", root->id);
  }
}

struct Action {
  void (*take)(Program&);
  int weight;
};

constexpr auto all_actions = std::to_array<Action>({
    {&enqueue_with_policy, 10},
    {&enqueue_plain, 3},
    {&add_event, 5},
    {&start_plain, 3},
    {&follow, 3},
    {&cancel, 6},
    {&cancel_all, 1},
    {&clear_queue, 1},
    {&write, 3},
    {&subscribe_or_leave, 1},
    {&close, 1},
    {&drop_controller, 1},
    {&listen, 2},
    {&remove_callback, 1},
    {&observe, 1},
    {&open_gate, 2},
    {&use_channel, 4},
    {&set_or_reset, 1},
    {&call_remotely, 3},
    {&use_remote_job, 3},
    {&post, 4},
    {&inspect, 1},
});

}  // namespace

JobRecord& add_root(Program& program, LaneRecord& lane, bool first) {
  JobRecord& job = program.ledger.add_job();
  job.lane = &lane;
  job.rank = first ? --lane.head : ++lane.tail;
  job.may_have_missed_its_turn = first && program.callback_depth != 0;
  return job;
}

std::optional<bool> would_lose_jobs(Program& program, const ControllerRecord& controller,
                                    bool is_forced) {
  if (!controller.owned || !controller.owned->is_draining()) return false;
  const Roots roots(program,
                    [&](const JobRecord& job) { return &job.lane->controller == &controller; });
  if (!roots.is_exact) return std::nullopt;
  return !roots.queued.empty() || std::ranges::any_of(roots.running, [&](const JobRecord* job) {
    return !job->is_cancelled() && (job->cancellable || is_forced);
  });
}

Taste taste_in_actions(Dice& dice) { return {dice, std::span<const Action>(all_actions)}; }

void Program::act() {
  const Counter acting(nesting_);
  if (!nests_loops || loop == nullptr || !dice.one_in(3))
    return all_actions[actions.pick(dice)].take(*this);
  ledger.tell("a nested batch begins");
  const Counter inside(callback_depth);
  loop->run_batch();
  ledger.tell("the nested batch ends");
}

}  // namespace model
