#include "model/remotes.hpp"

#include <optional>
#include <utility>

#include "model/program.hpp"
#include "solo/controller/reasons.hpp"

namespace model {
namespace {

RemoteRecord& add_remote(Program& program) {
  RemoteRecord& remote = program.ledger.remotes.emplace_back();
  remote.id = static_cast<int>(program.ledger.remotes.size());
  return remote;
}

RemoteRecord* pick_remote(Program& program) {
  std::deque<RemoteRecord>& remotes = program.ledger.remotes;
  if (remotes.empty()) return nullptr;
  RemoteRecord& remote = remotes[program.dice.index_below(remotes.size())];
  return remote.handle ? &remote : nullptr;
}

void note_request(const RemoteRecord& remote) {
  JobRecord* const job = remote.job;
  if (remote.was_asked_to_cancel && job != nullptr && !job->is_branch) job->holds_request = true;
}

/// What a call does on the loop.
solo::Job<Value> arrive(Program& program, LaneRecord& lane, RemoteRecord& remote) {
  Ledger& ledger = program.ledger;
  ControllerRecord& controller = lane.controller;
  ++ledger.tally.remote_calls;
  ledger.require(!controller.calls.empty() && controller.calls.front() == &remote,
                 "remote calls arrive once, in order", remote.id);
  ledger.require(controller.owned && !ledger.is_loop_destroyed,
                 "no call arrives after the owner or the loop has gone", remote.id);
  std::erase(controller.calls, &remote);

  JobRecord& job = add_root(program, lane, false);
  ledger.tell("remote %d enqueues job %d", remote.id, job.id);
  job.is_launched = job.is_value_taken = true;
  job.remote = &remote;
  remote.job = &job;
  note_request(remote);
  return enqueue_plain_job(program, job);
}

void make_handle(Program& program) {
  JobRecord* const job = program.pick_job();
  // With no loop, there is no handler for a failure that goes unread.
  if (job == nullptr || !job->typed || !program.loop || !claim_value(*job)) return;
  RemoteRecord& remote = add_remote(program);
  program.ledger.tell("job %d gets remote %d", job->id, remote.id);
  remote.job = job;
  job->remote = &remote;
  remote.handle = job->typed.remote();
}

void judge(Program& program, RemoteRecord& remote, const solo::Outcome<Value>& outcome) {
  Ledger& ledger = program.ledger;
  if (outcome.is_failed()) {
    if (ErrorRecord* const error = error_in(outcome.failed())) error->is_excused = true;
  }
  const JobRecord* job = remote.job;
  if (job == nullptr) {
    const solo::Cancelled* const why = outcome.is_cancelled() ? &outcome.cancelled() : nullptr;
    return ledger.require(
        why != nullptr && ((why->is<solo::FullCancelReason>() && remote.may_be_refused) ||
                           (why->is<solo::ClosedCancelReason>() && !remote.controller->owned) ||
                           (why->is<solo::ShutdownCancelReason>() && ledger.is_loop_destroyed)),
        "a call that never arrived says why", remote.id);
  }
  if (job->handle) {
    ledger.require(job->is_finished() && job->is_done() == outcome.is_done() &&
                       job->is_cancelled() == outcome.is_cancelled(),
                   "a remote job ends as its job does", remote.id);
  }
  while (job->is_shared_handle) job = job->source;
  ledger.require(!outcome.is_done() || outcome.value().serial == job->result,
                 "a remote job has its job's value", remote.id);
}

/// The value can be read only once.
void read_if_finished(Program& program, RemoteRecord& remote) {
  if (!remote.handle.is_finished() || remote.waiters != 0 || std::exchange(remote.is_read, true))
    return;
  program.ledger.tell("remote %d is read", remote.id);
  std::optional<solo::Outcome<Value>> outcome;
  program.from_any_thread([&] { outcome.emplace(remote.handle.wait()); });
  judge(program, remote, *outcome);
}

void drop(Program& program, RemoteRecord& remote) {
  // After the loop, a failure that nobody reads could only be printed.
  if (!program.loop) read_if_finished(program, remote);
  if (remote.waiters != 0 || !remote.handle) return;
  program.ledger.tell("remote %d is dropped", remote.id);
  program.from_any_thread([&] { std::exchange(remote.handle, {}); });
}

}  // namespace

void call_remotely(Program& program) {
  LaneRecord& lane = program.ledger.lanes[program.dice.index_below(program.ledger.lanes.size())];
  ControllerRecord& controller = lane.controller;
  RemoteRecord& remote = add_remote(program);
  program.ledger.tell("remote %d is a call", remote.id);
  remote.controller = &controller;
  // Calls to a controller that has been dropped leave with no word.
  const bool is_exact = controller.owned && program.loop;
  remote.may_be_refused = controller.calls.size() >= controller.call_limit;
  const auto call = [&program, &lane, &remote, alive = program.make_witness()](Subject& /*own*/) {
    return arrive(program, lane, remote);
  };
  program.from_any_thread([&] { remote.handle = controller.remote.call(call); });
  if (!remote.handle.is_finished()) controller.calls.push_back(&remote);
  program.ledger.require(!is_exact || remote.handle.is_finished() == remote.may_be_refused,
                         "a call is refused if and only if it is past the limit", remote.id);
  if (program.dice.one_in(3)) drop(program, remote);
}

void use_remote_job(Program& program) {
  RemoteRecord* const remote = pick_remote(program);
  const int choice = program.dice.below(4);
  if (remote == nullptr || choice == 0) return make_handle(program);
  if (choice == 1) return drop(program, *remote);
  if (choice == 2) return read_if_finished(program, *remote);
  program.ledger.tell("remote %d is asked to cancel", remote->id);
  remote->was_asked_to_cancel = true;
  note_request(*remote);
  program.from_any_thread([&] { remote->handle.cancel(); });
}

solo::Task<> await_remote_job(const Actor& actor) {
  Program& program = actor.program;
  RemoteRecord* const remote = pick_remote(program);
  if (remote == nullptr || remote->waiters != 0 || remote->is_read) co_return;
  program.ledger.tell("job %d awaits remote %d", actor.job.id, remote->id);
  const Counter awaiting(remote->waiters);
  const auto read = [&]() -> solo::Task<> {
    std::optional<solo::Outcome<Value>> outcome;
    try {
      Value value = co_await remote->handle;
      outcome.emplace(solo::Done<Value>{std::move(value)});
    } catch (const solo::Cancelled& cancellation) {
      outcome.emplace(cancellation);
    } catch (...) {
      outcome.emplace(solo::Failed(std::current_exception()));
    }
    remote->is_read = true;
    judge(program, *remote, *outcome);
  };
  // Nothing refuses a cycle of such waits, so it has a limit.
  co_await solo::with_timeout(program.dice.span(), read());
}

void let_remote_jobs_go(Program& program) {
  // By index, as a destructor may add to them.
  for (std::size_t index = 0; index < program.ledger.remotes.size(); ++index) {
    RemoteRecord& remote = program.ledger.remotes[index];
    if (!remote.handle) continue;
    program.ledger.require(remote.handle.is_finished(), "every remote job ends", remote.id);
    if (program.dice.one_in(2)) read_if_finished(program, remote);
    drop(program, remote);
  }
}

}  // namespace model
