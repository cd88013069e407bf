#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <source_location>
#include <string>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/job_guest.hpp"
#include "solo/job/remover.hpp"

namespace solo {

namespace detail {

/// Wraps a listener that takes what `read` gives for the job, or nothing.
template <class F, class Read>
Ref<Registration> make_listener(F listener, Read read) {
  return make_registration([listener = std::move(listener), read](JobCore& job) mutable {
    static_cast<void>(read);  // Clang calls the capture unused if the listener takes nothing.
    const auto call = [&]() -> decltype(auto) {
      if constexpr (std::invocable<F&, decltype(read(job))>) {
        return listener(read(job));
      } else {
        return listener();
      }
    };
    static_assert(!is_task<Plain<decltype(call())>>,
                  "nothing would await this callback, so it must not be a coroutine: "
                  "put asynchronous steps in on_dispose or on_discard, or in a continuation");
    static_cast<void>(call());
    return Task<>();
  });
}

template <class F, class Argument>
concept Listener =
    std::invocable<std::decay_t<F>&, const Argument&> || std::invocable<std::decay_t<F>&>;

inline const Cancelled& cancellation_of(const JobCore& job) { return job.cancellation(); }

}  // namespace detail

/// The end of something: a cancelled job, `cancel_all` or `close`. Awaiting it never fails and
/// observes no outcome, and it may be dropped. It belongs to its loop's thread.
class Completion : public detail::JobFuture<detail::EndWait> {
 public:
  /// Whether awaiting it would end at once.
  bool is_finished() const { return detail::job_of(*this)->is_finished(); }

  /// Calls `listener` at the end, or now if that has passed.
  template <std::invocable F>
  Remover when_finished(F listener) const {
    return detail::when_finished(
        *detail::job_of(*this),
        detail::make_listener(std::move(listener), [](detail::JobCore&) { return nullptr; }));
  }

  /// Whether both stand for the same end, as two calls of one controller's `close` do.
  friend bool operator==(const Completion& a, const Completion& b) noexcept {
    return a.core_ == b.core_;
  }

 private:
  friend struct detail::Access;
  using JobFuture::JobFuture;
};

/// A handle to a job of any result type. Copies are cheap, and equal. Dropping them all does not
/// stop the job. It belongs to the loop's thread, where it may outlive job, controller and loop.
class SOLO_API AnyJob {
 public:
  /// An empty handle. Anything but testing, comparing and printing it is a state error.
  AnyJob() = default;
  explicit operator bool() const noexcept { return static_cast<bool>(core_); }

  /// The key that it was made with, which has no value if it was given none.
  const Key& key() const;
  /// The line that made the job.
  std::source_location where() const { return core().where; }
  /// Its `level` is the number of its ancestors, and it `is_child` if it has any.
  std::uint32_t level() const { return core().level; }
  bool is_child() const { return level() != 0; }

  /// Whether it waits in a controller's queue. A job that `spawn` has yet to start does not.
  bool is_queued() const {
    return core().phase() == detail::Phase::queued && core_->scope->lists(*core_);
  }
  /// True from the start of the body to the end of cleanup.
  bool is_running() const { return core().is_running(); }
  /// True from the moment that a cancellation is accepted.
  bool is_cancelled() const { return core().is_cancelled(); }
  /// Whether it has an outcome: its body, children and cleanup are over, or it will never start.
  bool is_finished() const { return core().is_finished(); }
  /// False if it was made with `.cancellable = false`.
  bool is_cancellable() const { return core().is_cancellable; }

  /// Null until the end, and valid while a handle to the job exists. Reading it does not count as
  /// observing a failure.
  const AnyOutcome* outcome() const& { return is_finished() ? &core_->outcome() : nullptr; }
  [[deprecated("the outcome may die with this temporary: keep the handle in a variable")]]
  const AnyOutcome* outcome() const&& {
    return outcome();
  }
  /// The outcome as it prints, or an empty string before the end.
  std::string outcome_text() const { return is_finished() ? core_->outcome_text() : std::string(); }

  /// Asks the job to cancel, within the call. The result completes when the job ends, whatever
  /// became of the request.
  Completion cancel(AnyReason reason = {},
                    std::source_location where = std::source_location::current()) const;

  /// Says that nobody need answer for a failure of this job's body.
  void ignore_failure() const { core().ignores_failure = true; }

  /// Calls `listener`, with the `Cancelled` if it takes one, when a cancellation is accepted.
  template <detail::Listener<Cancelled> F>
  Remover when_cancelled(F listener) const {
    return detail::when_cancelled(
        core(), detail::make_listener(std::move(listener), &detail::cancellation_of));
  }
  /// Calls `listener`, with the outcome if it takes one, at the end, or now if that has passed.
  template <detail::Listener<AnyOutcome> F>
  Remover when_finished(F listener) const {
    return detail::when_finished(
        core(),
        detail::make_listener(std::move(listener), [](detail::JobCore& job) -> const AnyOutcome& {
          return job.outcome();
        }));
  }

  /// Whether both are handles to one job, or are empty.
  friend bool operator==(const AnyJob& a, const AnyJob& b) noexcept { return a.core_ == b.core_; }

 protected:
  friend struct detail::Access;
  explicit AnyJob(detail::Ref<detail::JobCore> core) noexcept : core_(std::move(core)) {}

  detail::JobCore& core() const {
    detail::require_usable(core_).loop->require_own_thread();
    return *core_;
  }

  detail::HandleRef<detail::JobCore> core_;
};

/// `Job(KEY: DESCRIPTION)`, with either part left out if the job has none.
SOLO_API std::string to_string(const AnyJob& job);
SOLO_API std::ostream& operator<<(std::ostream& out, const AnyJob& job);

namespace detail {

inline AnyJob handle_of(JobCore& job) noexcept { return Access::make<AnyJob>(Ref<JobCore>(job)); }

}  // namespace detail
}  // namespace solo
