#include "solo/toolkit/timers.hpp"

#include <optional>

#include "solo/loop/loop.hpp"

namespace solo {
namespace {

/// The source behind `every`.
class Ticker {
 public:
  class Tick {
   public:
    explicit Tick(Ticker& ticker) noexcept : ticker_(&ticker) {}

    static const char* what() noexcept { return "a tick"; }
    bool ready(Waker& waker) noexcept {
      if (!waker.reached(ticker_->due_)) return false;
      ready_at_ = waker.now();
      return true;
    }
    std::optional<TimePoint> take() noexcept { return ticker_->tick_at(ready_at_); }

   private:
    Ticker* ticker_;
    TimePoint ready_at_;
  };

  explicit Ticker(Duration period) noexcept : period_(period) {}

  void subscribe(const Loop& loop) noexcept { due_ = time_after(loop.now(), period_); }
  Tick next() noexcept { return Tick(*this); }

 private:
  TimePoint tick_at(TimePoint now) noexcept {
    const TimePoint latest = now - (now - due_) % period_;
    due_ = time_after(latest, period_);
    return latest;
  }

  Duration period_;
  TimePoint due_;
};

}  // namespace

Stream<TimePoint> every(Delay period) {
  if (period <= Duration::zero()) throw ArgumentError("every needs a period above zero");
  return make_stream<Ticker>(period);
}

}  // namespace solo
