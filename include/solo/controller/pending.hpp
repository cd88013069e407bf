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
  enum class Phase : std::uint8_t {
    body,
    children,
    cleanup,
    /// No job: the entry is about `queued` alone.
    queue,
    /// No job: a reader of `states()` has not taken the end.
    stream,
  };

  bool cancellation_pending() const noexcept { return cancellation || held_cancellation; }

  LaneId lane{};
  /// The running root.
  AnyJob job{};
  Phase phase = Phase::body;
  std::optional<Cancelled> cancellation{};
  std::optional<Cancelled> held_cancellation{};
  /// What its body has failed with, while it waits for its children or its cleanup.
  std::optional<Failed> failure{};
  std::size_t children = 0;
  bool in_uncancellable_section = false;
  bool cancellable = true;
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

  std::vector<PendingEntry> entries;
};

/// `SoloPending(...)`, after the lane's name if it has one.
SOLO_API std::string to_string(const PendingEntry& entry);
/// A line for each entry, or `SoloPending()`.
SOLO_API std::string to_string(const Pending& pending);
SOLO_API std::ostream& operator<<(std::ostream& out, const PendingEntry& entry);
SOLO_API std::ostream& operator<<(std::ostream& out, const Pending& pending);

}  // namespace solo
