#include "job/callbacks.hpp"

#include "job/parts.hpp"

namespace solo::detail {

void Registration::remove() noexcept {
  if (!is_stacked() || is_due) return;
  const auto self = Ref<Registration>::adopt(this);
  unstack();
  clear();
}

void Callbacks::call_all(JobCore& job, Of whose) noexcept {
  Callbacks due;
  while (Ref<Registration> callback = pop()) {
    callback->is_due = true;
    due.push(std::move(callback));
  }
  while (const Ref<Registration> callback = due.pop()) call(job, *callback, whose);
}

void Callbacks::call(JobCore& job, Registration& callback, Of whose) noexcept {
  try {
    static_cast<void>(callback.run(job));
  } catch (...) {
    need<ErrorRoute>(job).report_stray(std::current_exception(), whose);
  }
  callback.clear();
}

}  // namespace solo::detail
