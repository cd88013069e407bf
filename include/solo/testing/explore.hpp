#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "solo/export.hpp"
#include "solo/job/any_job.hpp"
#include "solo/loop/callback.hpp"
#include "solo/testing/test_loop.hpp"

namespace solo::testing {

/// Which interventions `explore` makes, and how many runs it may spend.
struct ExploreOptions {
  /// Cancels a root job while it is queued, and as each wait in its tree begins and ends.
  bool cancel = true;
  /// Lets any of the timers that fall due together go first.
  bool timer_order = true;
  /// Closes a controller at any step, in either mode.
  bool close = false;
  /// Drops a controller that `may_drop` has marked, at any step.
  bool drop = false;
  /// Makes an `operation` fail.
  bool failures = false;
  /// Makes an `operation` take no time, or half, twice or ten times its latency.
  bool latencies = false;
  /// Makes an action of `race` happen at any step.
  bool races = false;
  /// If set, only the roots that it accepts are cancelled.
  Callback<bool(const AnyJob&)> may_cancel{};

  /// Every run with up to this many interventions is tried, the fewest first.
  std::size_t depth = 2;
  /// A depth that would take the count of runs past this gets random runs up to it instead.
  std::size_t max_runs = 20'000;
  /// The least number of random runs past the exhaustive depth, if there is anything past it.
  std::size_t random_runs = 500;
  /// For the random runs. The same seed gives the same runs.
  std::uint64_t seed = 1;
  /// A run fails if it takes more steps, since a job that keeps busy never ends either.
  std::size_t max_steps = 100'000;
  /// A finding's token, to make that run alone. Of the other options only `max_steps` then counts.
  std::string replay{};
};

/// A run that failed.
struct Finding {
  /// An `exception` from the scenario, a broken `invariant`, an `uncaught_error`, or a job that
  /// `never_ends`.
  enum class Fault : std::uint8_t { exception, invariant, uncaught_error, never_ends };

  /// The first of them that happened.
  Fault fault = Fault::exception;
  /// What went wrong first.
  std::string message{};
  /// A sentence for each intervention, in order.
  std::vector<std::string> interventions{};
  /// Those, the message and the states round them, with their times.
  std::string story{};
  /// For `ExploreOptions::replay`.
  std::string token{};
  /// Every run with fewer interventions was tried and passed.
  bool is_minimal = false;
};

/// What `explore` found, and how far it looked.
struct Report {
  /// Whether no run failed.
  bool ok() const noexcept { return !finding; }

  /// The run that failed. Exploring stops at the first.
  std::optional<Finding> finding{};
  /// The `runs` of the search, and the `random_runs` among them. Shrinking and telling do not
  /// count.
  std::size_t runs = 0;
  std::size_t random_runs = 0;
  /// That of the options.
  std::uint64_t seed = 0;
  /// Every run with up to this many interventions passed. Empty if that cannot be said of any.
  std::optional<std::size_t> exhaustive_depth{};
  /// No run has more interventions than that, so all were tried.
  bool is_complete = false;
  /// Options that had nothing to act on, marks whose option is off, and runs that did not repeat.
  std::vector<std::string> warnings{};
};

/// The story of the finding, or else how far the search went.
SOLO_API std::string to_string(const Report& report);
SOLO_API std::ostream& operator<<(std::ostream& out, const Report& report);

/// Calls `scenario` many times, each time with a new loop that intervenes in another way, until a
/// run fails: by an exception from the scenario, a broken `invariant`, an uncaught error, or a job
/// that has not ended when the scenario returns.
///
/// The scenario makes all that it uses, behaves the same whenever it is treated the same, and ends
/// by running the loop until nothing is left. Jobs that it leaves alive may refer to its locals, so
/// their loop is never touched again, nor freed.
[[nodiscard]] SOLO_API Report explore(const Callback<void(TestLoop&)>& scenario,
                                      const ExploreOptions& options = {});

}  // namespace solo::testing
