// Boost.Cobalt at its fastest: frames from free lists, eager promises as children, and
// cancellation as an error code. The executor is the type-erased one of the packaged library.
#ifdef SOLO_BENCH_COBALT  // tools that read every file get no further without a recent Boost

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/cobalt/op.hpp>
#include <boost/cobalt/promise.hpp>
#include <boost/cobalt/spawn.hpp>
#include <boost/cobalt/task.hpp>
#include <boost/cobalt/this_thread.hpp>
#include <memory_resource>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "peers/bare_task.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

namespace asio = boost::asio;
namespace cobalt = boost::cobalt;
using Clock = std::chrono::steady_clock;
using Executor = asio::io_context::executor_type;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;

/// Quicker than the standard's unsynchronised pool, which `co_main` would install.
class FreeLists final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t) override { return bare::Pool::take(size); }
  void do_deallocate(void* block, std::size_t size, std::size_t) override {
    bare::Pool::give(block, size);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

struct Runtime {
  Runtime() {
    static FreeLists free_lists;
    cobalt::this_thread::set_default_resource(&free_lists);
    cobalt::this_thread::set_executor(io.get_executor());
  }

  asio::io_context io{1};
};

/// `Coroutine` is `task` for a job that waits to be started, and `promise` for one that does not.
template <template <class> class Coroutine>
[[gnu::noinline]] Coroutine<int> plain_job() {
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] cobalt::promise<int> yielding_job(Executor executor) {
  co_await asio::post(executor, cobalt::use_op);
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] cobalt::task<int> serial_yielding_job(Executor executor) {
  Turn::begin();
  co_await asio::post(executor, cobalt::use_op);
  Turn::end();
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] cobalt::promise<int> failing_job() {
  ++tally.bodies;
  throw std::runtime_error("x");
  co_return 0;
}

[[gnu::noinline]] cobalt::promise<int> parked_job(Executor executor) {
  const Parked parked;
  Timer timer(executor, std::chrono::hours(1));
  const auto [error] = co_await timer.async_wait(asio::as_tuple(cobalt::use_op));
  co_return error == asio::error::operation_aborted;
}

/// An entry of the queue, and its own handle: dropping the body cancels a job that has not begun.
struct Entry {
  std::optional<cobalt::task<int>> body;
  std::exception_ptr error = {};
  int value = 0;
};
using Handle = std::shared_ptr<Entry>;

Handle make_entry(cobalt::task<int> body) {
  return std::allocate_shared<Entry>(cobalt::this_thread::get_allocator(), Entry{std::move(body)});
}

template <bool suspends>
cobalt::task<void> queue_jobs(Executor executor, Meter& meter) {
  std::vector<Handle> queue;
  std::vector<Handle> handles;
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      queue.push_back(
          make_entry(suspends ? serial_yielding_job(executor) : plain_job<cobalt::task>()));
      handles.push_back(queue.back());
    }
    for (const Handle& entry : queue) {
      try {
        if (entry->body) entry->value = co_await *entry->body;
      } catch (...) {
        entry->error = std::current_exception();
      }
    }
    queue.clear();
    for (const Handle& handle : handles) tally.results += handle->value;
    handles.clear();
  }
}

template <template <class> class Coroutine>
cobalt::task<void> await_each(Executor, Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) tally.results += co_await plain_job<Coroutine>();
  }
}

cobalt::task<void> fan_out(Executor executor, Meter& meter) {
  std::vector<cobalt::promise<int>> children;
  children.reserve(static_cast<std::size_t>(meter.size()));
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) children.push_back(yielding_job(executor));
    for (auto& child : children) tally.results += co_await child;
    children.clear();
  }
}

cobalt::task<void> restart_jobs(Executor executor, Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      auto job = parked_job(executor);
      co_await asio::post(executor, cobalt::use_op);  // the next request
      require(Parked::count == 1, "one job is parked");
      job.cancel();
      tally.results += co_await job;
    }
  }
}

cobalt::task<void> cancel_children(Executor executor, Meter& meter) {
  std::vector<cobalt::promise<int>> children;
  children.reserve(static_cast<std::size_t>(meter.size()));
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) children.push_back(parked_job(executor));
    require(Parked::count == meter.size(), "all children are parked");
    meter.restart_clock();
    for (auto& child : children) child.cancel();
    for (auto& child : children) tally.results += co_await child;
    children.clear();
  }
}

/// The pool belongs to the loop's thread, so the job is made there.
void submit_from_thread(Meter& meter) {
  Runtime runtime;
  while (meter.next_round()) {
    auto work = asio::make_work_guard(runtime.io);
    runtime.io.restart();
    const std::jthread producer([&] {
      for (int i = meter.size(); i > 0; --i) {
        asio::post(runtime.io, [] { tally.results += plain_job<cobalt::promise>().get(); });
      }
      work.reset();
    });
    runtime.io.run();
  }
}

cobalt::task<void> catch_failures(Executor, Meter& meter) {
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      try {
        co_await failing_job();
      } catch (const std::runtime_error&) {
        ++tally.results;
      }
    }
  }
}

void weigh_queued_jobs(Scale& scale) {
  const Runtime runtime;
  std::vector<Handle> handles(static_cast<std::size_t>(scale.count()));
  scale.tare();
  for (auto& handle : handles) handle = make_entry(plain_job<cobalt::task>());
  const std::vector<Handle> queue = handles;
  scale.weigh();
}

Workload as_root(cobalt::task<void> (*root)(Executor, Meter&)) {
  return [root](Meter& meter) {
    Runtime runtime;
    cobalt::spawn(runtime.io, root(runtime.io.get_executor(), meter), [](std::exception_ptr error) {
      if (error) std::rethrow_exception(error);
    });
    runtime.io.run();
  };
}

const Registration registration([] {
  const std::string side = "Cobalt";
  add(w1, side, as_root(queue_jobs<false>));
  add(w1m, side, as_root(queue_jobs<false>));
  add(w2, side, as_root(queue_jobs<true>));
  add(w3, side, as_root(await_each<cobalt::promise>));
  add(w3n, side, as_root(await_each<cobalt::task>));
  add(w4, side, as_root(fan_out));
  add(w5, side, as_root(restart_jobs));
  add(w6, side, as_root(cancel_children));
  add(w8, side, submit_from_thread);
  add(w9, side, as_root(catch_failures));
  add(queued_job, side, weigh_queued_jobs);
});

}  // namespace
}  // namespace bench

#endif
