#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "solo/export.hpp"
#include "solo/loop/loop.hpp"

namespace solo {

/// A job that has not finished, as it was at one moment. It holds nothing of the job.
struct LiveJob {
  /// How far a job has come: from `queued`, through its `body`, to its `cleanup`.
  enum class Phase : std::uint8_t {
    queued,
    /// It starts on a later turn, or after the job that it follows.
    starting,
    body,
    /// Its body has ended, and its children have not.
    children,
    /// It waits for the other branches of its `run_all`.
    group,
    cleanup,
  };

  /// `Job(KEY: DESCRIPTION)`, and the line that it was `made_at`.
  std::string name{};
  std::source_location made_at{};
  /// The number of its ancestors.
  std::size_t level = 0;
  /// Where it is in its life.
  Phase phase = Phase::body;
  /// Since it started, or else since it was queued. Known only if `track_ages` came before that.
  std::optional<Duration> age{};
  /// What it is suspended on, as in `a timer`. Empty if it is not suspended.
  std::string waiting_for{};
  /// The `co_await` that it is suspended at, then those of the callers. Solo's own are left out.
  std::vector<std::source_location> waiting_at{};
  /// The `cancellation` that it has accepted and the `held_cancellation` that it holds back, as
  /// they print. Empty if there is none.
  std::string cancellation{};
  std::string held_cancellation{};
  /// The message of what its body has failed with, while it waits for its children or its cleanup.
  std::string failure{};
  /// The job's option of that name.
  bool cancellable = true;
  /// The wait is inside `ctx.join`, so a cancellation does not end it.
  bool is_joined = false;
};

/// The live jobs of one queue of a controller, or those that have no controller.
struct LiveLane {
  /// The class of the `controller`, and the name of the `lane`. Either may be empty.
  std::string controller{};
  std::string lane{};
  /// The controller's `close` has been called.
  bool closing = false;
  /// Each root in the order of the starts, followed by its descendants, parents first.
  std::vector<LiveJob> running{};
  /// The roots that wait, in queue order.
  std::vector<LiveJob> queued{};
  /// Abandoned actions, unattended work and late releases, each under the name of its job.
  std::vector<LiveJob> beside{};
  /// Readers of `states()` that a `close` is waiting for.
  bool has_unread_states = false;
};

/// The lanes of a loop in which anything is alive. False if there is none.
struct LiveJobs {
  explicit operator bool() const noexcept { return !lanes.empty(); }

  /// Copies, which the loop does not change afterwards.
  std::vector<LiveLane> lanes;
};

/// Looks at the loop, from its thread, and changes nothing. It calls each job's `describe`.
SOLO_API LiveJobs live_jobs(const Loop& loop);

/// Has the loop note from now on when each job is queued and started, for `LiveJob::age`.
SOLO_API void track_ages(Loop& loop);

/// A tree with a line for each job. Of a long queue it shows the head.
SOLO_API std::string to_string(const LiveJobs& jobs);
SOLO_API std::ostream& operator<<(std::ostream& out, const LiveJobs& jobs);

}  // namespace solo
