// Priorities, deadlines, flushes and the size of a pool. An operation is one enqueued job.
#include <cstddef>
#include <vector>

#include "solo/features.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

int three_priorities(int i) { return i % 3 - 1; }
/// Nearly all differ, and they come in no order.
int scattered_priorities(int i) { return static_cast<int>(static_cast<unsigned>(i) * 2654435761U); }

template <int (*priority_for)(int)>
void prioritised(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  submit_rounds(host, meter, [&](int i) {
    return subject->enqueue({.priority = priority_for(i)}, counted_body);
  });
}

void prioritised_in_keys(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const auto pool = subject->pool("pool", 4);
  submit_rounds(host, meter, [&](int i) {
    return pool.enqueue({.key = i % 2, .priority = three_priorities(i)}, counted_body);
  });
}

void promoted_by_match(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  submit_rounds(host, meter, [&](int i) {
    subject->enqueue({.key = i}, counted_body);
    return subject->enqueue({.key = i, .policy = solo::Policy::droppable, .priority = 1},
                            counted_body);
  });
}

/// The queue is full, and each job that is ended stands ahead of all those that must be spared.
void evicting(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const int half = meter.size() / 2;
  const auto lane = subject->pool("pool", 1, {.capacity = static_cast<std::size_t>(meter.size())});
  submit_rounds(host, meter, [&](int i) {
    if (i == 0) {
      for (int low = 0; low < half; ++low) lane.enqueue(counted_body);
    }
    return lane.enqueue({.priority = i < half ? 0 : 1, .cancellable = false}, counted_body);
  });
}

void with_deadline(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  submit_rounds(host, meter, [&](int) { return subject->enqueue({.deadline = 1h}, counted_body); });
}

void flushed(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const auto events = subject->collect<int>(
      {.timing = solo::debounce(1h)}, [](Ctx, const std::vector<int>&) { return counted_job(); });
  submit_rounds(host, meter, [&](int i) {
    auto group = events.add(i);
    events.flush();
    return group;
  });
}

void flushed_by_close(Host& host, Meter& meter) {
  while (meter.next_round()) {
    const auto subject = solo::make<Subject<>>(host.loop);
    for (int i = 0; i < meter.size(); ++i) {
      const auto events = subject->collect<int>({.timing = solo::debounce(1h)},
                                                [](Ctx, const std::vector<int>& all) {
                                                  ++tally.bodies;
                                                  tally.results += all.front();
                                                });
      events.add(1);
    }
    subject->close(solo::CloseMode::flush, 2h);
    host.run_until_idle();
  }
}

void cancelled_in_lane(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const auto pool = subject->pool("pool", 4);
  std::vector<solo::Job<int>> jobs;
  while (meter.next_round()) {
    for (; tally.bodies < meter.size(); ++tally.bodies) jobs.push_back(pool.enqueue(counted_body));
    pool.cancel_all();
    for (const auto& job : jobs) tally.results += job.outcome()->is_cancelled();
    jobs.clear();
  }
}

void resized(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const auto pool = subject->pool("pool", 4);
  submit_rounds(host, meter, [&](int i) {
    return pool.enqueue([&pool, i](Ctx) {
      pool.set_concurrency(1 + i % 8);
      return counted_job();
    });
  });
}

const Registration registration([] {
  for (const Feature& feature : {
           Feature{"priority-three", "a job with one of three priorities",
                   prioritised<three_priorities>},
           Feature{"priority-own", "with a priority of its own", prioritised<scattered_priorities>},
           Feature{"priority-pool", "in a pool, with one of two keys", prioritised_in_keys},
           Feature{"priority-match", "a job, and a duplicate that promotes it", promoted_by_match},
           Feature{"priority-evict", "half make room in a full queue", evicting},
           Feature{"option-deadline", "a job with a deadline", with_deadline},
           Feature{"flush", "add an event, flush and run it", flushed},
           Feature{"close-flush", "an accumulator that a close flushes", flushed_by_close},
           Feature{"lane-cancel_all", "a job that its pool's cancel_all ends", cancelled_in_lane},
           Feature{"pool-resize", "a job that resizes its pool", resized},
       }) {
    add_at_sizes(
        {.name = feature.name, .description = feature.description, .size = feature.largest_size},
        "solo", on_host(with_event_loop, feature.workload));
  }
});

}  // namespace
}  // namespace bench
