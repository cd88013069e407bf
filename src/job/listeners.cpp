// A job's synchronous callbacks.

#include <utility>

#include "job/extras.hpp"
#include "job/retry_guard.hpp"
#include "job/support.hpp"
#include "solo/job/any_job.hpp"

namespace solo::detail {
namespace {

Remover add(Stack<Registration>& stack, Ref<Registration> registration) {
  stack.push(*Ref<Registration>(registration).leak());
  return Access::make<Remover>(std::move(registration));
}

void call(JobCore& job, Registration& callback, bool is_listener) noexcept {
  try {
    static_cast<void>(callback.run(job));
  } catch (...) {
    job.report_stray(std::current_exception(), is_listener);
  }
  callback.clear();
}

/// For a listener that comes after what it listens for.
void call_late(JobCore& job, Registration& listener) {
  const Ref<JobCore> kept(job);
  if (job.has_started() || !job.outcome.is_cancelled()) return call(job, listener, true);
  const RetryGuard guard;
  call(job, listener, true);
}

}  // namespace

void Registration::remove() noexcept {
  if (!is_stacked() || is_due) return;
  const auto self = Ref<Registration>::adopt(this);
  unstack();
  clear();
}

Remover JobCore::on_cancel(Ref<Registration> callback) {
  require_before_cleanup("on_cancel");
  if (outcome.is_cancelled()) throw outcome.cancelled_;
  return add(need_extras().on_cancel, std::move(callback));
}

Remover JobCore::when_cancelled(Ref<Registration> listener) {
  if (!told_cancelled_) return add(need_extras().when_cancelled, std::move(listener));
  if (outcome.is_cancelled()) call_late(*this, *listener);
  return {};
}

Remover JobCore::when_finished(Ref<Registration> listener) {
  if (!told_finished_) return add(need_extras().when_finished, std::move(listener));
  call_late(*this, *listener);
  return {};
}

Remover JobCore::push_cleanup(Ref<Registration> entry, const char* call) {
  if (is_finished()) require_before_cleanup(call);
  return add(need_extras().cleanups, std::move(entry));
}

void JobCore::tell(Stack<Registration>& callbacks, bool are_listeners) noexcept {
  Stack<Registration> due;
  while (Registration* callback = callbacks.pop()) {
    callback->is_due = true;
    due.push(*callback);
  }
  while (const auto callback = Ref<Registration>::adopt(due.pop())) {
    call(*this, *callback, are_listeners);
  }
}

[[gnu::noinline]] void JobCore::tell_cancelled() noexcept {
  extras->stop_source.request_stop();
  tell(extras->on_cancel, false);
  told_cancelled_ = true;
  tell(extras->when_cancelled, true);
}

void JobCore::tell_finished() noexcept {
  if (const auto observer = extras->observer) {
    isolate(*loop, [&] { observer->on_finish(handle_of(*this)); });
  }
  if (outcome.is_cancelled() && !told_cancelled_) tell_cancelled();
  told_cancelled_ = told_finished_ = true;
  tell(extras->when_finished, true);
}

}  // namespace solo::detail
