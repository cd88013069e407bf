#pragma once

#include <cstdint>
#include <utility>

#include "solo/controller/options.hpp"
#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

struct KeyEntry;
struct KeyOrder;

/// A job's rules and state handlers.
struct Conditions {
  bool has_handlers() const noexcept { return if_failed || if_cancelled; }

  AnyRule can_start;
  AnyRule keep_while;
  AnyHandler<Failed> if_failed;
  AnyHandler<Cancelled> if_cancelled;
};

/// The options of a job without the type of the state.
struct JobSettings {
  Key key;
  Describe describe;
  bool cancellable;
  Timeout timeout;
  Conditions conditions;
  ErrorPredicate is_expected_error;
};

template <class Options>
JobSettings settings_of(Options& options) noexcept {
  return {
      std::move(options.key),
      std::move(options.describe),
      options.cancellable,
      options.timeout,
      {std::move(Access::core(options.can_start)), std::move(Access::core(options.keep_while)),
       std::move(Access::core(options.if_failed)), std::move(Access::core(options.if_cancelled))},
      std::move(options.is_expected_error)};
}

void apply(JobCore& job, JobSettings&& settings);

/// What the keep rules say of a state.
enum class Ruling : std::uint8_t { keep, wrong_type, keep_while };

/// The traits of a controller's job. One with no name and no rules does without.
///
/// Its stack link is among those who watch the state, its list link among the queued jobs of its
/// key, and its heap node among the overtaken jobs that may now start.
struct Terms : Traits, Conditions, StackLink<Terms>, ListLink<KeyOrder>, HeapNode {
  explicit Terms(JobCore& owner) noexcept
      : job(owner), type(static_cast<const WorkingType*>(owner.context_tag())) {}

  void drop_callbacks() noexcept override { static_cast<Conditions&>(*this) = {}; }

  // The stages of a root job, for accumulators. Only a job with `is_timed` is told.
  virtual bool is_ready() const noexcept { return true; }
  virtual void on_queued() noexcept {}
  virtual void on_picked() noexcept {}
  virtual void on_left_queue(bool /*starts*/) noexcept {}
  virtual void on_run_over() noexcept {}

  JobCore& job;
  /// Null for all of the state.
  const WorkingType* type;
  /// Set while it is a root that is queued or running, if it has a key.
  KeyEntry* entry = nullptr;
  /// The revision that `ruling` is about.
  std::uint64_t judged_at = 0;
  Ruling ruling = Ruling::keep;
  /// It is queued, and could not start when its turn came.
  bool is_overtaken = false;
  bool is_timed = false;
};

inline Terms* terms_of(const JobCore& job) noexcept {
  return static_cast<Terms*>(job.traits.get());
}

}  // namespace solo::detail
