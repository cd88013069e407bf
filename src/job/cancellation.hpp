#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>

#include "job/callbacks.hpp"

namespace solo::detail {

/// The part of a job that deals with requests to cancel it: its time limits, the sections that hold
/// requests back, and those in its body who want to hear of one.
class Cancellation final : public Timer, public Pooled, Pinned {
 public:
  explicit Cancellation(JobCore& job) noexcept : job_(job) {}

  void set_time_limits(const Timeout& timeout, const Deadline& deadline) noexcept {
    timeout_ = timeout ? *timeout : Duration::zero();
    deadline_ = deadline;
  }
  /// For a job that has not started.
  bool is_overdue() const noexcept { return deadline_ && has_deadline_come(); }
  /// At its enqueue, and at its start. The timer is set for whichever limit comes first.
  void begin_deadline() noexcept;
  void begin_time_limit() noexcept;
  /// Asks the job to cancel.
  void expire() noexcept override;
  /// Also withdraws an expiry that is being held.
  void end_time_limit() noexcept;

  void open_section() noexcept { ++sections_; }
  /// The last one lets the held request through.
  void close_section() noexcept;
  bool is_in_section() const noexcept { return sections_ != 0; }
  void hold(const Cancelled& request) noexcept;
  const std::optional<Cancelled>& held() const noexcept { return held_; }
  void drop_held() noexcept;
  /// The job ends without it.
  void lose_held() noexcept;

  Remover add(Ref<Registration> callback) noexcept { return callbacks_.add(std::move(callback)); }
  std::stop_token stop_token();
  /// The job has accepted a request.
  void tell() noexcept;
  void retire() noexcept {
    // A job that ends in a queue has not been through `end_time_limit`.
    if (is_armed()) job_.loop->disarm(*this);
    callbacks_.clear();
  }

 private:
  bool has_deadline_come() const noexcept;

  JobCore& job_;
  /// Zero is none.
  Duration timeout_{};
  Deadline deadline_;
  /// The span for which the timer was set.
  Duration allowed_{};
  Callbacks callbacks_;
  std::stop_source stop_source_{std::nostopstate};
  std::optional<Cancelled> held_;
  /// The first request after a held expiry, which takes its place if that is withdrawn.
  std::optional<Cancelled> runner_up_;
  /// That of its own expiry. A caller's reason may be of the same type.
  const CancelReason* expiry_reason_ = nullptr;
  std::uint32_t sections_ = 0;
};

/// The request that the job's sections are holding back, or null.
const Cancelled* held_request(const JobCore& job) noexcept;

}  // namespace solo::detail
