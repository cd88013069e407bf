// The floor: each workload on a bare coroutine, with no features. Cancelling destroys the frame.
#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

#include "peers/bare_task.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using bare::Queue;
using bare::Task;
using Clock = std::chrono::steady_clock;

/// A deadline in an unsorted intrusive list.
class Timer {
 public:
  explicit Timer(Clock::duration delay) : deadline(Clock::now() + delay) {
    if (next_ != nullptr) next_->link_ = &next_;
    first_ = this;
  }
  Timer(const Timer&) = delete;
  ~Timer() {
    *link_ = next_;
    if (next_ != nullptr) next_->link_ = link_;
  }

  const Clock::time_point deadline;

 private:
  static inline Timer* first_ = nullptr;
  Timer* next_ = first_;
  Timer** link_ = &first_;
};

[[gnu::noinline]] Task plain_job() {
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] Task yielding_job(Queue& ready) {
  co_await ready;
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] Task serial_yielding_job(Queue& ready) {
  Turn::begin();
  co_await ready;
  Turn::end();
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] Task failing_job() {
  ++tally.bodies;
  throw std::runtime_error("x");
  co_return 0;
}

[[gnu::noinline]] Task parked_job() {
  const Parked parked;
  const Timer timer(std::chrono::hours(1));
  co_await std::suspend_always();
  co_return 0;
}

void collect(std::vector<Task>& jobs) {
  for (const Task& job : jobs) tally.results += job.promise().value;
  jobs.clear();
}

template <bool suspends>
void queue_jobs(Meter& meter) {
  Queue queue;
  Queue ready;
  std::vector<Task> jobs;
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      queue.push(jobs.emplace_back(suspends ? serial_yielding_job(ready) : plain_job()).promise());
    }
    while (queue.resume_one()) ready.drain();
    collect(jobs);
  }
}

Task await_children(Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) tally.results += co_await plain_job();
  }
  co_return 0;
}

void fan_out(Meter& meter) {
  Queue ready;
  std::vector<Task> children;
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) children.emplace_back(yielding_job(ready)).resume();
    ready.drain();
    collect(children);
  }
}

void restart_jobs(Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      const Task job = parked_job();
      job.resume();
      tally.results += Parked::count;
    }
  }
}

void cancel_children(Meter& meter) {
  std::vector<Task> children;
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) children.emplace_back(parked_job()).resume();
    tally.results = Parked::count;
    meter.restart_clock();
    children.clear();
  }
}

[[gnu::noinline]] void tell(const std::function<void(int)>& listener, int value) {
  listener(value);
}

void change_state(Meter& meter) {
  int heard = 0;
  const std::function<void(int)> listener = [&](int value) {
    tally.results += value - std::exchange(heard, value);
  };
  while (meter.next_round()) {
    heard = 0;
    for (int value = 1; value <= meter.size(); ++value) {
      ++tally.bodies;
      tell(listener, value);
    }
  }
}

/// Requests cross on an atomic stack, which the loop takes whole and reverses.
void submit_from_thread(Meter& meter) {
  struct Request {
    Request* next;
    Task (*make_job)();
  };
  std::atomic<Request*> inbox = nullptr;
  while (meter.next_round()) {
    const std::jthread producer([&] {
      for (int i = meter.size(); i > 0; --i) {
        Request* top = inbox.load(std::memory_order_relaxed);
        auto* request = new Request{top, plain_job};
        while (!inbox.compare_exchange_weak(top, request)) request->next = top;
        if (top == nullptr) inbox.notify_one();
      }
    });
    while (tally.results < meter.size()) {
      inbox.wait(nullptr);
      Request* oldest = nullptr;
      for (Request* top = inbox.exchange(nullptr); top != nullptr;) {
        top = std::exchange(top->next, std::exchange(oldest, top));
      }
      while (oldest != nullptr) {
        const Task job = oldest->make_job();
        job.resume();
        tally.results += job.promise().value;
        delete std::exchange(oldest, oldest->next);
      }
    }
  }
}

Task catch_failures(Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      try {
        co_await failing_job();
      } catch (const std::runtime_error&) {
        ++tally.results;
      }
    }
  }
  co_return 0;
}

void weigh_queued_jobs(Scale& scale) {
  Queue queue;
  std::vector<Task> jobs;
  jobs.reserve(static_cast<std::size_t>(scale.count()));
  scale.tare();
  for (int i = scale.count(); i > 0; --i) queue.push(jobs.emplace_back(plain_job()).promise());
  scale.weigh();
}

Workload as_root(Task (*root)(Meter&)) {
  return [root](Meter& meter) { root(meter).resume(); };
}

const Registration registration([] {
  const std::string side = "floor";
  add(w1, side, queue_jobs<false>);
  add(w1m, side, queue_jobs<false>);
  add(w2, side, queue_jobs<true>);
  add(w3, side, as_root(await_children));
  add(w3n, side, as_root(await_children));  // with no features, a child is a nested task
  add(w4, side, fan_out);
  add(w5, side, restart_jobs);
  add(w6, side, cancel_children);
  add(w7, side, change_state);
  add(w8, side, submit_from_thread);
  add(w9, side, as_root(catch_failures));
  add(queued_job, side, weigh_queued_jobs);
});

}  // namespace
}  // namespace bench
