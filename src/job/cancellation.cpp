#include "job/cancellation.hpp"

#include <algorithm>
#include <utility>

#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {

bool Cancellation::has_deadline_come() const noexcept {
  const TimePoint now = job_.loop->now();
  return (is_armed() ? deadline() : deadline_.counted_from(now)) <= now;
}

void Cancellation::begin_deadline() noexcept {
  if (!deadline_ || is_armed()) return;
  const TimePoint now = job_.loop->now();
  const TimePoint end = std::max(now, deadline_.counted_from(now));
  allowed_ = end - now;
  job_.loop->arm_at(*this, end);
}

void Cancellation::begin_time_limit() noexcept {
  begin_deadline();
  if (timeout_ == Duration::zero()) return;
  const TimePoint end = time_after(job_.loop->now(), timeout_);
  if (is_armed() && deadline() <= end) return;
  allowed_ = timeout_;
  job_.loop->arm_at(*this, end);
}

void Cancellation::expire() noexcept {
  // Behind another request it could never take effect.
  if (held_) return;
  const Ref<JobCore> kept(job_);
  const Cancelled request(TimeoutCancelReason(allowed_), {}, job_.where);
  if (is_in_section()) expiry_reason_ = &request.reason();
  job_.cancel(request);
}

void Cancellation::end_time_limit() noexcept {
  if (is_armed()) job_.loop->disarm(*this);
  if (!held_ || &held_->reason() != expiry_reason_) return;
  held_ = std::exchange(runner_up_, std::nullopt);
  expiry_reason_ = nullptr;
}

void Cancellation::hold(const Cancelled& request) noexcept {
  if (!held_) {
    held_ = request;
  } else if (!runner_up_) {
    runner_up_ = request;
  }
}

void Cancellation::close_section() noexcept {
  if (--sections_ != 0 || !held_) return;
  const Cancelled request = *held_;
  drop_held();
  job_.cancel(request);
}

void Cancellation::drop_held() noexcept {
  held_.reset();
  runner_up_.reset();
  expiry_reason_ = nullptr;
}

void Cancellation::lose_held() noexcept {
  if (!held_) return;
  trace(*job_.loop,
        [this] { return job_.name() + " ended, and the request that it held is lost"; });
  drop_held();
}

std::stop_token Cancellation::stop_token() {
  if (!stop_source_.stop_possible()) stop_source_ = std::stop_source();
  if (job_.is_cancelled()) stop_source_.request_stop();
  return stop_source_.get_token();
}

void Cancellation::tell() noexcept {
  stop_source_.request_stop();
  callbacks_.call_all(job_, Callbacks::Of::body);
}

Remover on_cancel(JobCore& job, Ref<Registration> callback) {
  require_before_cleanup(job, "on_cancel");
  if (job.is_cancelled()) throw_cancellation(job);
  return need<Cancellation>(job).add(std::move(callback));
}

const Cancelled* held_request(const JobCore& job) noexcept {
  const auto* const cancellation = find<Cancellation>(job);
  return cancellation != nullptr && cancellation->held() ? &*cancellation->held() : nullptr;
}

}  // namespace solo::detail
