// What the files of features share.
#pragma once

#include <solo/solo.hpp>
#include <vector>

#include "solo/host.hpp"

namespace bench {

/// A controller whose means of making jobs are public, so that each feature stands in one place.
template <class S = int>
class Subject : public solo::Controller<S> {
  using Base = solo::Controller<S>;

 public:
  explicit Subject(solo::Init init) : Base(init, S()) {}

  using Base::accumulate;
  using Base::collect;
  using Base::enqueue;
  using Base::external_set_state;
  using Base::pool;
  using Base::queue;
};
using Ctx = Subject<>::Context<>;
using Options = solo::EnqueueOptions<int>;

[[gnu::noinline]] inline solo::Task<int> counted_job() {
  ++tally.bodies;
  co_return 1;
}
inline constexpr auto counted_body = [](auto /*ctx*/) { return counted_job(); };

/// A round calls `submit(i)` for each operation, runs the loop, and adds up the jobs' values.
template <class F>
void submit_rounds(Host& host, Meter& meter, F submit) {
  std::vector<solo::Job<int>> jobs;
  while (meter.next_round()) {
    for (int i = 0; i < meter.size(); ++i) jobs.push_back(submit(i));
    host.run_until_idle();
    for (const auto& job : jobs) tally.results += job.outcome()->value();
    jobs.clear();
  }
}

/// A round is one root job, `body(ctx, size)`, which gives the sum of its results.
template <class F>
void root_rounds(Host& host, Meter& meter, F body) {
  const auto subject = solo::make<Subject<>>(host.loop);
  while (meter.next_round()) {
    const auto job = subject->enqueue([&](Ctx ctx) { return body(ctx, meter.size()); });
    host.run_until_idle();
    tally.results += job.outcome()->value();
  }
}

template <solo::Task<int> (*body)(Ctx, int)>
void in_root(Host& host, Meter& meter) {
  root_rounds(host, meter, body);
}

struct Feature {
  const char* name;
  const char* description;
  void (*workload)(Host&, Meter&);
  int largest_size = 1'000'000;
};

std::vector<Feature> queue_features();
std::vector<Feature> job_features();
std::vector<Feature> state_features();
std::vector<Feature> wait_features();
std::vector<Feature> nursery_features();

}  // namespace bench
