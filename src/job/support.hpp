#pragma once

#include <exception>
#include <memory>
#include <string>
#include <utility>

#include "loop/probe.hpp"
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
inline constexpr std::uint32_t max_nested_starts = 32;

/// A `shared_ptr` to the process's one `R`, with no count behind it.
template <class R>
std::shared_ptr<const CancelReason> lasting_reason() noexcept {
  static const R reason;
  return {std::shared_ptr<void>(), &reason};
}

/// A cancellation that lasts as long as the process, so that using it cannot fail.
class LastingCancellation : Pinned {
 public:
  explicit LastingCancellation(std::shared_ptr<const CancelReason> reason,
                               const std::string& description = {},
                               std::source_location where = std::source_location::current());

  const Cancelled& get() const noexcept { return parts_.value; }

 private:
  struct Parts {
    explicit Parts(const CancelFacts& facts);

    CancelRecord started;
    CancelRecord unstarted;
    Cancelled value;
  };
  /// Never destroyed, since outcomes may outlive the statics.
  union {
    Parts parts_;
  };

 public:
  ~LastingCancellation() {}  // NOLINT(modernize-use-equals-default)
};

template <class R>
const Cancelled& lasting_cancellation() noexcept {
  static const LastingCancellation cancellation(lasting_reason<R>());
  return cancellation.get();
}

/// A cancellation with an `R` made from `cause`. With no memory for it, the cause is left out.
template <class R, class Cause>
[[gnu::noinline]] Cancelled caused_by(const Cause& cause) noexcept {
  try {
    return Cancelled(R(cause));
  } catch (const std::bad_alloc&) {
    return lasting_cancellation<R>();
  }
}

/// The same cancellation, saying whether the job had started.
Cancelled with_started(const Cancelled& cancellation, bool started) noexcept;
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
[[gnu::noinline, gnu::cold]] void write_trace(LoopCore& loop, F make_line) noexcept {
  isolate(loop, [&] { Callback<void(std::string_view)>(loop.settings.debug)(make_line()); });
}

/// Builds and writes a line of the debug trace, if there is a sink.
template <class F>
void trace(LoopCore& loop, F make_line) noexcept {
  if (loop.settings.debug) [[unlikely]] {
    write_trace(loop, make_line);
  }
}

template <class F>
[[gnu::noinline, gnu::cold]] void call_probes(LoopCore& loop, F hook) noexcept {
  for (Probe* probe = loop.probe; probe != nullptr; probe = probe->next()) {
    isolate(loop, [&] { hook(*probe); });
  }
}

/// Calls `hook` with each probe of the loop.
template <class F>
void tell_probes(LoopCore& loop, F hook) noexcept {
  if (SOLO_RARELY(loop.probe != nullptr)) call_probes(loop, hook);
}

/// `trace` and `tell_probes` behind one test.
template <class F, class Hook>
void trace(LoopCore& loop, F make_line, Hook hook) noexcept {
  if (!loop.is_watched()) return;
  trace(loop, make_line);
  call_probes(loop, hook);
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

/// Visits `top` and its descendants, parents first, but skips those below a job for which `visit`
/// returns false. The visitor runs no user code.
template <class F>
void walk_tree(JobCore& top, F visit) {
  for (JobCore* job = &top;;) {
    if (visit(*job) && !job->children.empty()) {
      job = job->children.newest();
      continue;
    }
    while (job != &top && job->older() == nullptr) job = job->parent;
    if (job == &top) return;
    job = job->older();
  }
}

}  // namespace solo::detail
