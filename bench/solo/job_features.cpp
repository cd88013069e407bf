// Groups, chains, streams, cleanup, waits and threads.
#include "solo/features.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using solo::Task;

/// A root that awaits `step(ctx)` for each operation.
template <auto step>
Task<int> repeatedly(Ctx ctx, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += co_await step(ctx);
  co_return sum;
}

auto joined(const Ctx& ctx) { return ctx.join(counted_job()); }
auto abandoned(const Ctx& ctx) { return ctx.abandonable(counted_job()); }
auto shielded(const Ctx& ctx) { return ctx.uncancellable(counted_job()); }
Task<int> retried(const Ctx& /*ctx*/) { return solo::retry({}, counted_job); }
Task<int> yielding() {
  co_await solo::yield();
  co_return co_await counted_job();
}
Task<int> timed(const Ctx& /*ctx*/) { co_return *co_await solo::with_timeout(1h, yielding()); }
auto called_back(const Ctx& /*ctx*/) {
  return solo::from_callback<int>([](const solo::Completer<int>& done) {
    ++tally.bodies;
    done(1);
  });
}

std::vector<solo::ChildJob<int>> children_of(const Ctx& ctx, int count, Task<int> (*body)()) {
  std::vector<solo::ChildJob<int>> children;
  children.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) children.push_back(ctx.child([body](Ctx) { return body(); }));
  return children;
}

Task<int> all_of(Ctx ctx, int count, Task<int> (*body)()) {
  const auto children = children_of(ctx, count, body);
  int sum = 0;
  for (const int value : co_await ctx.run_all(children)) sum += value;
  co_return sum;
}

Task<int> grouped(Ctx ctx, int count) { return all_of(ctx, count, counted_job); }

Task<int> offloaded(Ctx ctx, int count) {
  return all_of(ctx, count, []() -> Task<int> {
    const int value = co_await solo::offload([] { return 1; });
    ++tally.bodies;
    co_return value;
  });
}

Task<int> raced(Ctx ctx, int count) {
  const auto children = children_of(ctx, count, []() -> Task<int> {
    ++tally.bodies;
    co_await solo::yield();
    co_return 1;
  });
  co_await ctx.race(children);
  int ended = 1;
  for (const auto& child : children) ended += child.is_cancelled();
  co_return ended;
}

Task<int> cleaned(Ctx ctx, int count) {
  for (int i = 0; i < count; ++i) ctx.on_dispose([] { ++tally.bodies; });
  co_return count;
}

solo::Stream<int> ones(int count) {
  for (int i = 0; i < count; ++i) co_yield 1;
}

template <class Source>
Task<int> sum_of(Ctx ctx, Source events) {
  int& sum = ctx.make<int>();
  co_await ctx.each(events, [&sum](Ctx, int value) {
    ++tally.bodies;
    sum += value;
  });
  co_return sum;
}

Task<int> streamed(Ctx ctx, int count) { return sum_of(ctx, ones(count)); }

Task<int> channelled(Ctx ctx, int count) {
  const solo::Channel<int> channel;
  for (int i = 0; i < count; ++i) channel.send(1);
  channel.close();
  return sum_of(ctx, channel);
}

void chained(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  while (meter.next_round()) {
    solo::Job<int> last = subject->enqueue([](Ctx) { return 0; });
    for (int i = 0; i < meter.size(); ++i) {
      last = last.then([](solo::JobContext, int sum) {
        ++tally.bodies;
        return sum + 1;
      });
    }
    host.run_until_idle();
    tally.results += last.outcome()->value();
  }
}

void shared(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  solo::Job<int> source;
  submit_rounds(host, meter, [&](int i) {
    if (i == 0) source = subject->enqueue([](Ctx) { return 1; });
    ++tally.bodies;
    return source.shared();
  });
}

/// A job outside the controller awaits each queued one in turn.
void awaited(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  root_rounds(host, meter, [&](Ctx, int count) -> Task<int> {
    int sum = 0;
    for (int i = 0; i < count; ++i) sum += co_await subject->enqueue(counted_body);
    co_return sum;
  });
}

}  // namespace

std::vector<Feature> job_features() {
  return {
      {"await", "await another controller's job", awaited},
      {"run_all", "a branch of one group", in_root<grouped>},
      {"race", "a branch of one race", in_root<raced>},
      {"then", "a link of one chain", chained},
      {"shared", "a handle of one job", shared},
      {"cleanup", "a cleanup of one job", in_root<cleaned>},
      {"each-stream", "an event of a Stream", in_root<streamed>},
      {"each-channel", "a message of a Channel", in_root<channelled>},
      {"wait-join", "join a task", in_root<repeatedly<joined>>},
      {"wait-abandonable", "an abandonable task", in_root<repeatedly<abandoned>>},
      {"wait-uncancellable", "an uncancellable task", in_root<repeatedly<shielded>>},
      {"wait-retry", "a task inside retry", in_root<repeatedly<retried>>},
      {"wait-timeout", "a yield inside with_timeout", in_root<repeatedly<timed>>},
      {"wait-callback", "from_callback, answered at once", in_root<repeatedly<called_back>>},
      {"offload", "a child that offloads, all at once", in_root<offloaded>},
  };
}

}  // namespace bench
