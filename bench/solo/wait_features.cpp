// Channels read by hand, first_of, and the waits of the toolkit.
#include <chrono>

#include "solo/features.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using solo::Task;

/// Counts an operation, and gives its result.
int counted(int result = 1) {
  ++tally.bodies;
  return result;
}

Task<int> received(Ctx /*ctx*/, int count) {
  const solo::Channel<int> channel;
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    channel.send(1);
    sum += counted(*co_await channel.receive());
  }
  co_return sum;
}

/// Each channel is refilled as it is read, so both are always ready.
Task<int> selected(Ctx /*ctx*/, int count) {
  const solo::Channel<int> left;
  const solo::Channel<int> right;
  left.send(1);
  right.send(1);
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    const auto got = co_await solo::first_of(left.receive(), right.receive());
    (got.index() == 0 ? left : right).send(1);
    sum += counted(got.index() == 0 ? *std::get<0>(got) : *std::get<1>(got));
  }
  co_return sum;
}

Task<int> permitted(Ctx /*ctx*/, int count) {
  const solo::Semaphore semaphore(1);
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    const solo::Permit permit = co_await semaphore.acquire();
    sum += counted(permit ? 1 : 0);
  }
  co_return sum;
}

Task<int> limited(Ctx /*ctx*/, int count) {
  const solo::RateLimiter limiter(count, 1s);
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    co_await limiter.acquire();
    sum += counted();
  }
  co_return sum;
}

/// A round spawns a job of `body` for each operation, and calls `release` once all of them wait.
template <class Body, class Release>
void crowd_rounds(Host& host, Meter& meter, Body body, Release release) {
  int spawned = 0;
  submit_rounds(host, meter, [&](int /*index*/) {
    solo::Job<int> job = solo::spawn(host.loop, body);
    // Each job begins on a turn of its own, ahead of this.
    if (++spawned % meter.size() == 0) host.loop.post(release);
    return job;
  });
}

void queued_for_a_permit(Host& host, Meter& meter) {
  const solo::Semaphore semaphore(1);
  solo::Permit held = semaphore.try_acquire().value();
  int served = 0;
  const auto body = [&](solo::JobContext) -> Task<int> {
    solo::Permit permit = co_await semaphore.acquire();
    if (++served % meter.size() == 0) held = std::move(permit);
    co_return counted();
  };
  crowd_rounds(host, meter, body, [&] { held.release(); });
}

void released_by_an_event(Host& host, Meter& meter) {
  const solo::Event event;
  int released = 0;
  const auto body = [&](solo::JobContext) -> Task<int> {
    co_await event.wait();
    if (++released % meter.size() == 0) event.reset();
    co_return counted();
  };
  crowd_rounds(host, meter, body, [&] { event.set(); });
}

void queued_in_first_of(Host& host, Meter& meter) {
  const solo::Channel<int> channel;
  const solo::Event never;
  const auto body = [&](solo::JobContext) -> Task<int> {
    const auto got = co_await solo::first_of(channel.receive(), never.wait());
    co_return counted(*std::get<0>(got));
  };
  crowd_rounds(host, meter, body, [&] {
    for (int i = 0; i < meter.size(); ++i) channel.send(1);
  });
}

}  // namespace

std::vector<Feature> wait_features() {
  return {
      {"channel-receive", "a send and a receive", in_root<received>},
      {"first-of-ready", "first_of over two ready channels, and a send", in_root<selected>},
      {"first-of-waiting", "a job that waits in first_of, all at once", queued_in_first_of},
      {"permit-free", "an uncontended permit", in_root<permitted>},
      {"permit-queued", "a job that waits for one permit, all at once", queued_for_a_permit},
      {"event", "a job that waits for an event, all at once", released_by_an_event},
      {"rate-token", "a token of a full bucket", in_root<limited>},
  };
}

}  // namespace bench
