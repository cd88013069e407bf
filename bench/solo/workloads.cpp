// solo's side of the workloads, written as an application would: methods of a controller.
#include "workloads.hpp"

#include <stdexcept>
#include <thread>
#include <vector>

#include "solo/features.hpp"

namespace bench {
namespace {

[[gnu::noinline]] solo::Task<int> plain_job() {
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] solo::Task<int> yielding_job() {
  co_await solo::yield();
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] solo::Task<int> serial_yielding_job() {
  Turn::begin();
  co_await solo::yield();
  Turn::end();
  ++tally.bodies;
  co_return 1;
}

[[gnu::noinline]] solo::Task<int> failing_job() {
  ++tally.bodies;
  throw std::runtime_error("x");
  co_return 0;
}

[[gnu::noinline]] solo::Task<int> parked_job() {
  const Parked parked;
  co_await solo::sleep(std::chrono::hours(1));
  co_return 0;
}

class Worker : public solo::Controller<int> {
 public:
  explicit Worker(solo::Init init) : Controller(init, 0) {}

  solo::Job<int> plain() {
    return enqueue([](Context<>) { return plain_job(); });
  }

  solo::Job<void> submit() {
    return enqueue([](Context<>) -> solo::Task<> { tally.results += co_await plain_job(); });
  }

  solo::Job<int> yielding() {
    return enqueue([](Context<>) { return serial_yielding_job(); });
  }

  solo::Job<void> await_children(Meter& meter) {
    return enqueue([&meter](Context<> ctx) -> solo::Task<> {
      const auto body = [](Context<>) { return plain_job(); };
      while (meter.next_round()) {
        for (int i = meter.size(); i > 0; --i) tally.results += co_await ctx.run(ctx.child(body));
      }
    });
  }

  solo::Job<void> await_tasks(Meter& meter) {
    return enqueue([&meter](Context<>) -> solo::Task<> {
      while (meter.next_round()) {
        for (int i = meter.size(); i > 0; --i) tally.results += co_await plain_job();
      }
    });
  }

  solo::Job<void> fan_out(Meter& meter) {
    return enqueue([&meter](Context<> ctx) -> solo::Task<> {
      const auto body = [](Context<>) { return yielding_job(); };
      std::vector<solo::ChildJob<int>> children;
      while (meter.next_round()) {
        for (int i = meter.size(); i > 0; --i) children.push_back(ctx.child(body));
        for (const int value : co_await ctx.run_all(children)) tally.results += value;
        children.clear();
      }
    });
  }

  solo::Job<int> restart() {
    return enqueue({.key = Op::search, .policy = solo::Policy::restart},
                   [](Context<>) { return parked_job(); });
  }

  /// Fills `children`, which the caller keeps until the job has ended.
  solo::Job<void> park_children(int count, std::vector<solo::ChildJob<int>>& children) {
    return enqueue([count, &children](Context<> ctx) {
      for (int i = count; i > 0; --i) {
        ctx.start(children.emplace_back(ctx.child([](Context<>) { return parked_job(); })));
      }
    });
  }

  solo::Job<void> count_to(int last) {
    return enqueue([last](Context<> ctx) {
      for (int value = 1; value <= last; ++value) {
        ++tally.bodies;
        ctx.set_state(value);
      }
    });
  }

  solo::Job<void> catch_failures(Meter& meter) {
    return enqueue([&meter](Context<> ctx) -> solo::Task<> {
      const auto body = [](Context<>) { return failing_job(); };
      while (meter.next_round()) {
        for (int i = meter.size(); i > 0; --i) {
          try {
            co_await ctx.run(ctx.child(body));
          } catch (const std::runtime_error&) {
            ++tally.results;
          }
        }
      }
    });
  }

 private:
  enum class Op { search };
};

template <class Job>
void run_to_end(Host& host, const Job& job) {
  host.run_until_idle();
  require(job.is_finished() && job.outcome()->is_done(), "the workload's own job succeeds");
}

template <solo::Job<int> (Worker::*enqueue_one)()>
void queue_jobs(Host& host, Meter& meter) {
  const auto worker = solo::make<Worker>(host.loop);
  std::vector<solo::Job<int>> jobs;
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) jobs.push_back(((*worker).*enqueue_one)());
    host.run_until_idle();
    for (const auto& job : jobs) tally.results += job.outcome()->value();
    jobs.clear();
  }
}

template <solo::Job<void> (Worker::*root)(Meter&)>
void as_root(Host& host, Meter& meter) {
  const auto worker = solo::make<Worker>(host.loop);
  run_to_end(host, ((*worker).*root)(meter));
}

solo::Task<> request_restarts(Worker& worker, Meter& meter) {
  auto running = worker.restart();
  while (Parked::count == 0) co_await solo::yield();
  while (meter.next_round()) {
    for (int i = meter.size(); i > 0; --i) {
      const auto replaced = std::exchange(running, worker.restart());
      while (!replaced.is_finished() || Parked::count == 0) co_await solo::yield();
      require(Parked::count == 1, "one job is parked");
      tally.results += replaced.outcome()->is_cancelled();
    }
  }
  running.cancel();
}

solo::Task<> request_cancellations(Worker& worker, Meter& meter) {
  std::vector<solo::ChildJob<int>> children;
  while (meter.next_round()) {
    auto parent = worker.park_children(meter.size(), children);
    while (Parked::count < meter.size()) co_await solo::yield();
    meter.restart_clock();
    co_await parent.cancel();
    for (const auto& child : children) tally.results += child.outcome()->is_cancelled();
    children.clear();
  }
}

/// Requests come from a job outside the controller, since the loop is never idle between them.
template <solo::Task<> (*requests)(Worker&, Meter&)>
void as_client(Host& host, Meter& meter) {
  const auto worker = solo::make<Worker>(host.loop);
  const auto client = [&worker = *worker, &meter](solo::JobContext) {
    return requests(worker, meter);
  };
  run_to_end(host, solo::spawn(host.loop, client));
}

void change_state(Host& host, Meter& meter) {
  const auto worker = solo::make<Worker>(host.loop);
  int heard = 0;
  const auto subscription = worker->subscribe(
      [&](const int& value) { tally.results += value - std::exchange(heard, value); });
  while (meter.next_round()) {
    heard = 0;
    run_to_end(host, worker->count_to(meter.size()));
  }
}

void submit_from_thread(Host& host, Meter& meter) {
  const auto worker = solo::make<Worker>(host.loop);
  while (meter.next_round()) {
    const std::jthread producer(
        [size = meter.size(), remote = worker.remote(), alive = solo::KeepAlive(host.loop)] {
          for (int i = size; i > 0; --i) remote.call(&Worker::submit);
        });
    host.run_until_idle();
  }
}

void weigh_queued_jobs(Scale& scale) {
  solo::EventLoop loop;
  const auto worker = solo::make<Worker>(loop);
  std::vector<solo::Job<int>> jobs;
  jobs.reserve(static_cast<std::size_t>(scale.count()));
  scale.tare();
  for (int i = scale.count(); i > 0; --i) jobs.push_back(worker->plain());
  scale.weigh();
}

/// Each has run a job, so whatever a controller sets up on first use is counted.
void weigh_idle_controllers(Scale& scale) {
  solo::EventLoop loop;
  std::vector<solo::Owned<Worker>> workers;
  workers.reserve(static_cast<std::size_t>(scale.count()));
  scale.tare();
  for (int i = scale.count(); i > 0; --i) {
    workers.emplace_back(solo::make<Worker>(loop))->plain();
    loop.run();
  }
  scale.weigh();
}

const Registration registration([] {
  const std::string side = "solo";
  add_host(side, with_event_loop);
  add(w7, side, on_host(with_event_loop, change_state));
  add(w8, side, on_host(with_event_loop, submit_from_thread));
  add(w9, side, on_host(with_event_loop, as_root<&Worker::catch_failures>));
  add(queued_job, side, weigh_queued_jobs);
  add(idle_controller, side, weigh_idle_controllers);
});

}  // namespace

void with_event_loop(const std::function<void(Host&)>& use) {
  solo::EventLoop loop;
  Host host{loop, [&] { loop.run(); }};
  use(host);
}

Workload on_host(WithHost with_host, void (*workload)(Host&, Meter&)) {
  return [=](Meter& meter) { with_host([&](Host& host) { workload(host, meter); }); };
}

void add_host(const std::string& side, WithHost with_host) {
  add(w1, side, on_host(with_host, queue_jobs<&Worker::plain>));
  add(w1m, side, on_host(with_host, queue_jobs<&Worker::plain>));
  add(w2, side, on_host(with_host, queue_jobs<&Worker::yielding>));
  add(w3, side, on_host(with_host, as_root<&Worker::await_children>));
  add(w3n, side, on_host(with_host, as_root<&Worker::await_tasks>));
  add(w4, side, on_host(with_host, as_root<&Worker::fan_out>));
  add(w5, side, on_host(with_host, as_client<request_restarts>));
  add(w6, side, on_host(with_host, as_client<request_cancellations>));
  for (const auto& features :
       {queue_features(), job_features(), state_features(), wait_features()}) {
    for (const Feature& feature : features) {
      add_at_sizes(
          {.name = feature.name, .description = feature.description, .size = feature.largest_size},
          side, on_host(with_host, feature.workload));
    }
  }
}

}  // namespace bench
