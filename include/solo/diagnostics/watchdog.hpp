#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "solo/diagnostics/live_jobs.hpp"
#include "solo/export.hpp"
#include "solo/job/options.hpp"
#include "solo/loop/callback.hpp"
#include "solo/loop/loop.hpp"

namespace solo {

/// What a watchdog reports.
struct Stall {
  /// One line for each cancellation, failure or close that is overdue.
  std::vector<std::string> overdue;
  /// All that was alive on the loop at that moment.
  LiveJobs jobs;
};

/// The overdue lines, then the jobs: what the default report writes.
SOLO_API std::string to_string(const Stall& stall);
SOLO_API std::ostream& operator<<(std::ostream& out, const Stall& stall);

/// Reports, once for each, a cancelled job, a job whose body has failed, or a closing controller
/// that has not ended within a limit. It only reports, and has a timer only while one of those is
/// under way. It runs on the loop, so it cannot see a body that blocks the thread.
///
/// It turns `track_ages` on. It belongs to the loop's thread, and either may be destroyed first.
class SOLO_API Watchdog {
 public:
  /// The limit must be positive. The default report goes to standard error.
  Watchdog(Loop& loop, Timeout limit, Callback<void(const Stall&)> report = {});
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace solo
