// Large states, many listeners, selections and rules.
#include <array>

#include "solo/features.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

struct Megabyte {
  int count = 0;
  std::vector<char> bytes = std::vector<char>(std::size_t{1} << 20U);
};
using LargeCtx = Subject<Megabyte>::Context<>;

void large_read(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<Megabyte>>(host.loop);
  submit_rounds(host, meter, [&](int) {
    return subject->enqueue([](LargeCtx ctx) {
      ++tally.bodies;
      return ctx.state()->count + 1;
    });
  });
}

void large_update(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<Megabyte>>(host.loop);
  submit_rounds(host, meter, [&](int) {
    return subject->enqueue([](LargeCtx ctx) {
      ctx.update([](Megabyte& state) { state.count = static_cast<int>(++tally.bodies); });
      return 1;
    });
  });
}

/// Subscribes them all, writes once, and unsubscribes them.
template <bool selects>
void listeners(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const auto listener = [](int /*state*/) { ++tally.results; };
  std::vector<solo::Subscription> subscriptions;
  for (int round = 1; meter.next_round(); ++round) {
    for (; tally.bodies < meter.size(); ++tally.bodies) {
      subscriptions.push_back(selects ? solo::select(*subject, std::identity()).subscribe(listener)
                                      : subject->subscribe(listener));
    }
    subject->external_set_state(round);
    subscriptions.clear();
  }
}

void reactions(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const solo::Reactor reactor(*subject, {.mode = solo::ReactionMode::sequential},
                              [](solo::JobContext, int value) { tally.results += value; });
  while (meter.next_round()) {
    for (; tally.bodies < meter.size(); ++tally.bodies) subject->external_set_state(1);
    host.run_until_idle();
  }
}

/// As many writes as there are running jobs, whose working type each write keeps.
void writes_past_running_jobs(Host& host, Meter& meter) {
  using State = std::variant<int, char>;
  const auto subject = solo::make<Subject<State>>(host.loop);
  const auto pool = subject->pool("pool", meter.size());
  int running = 0;
  for (int i = 0; i < meter.size(); ++i) {
    pool.enqueue([&](Subject<State>::Context<int>) -> solo::Task<> {
      ++running;
      co_await solo::sleep(1h);
    });
  }
  solo::spawn(host.loop, [&](solo::JobContext) -> solo::Task<> {
    while (running < meter.size()) co_await solo::yield();
    const auto subscription = subject->subscribe([] { ++tally.results; });
    while (meter.next_round()) {
      for (; tally.bodies < meter.size(); ++tally.bodies) subject->external_set_state(1);
    }
    subject->close();
  });
  host.run_until_idle();
}

}  // namespace

std::vector<Feature> state_features() {
  return {
      {"state-read", "a job that reads a 1 MB state", large_read},
      {"state-update", "a job that updates it", large_update, 1000},
      {"state-rules", "a write beside that many jobs", writes_past_running_jobs},
      {"listener", "subscribe, hear, unsubscribe", listeners<false>},
      {"selection", "the same through a selection", listeners<true>},
      {"reactor", "a write and its reaction", reactions},
  };
}

}  // namespace bench
