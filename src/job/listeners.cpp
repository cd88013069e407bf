#include "job/listeners.hpp"

#include <utility>

#include "job/parts.hpp"
#include "job/retry_guard.hpp"
#include "job/support.hpp"
#include "solo/job/any_job.hpp"

namespace solo::detail {
namespace {

/// For a listener that comes after what it listens for.
void call_late(JobCore& job, Registration& listener) {
  const Ref<JobCore> kept(job);
  std::optional<RetryGuard> guard;
  if (!job.has_started() && job.is_cancelled()) guard.emplace();
  Callbacks::call(job, listener, Callbacks::Of::listeners);
}

}  // namespace

void Listeners::tell_start() const noexcept {
  if (const auto hearer = observer_)
    isolate(*job_.loop, [&] { hearer->on_start(handle_of(job_)); });
}

void Listeners::retire() noexcept {
  of_cancellation.clear();
  if (observer_) former_observer_ = std::exchange(observer_, nullptr);
}

std::shared_ptr<JobObserver> observer_of(const JobCore& job) noexcept {
  const auto* const listeners = find<Listeners>(job);
  return listeners != nullptr ? listeners->observer() : nullptr;
}

Remover when_cancelled(JobCore& job, Ref<Registration> listener) {
  const bool is_late = job.is_cancelled() ? !job.owes_cancel_news : job.is_finished();
  if (!is_late) return need<Listeners>(job).of_cancellation.add(std::move(listener));
  if (job.is_cancelled()) call_late(job, *listener);
  return {};
}

Remover when_finished(JobCore& job, Ref<Registration> listener) {
  const bool is_late = job.is_finished() && !job.owes_end_news;
  if (!is_late) return need<Listeners>(job).of_end.add(std::move(listener));
  call_late(job, *listener);
  return {};
}

void log_message(JobCore& job, const LogMessage& message) noexcept {
  tell_probes(*job.loop, [&](Probe& probe) { probe.on_log(job, message); });
  if (const auto observer = observer_of(job)) {
    isolate(*job.loop, [&] { observer->on_log(handle_of(job), message); });
  }
  job.scope->on_log(job, message);
}

void tell_cancellation(JobCore& job) noexcept {
  if (auto* const cancellation = find<Cancellation>(job)) cancellation->tell();
  job.owes_cancel_news = false;
  if (auto* const listeners = find<Listeners>(job)) {
    listeners->of_cancellation.call_all(job, Callbacks::Of::listeners);
  }
}

void tell_end(JobCore& job) noexcept {
  if (const auto observer = observer_of(job)) {
    isolate(*job.loop, [&] { observer->on_finish(handle_of(job)); });
  }
  // A job that never started hears of its cancellation only now.
  if (job.owes_cancel_news) tell_cancellation(job);
  job.owes_end_news = false;
  if (auto* const listeners = find<Listeners>(job)) {
    listeners->of_end.call_all(job, Callbacks::Of::listeners);
  }
}

}  // namespace solo::detail
