#ifdef __EMSCRIPTEN__

#include "solo/web/loop.hpp"

#include <emscripten.h>
#include <emscripten/proxying.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>

// The JavaScript side of a loop is found by its address, in a map of its thread. Emscripten's own
// emscripten_set_immediate is no use here: it posts to the page's window, and fails in a worker.
// clang-format off
EM_JS_DEPS(solo_web, "$callUserCallback,$runtimeKeepalivePush,$runtimeKeepalivePop");

EM_JS(void, solo_web_open, (void* loop), {
  // A timeout of zero would be stretched to 4 ms. Under Node.js, an open channel keeps it running.
  const channel = globalThis.setImmediate ? null : new MessageChannel();
  let posted = null;
  let alarm = null;
  let holdsRuntime = false;
  const review = () => {
    const isBusy = Boolean(posted || alarm);
    if (isBusy != holdsRuntime) isBusy ? runtimeKeepalivePush() : runtimeKeepalivePop();
    holdsRuntime = isBusy;
  };
  const takeTurn = (isAlarm) => callUserCallback(() => {
    isAlarm ? alarm = null : posted = null;
    _solo_web_take_turn(loop, isAlarm);
    review();
  });
  if (channel) channel.port1.onmessage = () => takeTurn(false);

  (Module["soloLoops"] ||= new Map()).set(loop, {
    post() {
      if (posted) return;
      channel?.port2.postMessage(0);
      posted = channel || setImmediate(takeTurn, false);
      review();
    },
    setAlarm(delay) {
      clearTimeout(alarm);
      alarm = delay < 0 ? null : setTimeout(takeTurn, delay, true);
      review();
    },
    close() {
      if (channel) {
        channel.port1.onmessage = null;
        channel.port1.close();
      } else {
        clearImmediate(posted);
      }
      posted = null;
      this.setAlarm(-1);
      Module["soloLoops"].delete(loop);
    },
  });
});
EM_JS(void, solo_web_post, (void* loop), { Module["soloLoops"].get(loop)?.post(); });
EM_JS(void, solo_web_set_alarm, (void* loop, double delay), {
  Module["soloLoops"].get(loop).setAlarm(delay);
});
EM_JS(void, solo_web_close, (void* loop), { Module["soloLoops"].get(loop).close(); });
// clang-format on

namespace {

/// What JavaScript calls back.
class TurnTaker {
 public:
  virtual void take_turn(bool is_alarm) noexcept = 0;

 protected:
  ~TurnTaker() = default;
};

}  // namespace

extern "C" EMSCRIPTEN_KEEPALIVE void solo_web_take_turn(void* loop, bool is_alarm) {
  static_cast<TurnTaker*>(loop)->take_turn(is_alarm);
}

namespace solo {

/// Runs the loop's batches from posted tasks and one timeout.
class WebLoop::Pump final : TurnTaker {
 public:
  explicit Pump(WebLoop& loop) : loop_(loop) { solo_web_open(address()); }
  ~Pump() { solo_web_close(address()); }

  void wake() noexcept {
    if (is_posted_.exchange(true)) return;
#ifdef __EMSCRIPTEN_PTHREADS__
    // Emscripten's shared queue would also run while the thread is blocked in a lock. A task that
    // comes after the loop's end finds nothing at its address, or gives another loop a spare turn.
    if (pthread_equal(pthread_self(), thread_) == 0) {
      static em_proxying_queue* const queue = em_proxying_queue_create();
      emscripten_proxy_async(queue, thread_, [](void* loop) { solo_web_post(loop); }, address());
      return;
    }
#endif
    solo_web_post(address());
  }

 private:
  /// JavaScript's timeouts overflow at 25 days.
  static constexpr Duration longest_alarm = std::chrono::hours(24);

  void* address() noexcept { return static_cast<TurnTaker*>(this); }

  void take_turn(bool is_alarm) noexcept override {
    if (is_alarm) {
      alarm_.reset();
    } else {
      is_posted_ = false;
    }
    Backlog backlog = loop_.run_batch();
    if (backlog.ready) wake();
    // Only a timeout keeps Node.js running until the other thread's news comes.
    if (backlog.expecting && !backlog.deadline) backlog.deadline = TimePoint::max();
    set_alarm(backlog.deadline);
  }

  void set_alarm(std::optional<TimePoint> deadline) noexcept {
    if (deadline ? alarm_ && *alarm_ <= *deadline : !alarm_) return;
    alarm_ = deadline;
    if (!deadline) return solo_web_set_alarm(address(), -1);
    const Duration left = std::clamp(*deadline - Clock::now(), Duration::zero(), longest_alarm);
    const auto delay = std::chrono::ceil<std::chrono::milliseconds>(left);
    solo_web_set_alarm(address(), static_cast<double>(delay.count()));
  }

  WebLoop& loop_;
  [[maybe_unused]] const pthread_t thread_ = pthread_self();
  std::optional<TimePoint> alarm_;
  std::atomic<bool> is_posted_ = false;
};

WebLoop::WebLoop() : pump_(std::make_unique<Pump>(*this)) {}

WebLoop::~WebLoop() { shut_down(); }

void WebLoop::wake() noexcept { pump_->wake(); }

}  // namespace solo

#endif
