#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>

#include "solo/controller/activity.hpp"
#include "solo/controller/lane.hpp"
#include "solo/export.hpp"
#include "solo/view/selection.hpp"

namespace solo {

/// What the root jobs of one key are doing, or else how the last of them ended.
struct SOLO_API JobStatus {
  /// It is `idle` until there is such a job, `running` if any is, else `queued` if any is, and then
  /// `done`, `failed` or `cancelled`.
  enum class Phase : std::uint8_t { idle, queued, running, done, failed, cancelled };

  /// Whether a job is queued or running.
  bool is_busy() const noexcept { return phase == Phase::queued || phase == Phase::running; }
  /// The error's message, or the name of the cancellation's reason. Otherwise it is empty.
  std::string message() const;
  /// Equal if they have the very same error, or cancellations that print alike.
  bool operator==(const JobStatus& other) const;

  /// The `phase`, with the `failure` if that is `failed` and the `cancellation` if it is
  /// `cancelled`.
  Phase phase = Phase::idle;
  std::optional<Failed> failure{};
  std::optional<Cancelled> cancellation{};
};

/// `running`, `failed: MESSAGE` or `cancelled: REASON`.
SOLO_API std::string to_string(const JobStatus& status);
SOLO_API std::ostream& operator<<(std::ostream& out, const JobStatus& status);

/// Selects the status of the root jobs that have this key, in any lane. It knows of the outcomes
/// from this call on, for as long as it exists. Showing a failure does not observe it.
SOLO_API Selection<JobStatus> status_of(const AnyController& controller, Key key);

/// Selects how many root jobs run and wait, in all of a controller's lanes.
SOLO_API Selection<Activity> activity_of(const AnyController& controller);

namespace detail {
SOLO_API Selection<Activity> select_activity(WeakController controller, Callback<Activity()> read);
}  // namespace detail

/// The same for one lane or pool.
template <class S>
Selection<Activity> activity_of(const Lane<S>& lane) {
  return detail::select_activity(lane.controller(), [lane] { return lane.activity(); });
}

}  // namespace solo
