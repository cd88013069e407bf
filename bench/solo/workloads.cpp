// solo's side of the workloads, written as an application would: methods of a controller.
#include "workloads.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <variant>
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

using Children = std::vector<solo::ChildJob<int>>;

struct Offline {};
struct Ready {
  int sent = 0;
};

/// Its bodies work in the part `W` of the state `S`.
template <class S, class W = S>
class BasicWorker : public solo::Controller<S> {
  using Ctx = typename solo::Controller<S>::template Context<W>;

 public:
  explicit BasicWorker(solo::Init init) : solo::Controller<S>(init, W()) {}

  solo::Job<int> plain() {
    return this->enqueue([](Ctx) { return plain_job(); });
  }

  solo::Job<void> submit() {
    return this->enqueue([](Ctx) -> solo::Task<> { tally.results += co_await plain_job(); });
  }

  solo::Job<int> yielding() {
    return this->enqueue([](Ctx) { return serial_yielding_job(); });
  }

  template <solo::Task<int> (*child)()>
  solo::Job<void> await_children(int count) {
    return this->enqueue([count](Ctx ctx) -> solo::Task<> {
      const auto body = [](Ctx) { return child(); };
      for (int i = count; i > 0; --i) {
        const int value = co_await ctx.run(ctx.child(body));
        tally.results += value;
      }
    });
  }

  solo::Job<void> await_tasks(int count) {
    return this->enqueue([count](Ctx) -> solo::Task<> {
      for (int i = count; i > 0; --i) tally.results += co_await plain_job();
    });
  }

  solo::Job<void> fan_out(int count, Children& children) {
    return this->enqueue([count, &children](Ctx ctx) -> solo::Task<> {
      const auto body = [](Ctx) { return yielding_job(); };
      for (int i = count; i > 0; --i) children.push_back(ctx.child(body));
      for (const int value : co_await ctx.run_all(children)) tally.results += value;
      children.clear();
    });
  }

  solo::Job<int> restart() {
    return this->enqueue({.key = Op::search, .policy = solo::Policy::restart},
                         [](Ctx) { return parked_job(); });
  }

  /// Fills `children`, which the caller keeps until the job has ended.
  solo::Job<void> park_children(int count, Children& children) {
    return this->enqueue([count, &children](Ctx ctx) {
      for (int i = count; i > 0; --i) {
        ctx.start(children.emplace_back(ctx.child([](Ctx) { return parked_job(); })));
      }
    });
  }

  solo::Job<void> count_to(int last) {
    return this->enqueue([last](Ctx ctx) {
      for (int value = 1; value <= last; ++value) {
        ++tally.bodies;
        ctx.set_state(value);
      }
    });
  }

  solo::Job<void> catch_failures(int count) {
    return this->enqueue([count](Ctx ctx) -> solo::Task<> {
      const auto body = [](Ctx) { return failing_job(); };
      for (int i = count; i > 0; --i) {
        try {
          co_await ctx.run(ctx.child(body));
        } catch (const std::runtime_error&) {
          ++tally.results;
        }
      }
    });
  }

 private:
  enum class Op { search };
};

using Worker = BasicWorker<int>;
using NarrowedWorker = BasicWorker<std::variant<Offline, Ready>, Ready>;

void require_done(const solo::AnyJob& job) {
  require(job.is_finished() && job.outcome()->is_done(), "the workload's own job succeeds");
}

void run_to_end(Host& host, const solo::AnyJob& job) {
  host.run_until_idle();
  require_done(job);
}

/// The workloads on `Count` controllers of type `C`. They share each round equally, so that
/// whatever one does is both a load on the others and counted.
template <class C, std::size_t Count>
class Crew {
 public:
  template <solo::Job<int> (C::*enqueue_one)()>
  static void queue_jobs(Host& host, Meter& meter) {
    const Crew crew(host);
    Turn::free_places = Count;
    std::vector<solo::Job<int>> jobs;
    while (meter.next_round()) {
      for (int i = share_of(meter); i > 0; --i) {
        for (const auto& worker : crew.workers_) jobs.push_back(((*worker).*enqueue_one)());
      }
      host.run_until_idle();
      for (const auto& job : jobs) tally.results += job.outcome()->value();
      jobs.clear();
    }
  }

  template <solo::Job<void> (C::*root)(int)>
  static void as_roots(Host& host, Meter& meter) {
    as_roots_of(host, meter, [&](C& worker) { return (worker.*root)(share_of(meter)); });
  }

  static void fan_out(Host& host, Meter& meter) {
    std::array<Children, Count> lists;
    as_roots_of(host, meter, [&, next = std::size_t()](C& worker) mutable {
      return worker.fan_out(share_of(meter), lists[next++ % Count]);
    });
  }

  /// Requests come from a job outside the controllers, since the loop is never idle between them.
  template <solo::Task<> (Crew::*requests)(Meter&) const>
  static void as_client(Host& host, Meter& meter) {
    const Crew crew(host);
    run_to_end(host,
               solo::spawn(host.loop, [&](solo::JobContext) { return (crew.*requests)(meter); }));
  }

  solo::Task<> request_restarts(Meter& meter) const {
    const auto restart = [](C& worker) { return worker.restart(); };
    const auto is_finished = [](const solo::AnyJob& job) { return job.is_finished(); };
    auto running = each(restart);
    while (Parked::count < size) co_await solo::yield();
    while (meter.next_round()) {
      for (int i = share_of(meter); i > 0; --i) {
        const auto replaced = std::exchange(running, each(restart));
        while (!std::ranges::all_of(replaced, is_finished) || Parked::count < size) {
          co_await solo::yield();
        }
        require(Parked::count == size, "one job of each controller is parked");
        for (const auto& job : replaced) tally.results += job.outcome()->is_cancelled();
      }
    }
    for (const auto& job : running) job.cancel();
  }

  solo::Task<> request_cancellations(Meter& meter) const {
    Children children;
    const auto park = [&](C& worker) { return worker.park_children(share_of(meter), children); };
    while (meter.next_round()) {
      const auto parents = each(park);
      while (Parked::count < meter.size()) co_await solo::yield();
      meter.restart_clock();
      for (const auto& parent : parents) parent.cancel();
      for (const auto& parent : parents) co_await parent.done();
      for (const auto& child : children) tally.results += child.outcome()->is_cancelled();
      children.clear();
    }
  }

 private:
  static constexpr int size = Count;

  explicit Crew(Host& host) {
    for (auto& worker : workers_) worker = solo::make<C>(host.loop);
  }

  static int share_of(const Meter& meter) { return meter.size() / size; }

  /// A round is one root job of each controller.
  template <class F>
  static void as_roots_of(Host& host, Meter& meter, F enqueue_root) {
    const Crew crew(host);
    while (meter.next_round()) {
      const auto roots = crew.each(enqueue_root);
      host.run_until_idle();
      for (const auto& job : roots) require_done(job);
    }
  }

  /// The jobs that `call` gives for the controllers.
  template <class F>
  auto each(F&& call) const {
    return std::apply([&](const auto&... worker) { return std::array{call(*worker)...}; },
                      workers_);
  }

  std::array<solo::Owned<C>, Count> workers_;
};

/// Adds W1 to W6.
template <class C, std::size_t Count = 1>
void add_workloads(const std::string& side, WithHost with_host, int w1_budget = w1.budget) {
  using Team = Crew<C, Count>;
  const auto add_row = [&](const Row& row, void (*workload)(Host&, Meter&)) {
    add(row, side, on_host(with_host, workload));
  };
  Row own_w1 = w1;
  own_w1.budget = w1_budget;
  add_row(own_w1, Team::template queue_jobs<&C::plain>);
  add_row(w1m, Team::template queue_jobs<&C::plain>);
  add_row(w2, Team::template queue_jobs<&C::yielding>);
  add_row(w3, Team::template as_roots<&C::template await_children<plain_job>>);
  add_row(w3s, Team::template as_roots<&C::template await_children<yielding_job>>);
  add_row(w3n, Team::template as_roots<&C::await_tasks>);
  add_row(w4, Team::fan_out);
  add_row(w5, Team::template as_client<&Team::request_restarts>);
  add_row(w6, Team::template as_client<&Team::request_cancellations>);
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

template <class C>
void weigh_queued_jobs(Scale& scale) {
  solo::EventLoop loop;
  const auto worker = solo::make<C>(loop);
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

void add_features(const std::string& side, WithHost with_host, std::span<const int> sizes) {
  for (const auto& features :
       {queue_features(), job_features(), state_features(), wait_features(), nursery_features()}) {
    for (const Feature& feature : features) {
      add_at_sizes(
          {.name = feature.name, .description = feature.description, .size = feature.largest_size},
          side, on_host(with_host, feature.workload), sizes);
    }
  }
}

const Registration registration([] {
  const std::string side = "solo";
  add_workloads<Worker>(side, with_event_loop);
  add_workloads<NarrowedWorker>("solo narrowed", with_event_loop, 520);
  add_workloads<Worker, 2>("solo beside another", with_event_loop, 560);
  add_features(side, with_event_loop, feature_sizes);
  add(w7, side, on_host(with_event_loop, change_state));
  add(w8, side, on_host(with_event_loop, submit_from_thread));
  add(w9, side, on_host(with_event_loop, Crew<Worker, 1>::as_roots<&Worker::catch_failures>));
  add(queued_job, side, weigh_queued_jobs<Worker>);
  add(queued_job, "solo narrowed", weigh_queued_jobs<NarrowedWorker>);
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
  add_workloads<Worker>(side, with_host);
  add_features(side, with_host, std::array{1000});
}

}  // namespace bench
