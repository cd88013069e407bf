#pragma once

#include <deque>
#include <memory>

#include "solo/export.hpp"
#include "solo/loop/event_loop.hpp"

namespace solo::testing {

/// A loop in virtual time. `run` jumps from timer to timer, and time stands still while work is
/// ready, or is offloaded and not blocked on this loop. Unless `on_uncaught` is set, `run`, `poll`
/// and `advance` throw uncaught errors, one for each call.
class SOLO_API TestLoop : public EventLoop {
 public:
  TestLoop();
  ~TestLoop() override;

  TimePoint now() const noexcept override { return now_; }
  /// The virtual time since the loop was made.
  Duration elapsed() const noexcept { return now_.time_since_epoch(); }

  /// Runs all that happens in the next `span`, its last instant included.
  template <class Rep, class Period>
  void advance(std::chrono::duration<Rep, Period> span) {
    advance_by(to_duration(span));
  }

 protected:
  bool wait_for_work(const Backlog& backlog) override;
  void after_running() override;

 private:
  void advance_by(Duration span);

  TimePoint now_;
  /// Where the present `advance` ends.
  std::optional<TimePoint> horizon_;
  std::deque<Failed> uncaught_;
};

}  // namespace solo::testing
