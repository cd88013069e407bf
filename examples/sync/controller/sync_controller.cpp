#include "controller/sync_controller.hpp"

#include <stdexcept>
#include <system_error>
#include <utility>

namespace solo_sync {
namespace {

bool is_running(const State& state) { return !state.paused; }

/// Such an error needs no more than its place in the state, and none if the file was cancelled as
/// it failed. Any other is a bug, and goes to the uncaught handler too.
bool is_worded_for_user(const solo::Failed& failure) { return failure.is<std::runtime_error>(); }

/// A change of the state that moves one file on.
auto move_on(FileId id, Phase phase, std::uint64_t sent = 0, std::string error = {}) {
  return [=](State& state) { state.put({id, state.files.find(id)->entry, phase, sent, error}); };
}

}  // namespace

SyncController::SyncController(solo::Init init, std::unique_ptr<Transport> transport,
                               Settings settings)
    : Controller(init, State{}),
      transport_(std::move(transport)),
      settings_(std::move(settings)),
      transfers_(pool("transfers", settings_.concurrency)) {}

FileId SyncController::add(Entry entry) {
  if (is_closed()) throw std::logic_error("an entry was added to a sync that is closed");
  if (find_job(entry.path)) throw std::logic_error(entry.path + " is being sent already");
  const FileStatus added{current_state()->files.size(), std::make_shared<Entry>(std::move(entry))};
  queue_file(added);
  external_update([&](State& state) { state.put(added); });
  return added.id;
}

void SyncController::cancel(FileId id) {
  const FileStatus status = file(id);
  if (const solo::AnyJob job = find_job(status.entry->path); job && !status.is_over()) job.cancel();
}

void SyncController::retry(FileId id) {
  const FileStatus last = file(id);
  if (last.phase == Phase::copied || find_job(last.entry->path) || is_closed()) return;
  queue_file(last);
  external_update(move_on(id, Phase::queued));
}

void SyncController::set_paused(bool paused) {
  if (is_finished()) return;
  external_update([paused](State& state) {
    state.paused = paused;
    state.changed.reset();
  });
}

FileStatus SyncController::file(FileId id) const { return current_state()->files.at(id).row; }

// [root]
void SyncController::queue_file(const FileStatus& file) {
  const solo::Job<> job = transfers_.enqueue(
      {.key = file.entry->path, .is_expected_error = is_worded_for_user},
      [this, id = file.id, entry = file.entry](Context<> ctx) { return send(ctx, id, *entry); });

  // A continuation holds no place in the queue, so the next file does not wait for the report.
  const solo::Job<> report = job.then([this, entry = file.entry](solo::JobContext) {
    if (settings_.report) settings_.report(*entry);
  });

  job.when_finished([this, id = file.id, report](const solo::Outcome<>& outcome) {
    // The chain's last link answers for a failure.
    if (outcome.is_failed() && is_worded_for_user(outcome.failed())) report.ignore_failure();
    if (!outcome.is_done()) record_setback(id, outcome);
  });
}
// [/root]

// [children]
solo::Task<> SyncController::send(Context<> ctx, FileId id, const Entry& entry) {
  co_await ctx.until(is_running);
  if (entry.error) throw std::system_error(entry.error, "cannot read");
  ctx.update(move_on(id, Phase::copying));

  // One child follows the progress into the state, while another does the copying.
  const solo::Channel<std::uint64_t> progress;
  const auto follower = ctx.each(progress, [id](Context<> child, std::uint64_t sent) {
    child.update(move_on(id, Phase::copying, sent));
  });
  const auto copy = ctx.child(
      [this, &entry, progress](Context<> child) { return transfer(child, entry, progress); });
  co_await ctx.run(copy);
  co_await follower;

  // Still in the file's own place in the queue, and skipped if the job has been cancelled.
  ctx.update(move_on(id, Phase::copied, entry.size));
}
// [/children]

solo::Task<> SyncController::transfer(Context<> ctx, const Entry& entry,
                                      solo::Channel<std::uint64_t> progress) {
  // However this child ends, the follower must, since the parent ends after both.
  ctx.on_dispose([progress] { progress.close(); });
  const auto& step = ctx.make<Progress>([ctx, progress](std::uint64_t sent) -> solo::Task<> {
    progress.send(sent);
    co_await ctx.until(is_running);
  });
  return transport_->send(ctx, entry, step);
}

void SyncController::record_setback(FileId id, const solo::AnyOutcome& outcome) {
  // A cancellation can come between the record of the copy and the job's end. It stops the
  // continuation, although the file has arrived.
  if (const FileStatus status = file(id); status.phase == Phase::copied) {
    if (settings_.report) settings_.report(*status.entry);
    return;
  }
  external_update(outcome.is_cancelled()
                      ? move_on(id, Phase::cancelled)
                      : move_on(id, Phase::failed, 0, outcome.failed().message()));
}

}  // namespace solo_sync
