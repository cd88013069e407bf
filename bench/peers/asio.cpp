// Standalone Asio at its fastest: the concrete executor, a concurrency hint of 1, and cancellation
// as an error code.
#include <utility>  // Asio 1.22 needs it first under g++ 12.

#include <asio.hpp>

#include <deque>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "workloads.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;
using Executor = asio::io_context::executor_type;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;
template <class T = void>
using Task = asio::awaitable<T, Executor>;
constexpr asio::use_awaitable_t<Executor> use_task;

[[gnu::noinline]] Task<int> plain_job() {
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] Task<int> yielding_job(Executor executor) {
  co_await asio::post(executor, use_task);
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] Task<int> serial_yielding_job(Executor executor) {
  Turn::begin();
  co_await asio::post(executor, use_task);
  Turn::end();
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] Task<int> failing_job() {
  ++tally.bodies;
  throw std::runtime_error("x");
  co_return 0;
}

[[gnu::noinline]] Task<int> parked_job(Executor executor) {
  const Parked parked;
  Timer timer(executor, std::chrono::hours(1));
  asio::error_code error;
  co_await timer.async_wait(asio::redirect_error(use_task, error));
  co_return error == asio::error::operation_aborted;
}

struct Handle {
  asio::cancellation_signal cancel;
  std::exception_ptr error;
  int value = 0;
};

class Queue {
 public:
  explicit Queue(Executor executor) : executor_(executor) {}

  std::shared_ptr<Handle> submit(Task<int> body) {
    auto handle = std::make_shared<Handle>();
    entries_.push_back({std::move(body), handle});
    if (!std::exchange(is_running_, true)) asio::post(executor_, [this] { start_next(); });
    return handle;
  }

 private:
  struct Entry {
    Task<int> body;
    std::shared_ptr<Handle> handle;
  };

  void start_next() {
    is_running_ = !entries_.empty();
    if (!is_running_) return;
    Entry entry = std::move(entries_.front());
    entries_.pop_front();
    const auto slot = entry.handle->cancel.slot();
    auto finish = [this, handle = std::move(entry.handle)](std::exception_ptr error, int value) {
      handle->error = error;
      handle->value = value;
      start_next();
    };
    asio::co_spawn(executor_, std::move(entry.body),
                   asio::bind_cancellation_slot(slot, std::move(finish)));
  }

  Executor executor_;
  std::deque<Entry> entries_;
  bool is_running_ = false;
};

/// Children with a cancellation signal each: Asio 1.22 has no parallel_group over a range.
class Group {
 public:
  Group(Executor executor, int size)
      : executor_(executor),
        signals_(static_cast<std::size_t>(size)),
        all_ended_(executor, Clock::time_point::max()) {}

  void spawn(Task<int> child) {
    const auto finish = [this](std::exception_ptr, int value) {
      tally.results += value;
      if (--live_ == 0) all_ended_.cancel();
    };
    asio::co_spawn(executor_, std::move(child),
                   asio::bind_cancellation_slot(signals_[live_++].slot(), finish));
  }

  void cancel() {
    for (auto& signal : signals_) signal.emit(asio::cancellation_type::terminal);
  }

  Task<> join() {
    asio::error_code error;
    if (live_ > 0) co_await all_ended_.async_wait(asio::redirect_error(use_task, error));
  }

 private:
  Executor executor_;
  std::vector<asio::cancellation_signal> signals_;
  Timer all_ended_;
  std::size_t live_ = 0;
};

/// The completion handler of each job starts its replacement.
class Restarter {
 public:
  Restarter(Executor executor, int restarts) : executor_(executor), left_(restarts) {}

  void start() {
    const auto finish = [this](std::exception_ptr, int value) {
      tally.results += value;
      if (--left_ > 0) start();
    };
    asio::co_spawn(executor_, parked_job(executor_),
                   asio::bind_cancellation_slot(cancel_.slot(), finish));
    asio::post(executor_, [this] {
      require(Parked::count == 1, "one job is parked");
      cancel_.emit(asio::cancellation_type::terminal);
    });
  }

 private:
  Executor executor_;
  int left_;
  asio::cancellation_signal cancel_;
};

void run_until_idle(asio::io_context& io) {
  io.restart();
  io.run();
}

template <bool suspends>
void queue_jobs(Meter& meter) {
  asio::io_context io(1);
  Queue queue(io.get_executor());
  std::vector<std::shared_ptr<Handle>> handles;
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      handles.push_back(
          queue.submit(suspends ? serial_yielding_job(io.get_executor()) : plain_job()));
    }
    run_until_idle(io);
    for (const auto& handle : handles) tally.results += handle->value;
    handles.clear();
  }
}

Task<> await_children(Executor executor, Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      asio::cancellation_signal cancel;
      tally.results += co_await asio::co_spawn(
          executor, plain_job(), asio::bind_cancellation_slot(cancel.slot(), use_task));
    }
  }
}

Task<> await_tasks(Executor, Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) tally.results += co_await plain_job();
  }
}

Task<> fan_out(Executor executor, Meter& meter) {
  while (meter.next_round()) {
    Group group(executor, meter.size());
    for (int i = meter.size(); i > 0; --i) group.spawn(yielding_job(executor));
    co_await group.join();
  }
}

void restart_jobs(Meter& meter) {
  asio::io_context io(1);
  while (meter.next_round()) {
    Restarter restarter(io.get_executor(), meter.size());
    asio::post(io, [&] { restarter.start(); });
    run_until_idle(io);
  }
}

Task<> cancel_children(Executor executor, Meter& meter) {
  while (meter.next_round()) {
    Group group(executor, meter.size());
    for (int i = meter.size(); i > 0; --i) group.spawn(parked_job(executor));
    while (Parked::count < meter.size()) co_await asio::post(executor, use_task);
    meter.restart_clock();
    group.cancel();
    co_await group.join();
  }
}

void submit_from_thread(Meter& meter) {
  asio::io_context io(1);
  while (meter.next_round()) {
    auto work = asio::make_work_guard(io);
    io.restart();
    const std::jthread producer([&] {
      for (int i = meter.size(); i > 0; --i) {
        asio::co_spawn(io.get_executor(), plain_job(),
                       [](std::exception_ptr, int value) { tally.results += value; });
      }
      work.reset();
    });
    io.run();
  }
}

Task<> catch_failures(Executor executor, Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      try {
        co_await asio::co_spawn(executor, failing_job(), use_task);
      } catch (const std::runtime_error&) {
        ++tally.results;
      }
    }
  }
}

void weigh_queued_jobs(Scale& scale) {
  asio::io_context io(1);
  Queue queue(io.get_executor());
  std::vector<std::shared_ptr<Handle>> handles(static_cast<std::size_t>(scale.count()));
  scale.tare();
  for (auto& handle : handles) handle = queue.submit(plain_job());
  scale.weigh();
}

Workload as_root(Task<> (*root)(Executor, Meter&)) {
  return [root](Meter& meter) {
    asio::io_context io(1);
    asio::co_spawn(io.get_executor(), root(io.get_executor(), meter), [](std::exception_ptr error) {
      if (error) std::rethrow_exception(error);
    });
    io.run();
  };
}

const Registration registration([] {
  const std::string side = "Asio";
  add(w1, side, queue_jobs<false>);
  add(w1m, side, queue_jobs<false>);
  add(w2, side, queue_jobs<true>);
  add(w3, side, as_root(await_children));
  add(w3n, side, as_root(await_tasks));
  add(w4, side, as_root(fan_out));
  add(w5, side, restart_jobs);
  add(w6, side, as_root(cancel_children));
  add(w8, side, submit_from_thread);
  add(w9, side, as_root(catch_failures));
  add(queued_job, side, weigh_queued_jobs);
});

}  // namespace
}  // namespace bench
