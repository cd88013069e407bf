#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <solo/solo.hpp>

#include "controller/state.hpp"
#include "controller/transport.hpp"

namespace solo_sync {

struct Settings {
  std::size_t concurrency = 1;  ///< How many files are in flight at once.
  /// Hears of each entry that has arrived. The next file does not wait for it.
  std::function<void(const Entry&)> report{};
};

/// Sends entries through a transport, one root job for each. It knows nothing of disks, networks
/// or screens. `close(solo::CloseMode::drain)` waits for every file, and `close()` stops them.
class SyncController : public solo::Controller<State> {
 public:
  SyncController(solo::Init init, std::unique_ptr<Transport> transport, Settings settings = {});

  /// Queues an entry, unless its path is queued or copying: that throws. A failure needs no
  /// handling by the caller: it shows in the state.
  FileId add(Entry entry);

  /// Stops a file that is queued or copying; `cancel_all` stops them all.
  void cancel(FileId id);

  /// Queues a file again, if it failed or was cancelled.
  void retry(FileId id);

  /// While paused, no file starts, and those in flight wait at their next step.
  void set_paused(bool paused);

  /// The latest status of a file. There are `totals.files` of them.
  FileStatus file(FileId id) const;

 private:
  void queue_file(const FileStatus& file);
  solo::Task<> send(Context<> ctx, FileId id, const Entry& entry);
  solo::Task<> transfer(Context<> ctx, const Entry& entry, solo::Channel<std::uint64_t> progress);
  void record_setback(FileId id, const solo::AnyOutcome& outcome);

  std::unique_ptr<Transport> transport_;
  Settings settings_;
  solo::Lane<State> transfers_;
};

}  // namespace solo_sync
