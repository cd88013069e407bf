#pragma once

#include <cstdint>
#include <utility>

#include "solo/controller/options.hpp"
#include "solo/export.hpp"
#include "solo/job/detail/job_calls.hpp"

namespace solo::detail {

struct KeyEntry;
struct KeyOrder;

/// A job's rules and state handlers.
struct Conditions {
  bool has_rules() const noexcept { return can_start || keep_while; }
  bool has_handlers() const noexcept { return if_failed || if_cancelled; }

  AnyRule can_start;
  AnyRule keep_while;
  AnyHandler<Failed> if_failed;
  AnyHandler<Cancelled> if_cancelled;
};

SOLO_API void set_conditions(JobCore& job, Conditions conditions);
SOLO_API void name_ticket(JobCore& job, Key&& key, Describe&& describe);

/// Moves into the job those of the options that are set.
template <class Options>
void apply(JobCore& job, Options& options) {
  if (!options.cancellable || options.timeout || options.deadline) {
    set_limits(job, options.cancellable, options.timeout, options.deadline);
  }
  if (options.is_expected_error) set_is_expected_error(job, std::move(options.is_expected_error));
  auto& can_start = Access::core(options.can_start);
  auto& keep_while = Access::core(options.keep_while);
  auto& if_failed = Access::core(options.if_failed);
  auto& if_cancelled = Access::core(options.if_cancelled);
  if (can_start || keep_while || if_failed || if_cancelled) {
    set_conditions(job, {std::move(can_start), std::move(keep_while), std::move(if_failed),
                         std::move(if_cancelled)});
  }
  if (options.key.has_value() || options.describe) {
    name_ticket(job, std::move(options.key), std::move(options.describe));
  }
}

/// A controller's record of a job: its label, with its conditions and its places in the lane's
/// books. A job with no name and no conditions does without.
///
/// Its stack link is among the jobs with a `keep_while`, its list link among the queued jobs of its
/// key, and its heap node among the jobs set aside that may now start.
struct Ticket : JobLabel, Conditions, StackLink<Ticket>, ListLink<KeyOrder>, HeapNode {
  explicit Ticket(JobCore& owner) noexcept : job(owner) {}

  void drop_callbacks() noexcept override { static_cast<Conditions&>(*this) = {}; }

  // The stages of a root job, for accumulators. Only a job with `is_timed` is told.
  virtual bool is_ready() const noexcept { return true; }
  virtual void flush() noexcept {}
  virtual void on_queued() noexcept {}
  virtual void on_reranked() noexcept {}
  virtual void on_picked() noexcept {}
  virtual void on_left_queue(bool /*starts*/) noexcept {}
  virtual void on_run_over() noexcept {}

  JobCore& job;
  /// Set while it is a root that is queued or running, if it has a key.
  KeyEntry* entry = nullptr;
  union {
    /// The latest revision about which its `keep_while` has thrown, which is reported once.
    std::uint64_t threw_at = 0;
    /// In its place while the job is queued at an end of a stretch: the other end.
    Ticket* far_end;
  };
  int priority = 0;
  /// Its state handlers and those of its descendants will not run.
  bool lost_handlers = false;
  /// Its job has finished, and had its state handler.
  bool is_over = false;
  bool is_timed = false;
  /// It is queued, and has a priority or could not start when its turn came.
  bool is_aside : 1 = false;
  /// A stretch is a row of queued jobs that a full queue has found not to be cancellable.
  bool begins_stretch : 1 = false;
  bool ends_stretch : 1 = false;
};

inline Ticket* ticket_of(const JobCore& job) noexcept { return static_cast<Ticket*>(job.label); }

inline int priority_of(const Ticket& ticket) noexcept { return ticket.priority; }
inline int priority_of(const JobCore& job) noexcept {
  return job.label ? ticket_of(job)->priority : 0;
}

}  // namespace solo::detail
