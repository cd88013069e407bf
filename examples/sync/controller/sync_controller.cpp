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
auto move_on(FileStatus& file, Phase phase, std::uint64_t sent = 0, std::string error = {}) {
  return [&file, phase, sent, error = std::move(error)](State& state) {
    state.totals.remove(file);
    file.phase = phase;
    file.sent = sent;
    file.error = error;
    state.totals.add(file);
    state.files.set(file.id, file);
    state.changed = file;
  };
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
  const FileId id = files_.size();
  File& file = files_.emplace_back(File{{id, std::make_shared<Entry>(std::move(entry))}});
  queue_file(file);
  external_update([&](State& state) {
    state.totals.add(file.status);
    state.files.set(id, file.status);
    state.changed = file.status;
  });
  return id;
}

void SyncController::cancel(FileId id) {
  if (const solo::Job<> running = files_.at(id).job) running.cancel();
}

void SyncController::retry(FileId id) {
  File& file = files_.at(id);
  if (file.job || file.status.phase == Phase::copied || is_closed()) return;
  queue_file(file);
  external_update(move_on(file.status, Phase::queued));
}

void SyncController::set_paused(bool paused) {
  if (is_finished()) return;
  external_update([paused](State& state) {
    state.paused = paused;
    state.changed.reset();
  });
}

// [root]
void SyncController::queue_file(File& file) {
  file.job =
      transfers_.enqueue({.key = file.status.entry->path, .is_expected_error = is_worded_for_user},
                         [this, &file](Context<> ctx) { return send(ctx, file); });

  // A continuation holds no place in the queue, so the next file does not wait for the report.
  const solo::Job<> report = file.job.then([this, &file](solo::JobContext) {
    if (settings_.report) settings_.report(*file.status.entry);
  });

  file.job.when_finished([this, &file, report](const solo::Outcome<>& outcome) {
    // The chain's last link answers for a failure.
    if (outcome.is_failed() && is_worded_for_user(outcome.failed())) report.ignore_failure();
    file.job = {};
    if (!outcome.is_done()) record_setback(file, outcome);
  });
}
// [/root]

// [children]
solo::Task<> SyncController::send(Context<> ctx, File& file) {
  const Entry& entry = *file.status.entry;
  co_await ctx.until(is_running);
  if (entry.error) throw std::system_error(entry.error, "cannot read");
  ctx.update(move_on(file.status, Phase::copying));

  // One child follows the progress into the state, while another does the copying.
  const solo::Channel<std::uint64_t> progress;
  const auto follower = ctx.each(progress, [&file](Context<> child, std::uint64_t sent) {
    child.update(move_on(file.status, Phase::copying, sent));
  });
  const auto copy = ctx.child(
      [this, &entry, progress](Context<> child) { return transfer(child, entry, progress); });
  co_await ctx.run(copy);
  co_await follower;

  // Still in the file's own place in the queue, and skipped if the job has been cancelled.
  ctx.update(move_on(file.status, Phase::copied, entry.size));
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

void SyncController::record_setback(File& file, const solo::AnyOutcome& outcome) {
  FileStatus& status = file.status;
  // A cancellation can come between the record of the copy and the job's end. It stops the
  // continuation, although the file has arrived.
  if (status.phase == Phase::copied) {
    if (settings_.report) settings_.report(*status.entry);
    return;
  }
  external_update(outcome.is_cancelled()
                      ? move_on(status, Phase::cancelled)
                      : move_on(status, Phase::failed, 0, outcome.failed().message()));
}

}  // namespace solo_sync
