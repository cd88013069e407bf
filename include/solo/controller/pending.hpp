#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "solo/controller/solo_job.hpp"
#include "solo/export.hpp"

namespace solo {

/// One thing that a `close` would have to wait for, as it was at one moment.
struct PendingEntry {
  /// Whether the running root is in its `body`, waits for its `children`, or is in its `cleanup`.
  enum class Phase : std::uint8_t {
    body,
    children,
    cleanup,
    /// No job: the entry is about `queued` alone.
    queue,
    /// No job: a reader of `states()` has not taken the end.
    stream,
  };

  /// Whether the job has accepted a cancellation, or is holding one back.
  bool cancellation_pending() const noexcept { return cancellation || held_cancellation; }

  /// Empty for the controller's own queue.
  LaneId lane{};
  /// The running root and its `phase`. It is empty in the phases `queue` and `stream`.
  AnyJob job{};
  Phase phase = Phase::body;
  /// The one that the job has accepted.
  std::optional<Cancelled> cancellation{};
  /// The request that `ctx.uncancellable` is holding back.
  std::optional<Cancelled> held_cancellation{};
  /// What its body has failed with, while it waits for its children or its cleanup.
  std::optional<Failed> failure{};
  /// How many of its children have not ended.
  std::size_t children = 0;
  /// The body is inside `ctx.uncancellable`.
  bool in_uncancellable_section = false;
  /// The job's option of that name.
  bool cancellable = true;
  /// Whether the controller is `closing`, and whether it is `draining` to that end.
  bool closing = false;
  bool draining = false;
  /// The jobs behind it; in a pool, those of its key.
  std::vector<AnyJob> queued{};
};

/// What a controller is busy with, in the order of its lanes. False if that is nothing.
struct SOLO_API Pending {
  explicit operator bool() const noexcept { return !entries.empty(); }
  /// The first entry, and the only one of a single queue. A state error if there is none.
  const PendingEntry& operator*() const;
  const PendingEntry* operator->() const { return &**this; }

  /// One for each running root, for a queue that waits in a drain or for a place, and for the
  /// readers of `states()` that a `close` waits for.
  std::vector<PendingEntry> entries;
};

/// `SoloPending(...)`, after the lane's name if it has one.
SOLO_API std::string to_string(const PendingEntry& entry);
/// A line for each entry, or `SoloPending()`.
SOLO_API std::string to_string(const Pending& pending);
SOLO_API std::ostream& operator<<(std::ostream& out, const PendingEntry& entry);
SOLO_API std::ostream& operator<<(std::ostream& out, const Pending& pending);

}  // namespace solo
