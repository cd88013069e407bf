#pragma once

#include <exception>
#include <memory>
#include <string>
#include <utility>

#include "job/probe.hpp"
#include "job/runtime.hpp"
#include "solo/job/cancelled.hpp"
#include "solo/job/detail/job_core.hpp"

// Small things that the engine's files share.

namespace solo::detail {

/// Gives a variable a value until the end of the block.
template <class T>
class Scoped : Pinned {
 public:
  Scoped(T& variable, T value) noexcept
      : variable_(variable), outer_(std::exchange(variable, value)) {}
  ~Scoped() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

/// Past this many fibers running inside each other's starting calls, one begins on a later turn.
inline bool is_stack_deep() noexcept { return this_stack().innermost->depth >= 32; }

/// Whether the job's own code that is running now is its unattended work.
bool is_unattended(const JobCore& job) noexcept;

/// Destroys a stack of frames, innermost first.
inline void destroy_frames(Frame* top) noexcept {
  while (top != nullptr) std::exchange(top, top->caller)->handle.destroy();
}

/// Oldest first.
void tell_waiters(Stack<Waiter>& waiters) noexcept;

/// What stands between the brackets of the job's name.
std::string label_text(const JobCore& job, bool described = true);

/// `FILE:LINE`.
inline std::string line_text(std::source_location where) {
  return where.file_name() + (":" + std::to_string(where.line()));
}

enum class Started : bool { no, yes };

/// An object that is never destroyed, since outcomes may outlive the statics.
template <class T>
union Lasting {
  template <class... Args>
  explicit Lasting(Args&&... args) : value(std::forward<Args>(args)...) {}
  ~Lasting() {}  // NOLINT(modernize-use-equals-default)
  T value;
};

/// A `shared_ptr` to the process's one `R`, with no count behind it.
template <class R>
std::shared_ptr<const CancelReason> lasting_reason() noexcept {
  static const Lasting<R> reason;
  return {std::shared_ptr<void>(), &reason.value};
}

/// A cancellation of the engine's own. Making one cannot fail: with no memory for it, it says only
/// what its reason is.
template <class R>
Cancelled cancelled_for(std::source_location where, Started started = Started::yes,
                        std::string_view description = {}) noexcept {
  try {
    auto record = Ref<CancelRecord>::adopt(
        new CancelRecord(lasting_reason<R>(), where, started == Started::yes));
    if (!description.empty()) record->description = description;
    return Access::make<Cancelled>(std::move(record));
  } catch (const std::bad_alloc&) {
    static Lasting<CancelRecord> after(lasting_reason<R>(), std::source_location(), true);
    static Lasting<CancelRecord> before(lasting_reason<R>(), std::source_location(), false);
    return Access::make<Cancelled>(Ref((started == Started::yes ? after : before).value));
  }
}

/// The same with an `R` made from `cause`.
template <class R, class Cause>
SOLO_NOINLINE Cancelled caused_by(const Cause& cause, std::source_location where) noexcept {
  try {
    return Cancelled(R(cause), {}, where);
  } catch (const std::bad_alloc&) {
    return cancelled_for<R>(where);
  }
}

/// One that another has led to, and so was asked for at the same place.
template <class R>
Cancelled following_from(const Cancelled& cause) noexcept {
  return caused_by<R>(cause, cause.where());
}

/// The same cancellation, saying whether the job had started.
Cancelled with_started(const Cancelled& cancellation, Started started) noexcept;
/// The same cancellation, marked as the outcome of a child.
Cancelled as_outcome_of(const Cancelled& cancellation, const JobCore& child) noexcept;
/// What a job accepts when its body lets `thrown` out.
Cancelled escaped_from(const Cancelled& thrown, const JobCore& job) noexcept;

/// Tells without throwing.
bool is_cancelled_exception(const std::exception_ptr& error) noexcept;
/// The `Cancelled` in an exception that is one.
Cancelled cancellation_in(const std::exception_ptr& error) noexcept;

/// Passes the exception being handled to the uncaught handler, unless it is a `Cancelled`.
void report_hook_error(LoopCore& loop) noexcept;

/// Calls a hook so that what it throws changes nothing.
template <class F>
void isolate(LoopCore& loop, F hook) noexcept {
  try {
    hook();
  } catch (...) {
    report_hook_error(loop);
  }
}

template <class F>
SOLO_NOINLINE void write_trace(LoopCore& loop, F make_line) noexcept {
  isolate(loop, [&] { Callback<void(std::string_view)>(runtime_of(loop).debug)(make_line()); });
}

/// Builds and writes a line of the debug trace, if there is a sink.
template <class F>
void trace(LoopCore& loop, F make_line) noexcept {
  if (runtime_of(loop).debug) write_trace(loop, make_line);
}

template <class F>
SOLO_NOINLINE void call_probes(LoopCore& loop, F hook) noexcept {
  for (Probe* probe = runtime_of(loop).probe; probe != nullptr; probe = probe->next()) {
    isolate(loop, [&] { hook(*probe); });
  }
}

/// Calls `hook` with each probe of the loop.
template <class F>
void tell_probes(LoopCore& loop, F hook) noexcept {
  if (runtime_of(loop).probe != nullptr) call_probes(loop, hook);
}

template <class F, class Hook>
void trace(LoopCore& loop, F make_line, Hook hook) noexcept {
  trace(loop, make_line);
  tell_probes(loop, hook);
}

/// The observer, or the member of a list of them, that answers for errors. It takes null.
JobAnswerer* answerer_in(JobObserver* observer) noexcept;

/// The text of a cancellation, which never throws.
std::string text_of(const Cancelled& cancellation);

/// The job itself if it has no parent.
inline const JobCore& root_above(const JobCore& job) noexcept {
  const JobCore* root = &job;
  while (root->parent != nullptr) root = root->parent;
  return *root;
}

/// Visits `top` and its descendants, parents first. The visitor runs no user code.
template <class F>
void walk_tree(JobCore& top, F visit) {
  for (JobCore* job = &top;;) {
    visit(*job);
    if (!job->children.empty()) {
      job = job->children.newest();
      continue;
    }
    while (job != &top && job->older() == nullptr) job = job->parent;
    if (job == &top) return;
    job = job->older();
  }
}

}  // namespace solo::detail
