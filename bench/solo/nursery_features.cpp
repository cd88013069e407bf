// Nurseries, tasks as branches, job-local values and families.
#include <chrono>
#include <vector>

#include "solo/features.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using solo::Task;

Task<> add_later(int& sum) {
  co_await solo::yield();
  sum += co_await counted_job();
}

Task<int> all_at_once(Ctx ctx, int count) {
  int sum = 0;
  co_await ctx.nursery([&](solo::Nursery n) {
    for (int i = 0; i < count; ++i) n.start([&] { return add_later(sum); });
  });
  co_return sum;
}

Task<int> limited(Ctx ctx, int count) {
  int sum = 0;
  co_await ctx.nursery({.limit = 4}, [&](solo::Nursery n) -> Task<> {
    for (int i = 0; i < count; ++i) co_await n.start([&] { return add_later(sum); });
  });
  co_return sum;
}

Task<int> lined_up(Ctx ctx, int count) {
  int sum = 0;
  co_await ctx.nursery({.limit = 4}, [&](solo::Nursery n) {
    for (int i = 0; i < count; ++i) n.start([&] { return add_later(sum); });
  });
  co_return sum;
}

Task<int> one_each(Ctx ctx, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    co_await ctx.nursery([&](solo::Nursery n) { n.start([&] { return add_later(sum); }); });
  }
  co_return sum;
}

Task<int> all_of_tasks(Ctx ctx, int count) {
  std::vector<Task<int>> tasks;
  for (int i = 0; i < count; ++i) tasks.push_back(counted_job());
  int sum = 0;
  for (const int value : co_await ctx.run_all(tasks)) sum += value;
  co_return sum;
}

Task<int> raced_tasks(Ctx ctx, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    sum += std::get<1>(co_await ctx.race(solo::sleep(1h), counted_job()));
  }
  co_return sum;
}

constinit solo::JobLocal<int> share;

Task<int> inherited(Ctx ctx, int count) {
  share.set(ctx, 1);
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    sum += co_await ctx.run(ctx.child([](Ctx /*child*/) {
      ++tally.bodies;
      return *share.get();
    }));
  }
  co_return sum;
}

/// A job for each of `count` keys, or all for one, whose controllers are evicted afterwards.
template <bool is_one_key>
Task<int> in_family(Ctx ctx, int count) {
  const solo::Family<int, Subject<>> family(
      ctx.loop(), [](solo::Loop& loop, int /*key*/) { return solo::make<Subject<>>(loop); });
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    const auto member = co_await family.get(is_one_key ? 0 : i);
    sum += co_await member->enqueue(counted_body);
  }
  co_return sum;
}

}  // namespace

std::vector<Feature> nursery_features() {
  return {
      {"nursery-child", "a child that yields once, all at once", in_root<all_at_once>},
      {"nursery-limit", "the same four at a time, awaiting room", in_root<limited>},
      {"nursery-line", "the same, all put in line at once", in_root<lined_up>},
      {"nursery", "a nursery with one such child", in_root<one_each>},
      {"run-all-tasks", "a task in one run_all", in_root<all_of_tasks>},
      {"race-tasks", "a race of a task and a sleep", in_root<raced_tasks>},
      {"job-local", "a child that inherits and reads a JobLocal", in_root<inherited>},
      {"family-lease", "a lease of an open controller, and a job", in_root<in_family<true>>},
      {"family-member", "a controller made, given a job and evicted", in_root<in_family<false>>},
  };
}

}  // namespace bench
