#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>

#include "solo/export.hpp"
#include "solo/loop/detail/ref.hpp"
#include "solo/loop/time.hpp"

namespace solo {

class Loop;

namespace detail {
class PolledWait;
}

/// Wakes one wait from any thread. Its copies may outlive the wait and the loop, and then do
/// nothing. So does an empty one.
class SOLO_API RemoteWaker {
 public:
  RemoteWaker() = default;

  /// The wait is asked again on its own loop, and sees what was written before this call.
  void wake() const noexcept;

 private:
  friend class detail::PolledWait;

  detail::Ref<detail::SharedCounted> link_;
};

/// A wait's line to the job that awaits it. It is the same object in every call, lasts as long as
/// the wait, and belongs to the loop's thread.
class SOLO_API Waker : detail::Pinned {
 public:
  /// Has the wait asked again on a later turn. Waking it needlessly does no harm.
  void wake();
  /// A `wake` for other threads. From this call until the wait ends, the loop keeps running.
  RemoteWaker remote();
  /// Keeps the loop running until the wait is next asked, for an event that the loop does not know
  /// of.
  void keep_running() noexcept;

  /// The loop's clock.
  TimePoint now() const noexcept;
  /// Whether that clock has reached `time`. If not, the wait is asked again when it has.
  bool reached(TimePoint time) noexcept;
  /// The loop of the job. A state error once that is gone.
  Loop& loop() const;

  /// A number below `count` that varies from call to call and repeats from run to run.
  std::size_t pick(std::uint32_t count) noexcept;
  /// Hands the job an error that `take` will never throw.
  void report(std::exception_ptr error) noexcept;

 private:
  friend class detail::PolledWait;
  Waker() = default;
  ~Waker() = default;
};

/// What a wait's `stop` answers.
enum class StopResult : std::uint8_t {
  /// Nothing has come of it, and nothing will.
  stopped,
  /// It is stopping. It will wake, and be asked again.
  pending,
  /// It has happened, and `take` gives the result.
  too_late,
};

/// A wait of one's own, which any `Task` can await. docs/custom-waits.md has the whole contract.
///
/// `what` names it in dumps. `ready` says whether `take` can be called, consumes nothing, and is
/// asked at the `co_await` and after each wake. `take` gives the result, in the step in which
/// `ready` said yes and the body resumes. The wait is not moved once it has been asked, and is
/// destroyed as soon as it is over.
template <class W>
concept Waitable = std::move_constructible<W> && requires(W& wait, const W& named, Waker& waker) {
  { named.what() } -> std::convertible_to<const char*>;
  { wait.ready(waker) } -> std::same_as<bool>;
  wait.take();
};

/// A wait for an operation that has effects of its own. If its result is not wanted, it is asked to
/// `stop` before it is destroyed, whether or not it has been asked `ready`.
template <class W>
concept StoppableWait = Waitable<W> && requires(W& wait, Waker& waker) {
  { wait.stop(waker) } -> std::same_as<StopResult>;
};

}  // namespace solo
