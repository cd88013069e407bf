// The properties that every program must have.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <string>
#include <utility>

#include "model/records.hpp"

namespace model {

/// How much the programs so far have done.
struct Tally {
  std::uint64_t done = 0;
  std::uint64_t failed = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t groups = 0;
  std::uint64_t callbacks = 0;
  std::uint64_t releases = 0;
  std::uint64_t answers = 0;
  std::uint64_t deadlocks = 0;
  std::uint64_t reentries = 0;
  std::uint64_t shutdowns = 0;
  std::uint64_t nurslings = 0;
  std::uint64_t messages = 0;
  std::uint64_t permits = 0;
  std::uint64_t remote_calls = 0;
  std::uint64_t spent_batches = 0;
  std::uint64_t misuses = 0;
};

/// How a program is run, which must change nothing in it.
struct Mode {
  /// It prints its story.
  bool is_telling = false;
  /// It keeps its story.
  bool is_keeping = false;
  /// The loop has a trace, a recorder and an observer.
  bool is_watched = false;
};

/// Keeps a program's records, and checks them as things happen, whenever the loop is at rest, and
/// at the end. It learns of jobs only through their public handles.
class Ledger {
 public:
  Ledger(Tally& totals, const Mode& mode) : tally(totals), mode_(mode) {}

  /// Prints or keeps a line of the program's story, if that was asked for.
  [[gnu::format(printf, 2, 3)]] void tell(const char* format, ...);
  const std::string& story() const { return story_; }
  /// `number` is that of the job or error concerned.
  void require(bool holds, const char* property, int number = 0);
  /// The first property that did not hold, or an empty string.
  const std::string& violation() const { return violation_; }

  JobRecord& add_job();
  /// Null if the program has no handle of it.
  JobRecord* find(const solo::AnyJob& job);
  Fault make_fault(ErrorRecord::Origin origin, JobRecord* job);

  // Events.
  void body_started(JobRecord& job, solo::TimePoint now);
  void job_acted(const JobRecord& job);
  void callback_called(CallbackRecord& callback);
  void value_released(LeaseRecord& lease, const Value& value);
  void handler_called(JobRecord& job, bool is_for_failure);
  void finish_heard(const solo::AnyJob& job);
  void error_answered(const solo::Failed& failure, const solo::AnyJob& job);

  /// No work is ready and no timer is due.
  void audit_at_rest(solo::TimePoint now);
  /// All work is over.
  void audit_at_end();

  Tally& tally;
  std::deque<ControllerRecord> controllers;
  std::deque<LaneRecord> lanes;
  std::deque<AccumulatorRecord> accumulators;
  std::deque<JobRecord> jobs;
  std::deque<CallbackRecord> callbacks;
  std::deque<LeaseRecord> leases;
  std::deque<ErrorRecord> errors;
  std::deque<RemoteRecord> remotes;
  std::list<WaitRecord> waits;
  /// Mistakes that the program has made on purpose.
  int borrowing_cleanups = 0;
  int children_left_borrowing = 0;
  /// The library's reports of them. Whoever cuts a drain short takes that report off again.
  int borrowing_reports = 0;
  int posthumous_reports = 0;
  int drain_reports = 0;
  /// Values, captures and frames.
  int objects_alive = 0;
  int last_serial = 0;
  int last_alarm_set = 0;
  /// The deadline and number of the sleep that ended last.
  std::pair<solo::TimePoint, int> last_alarm;
  bool is_loop_destroyed = false;

  /// Whether a cancelled job has something to wait for.
  bool may_linger(const JobRecord& job) const;

 private:
  bool has_running_child(const JobRecord& job) const;
  void report_heard(const std::string& message);
  void audit_failing(const JobRecord& root);
  void check_root_start(const JobRecord& root);
  void check_group_start(const JobRecord& group, solo::TimePoint now);
  void check_cleanup_order(const CallbackRecord& cleanup);
  void audit_running(const JobRecord& job, solo::TimePoint now);
  void audit_queued(const JobRecord& job);
  void audit(const JobRecord& job);
  void audit(const CallbackRecord& callback);
  void audit(const LeaseRecord& lease);
  void audit(const ErrorRecord& error);

  Mode mode_;
  std::string story_;
  std::string violation_;
};

/// The record of the `Fault` that this is, or null.
ErrorRecord* error_in(const solo::Failed& failure);

}  // namespace model
