// Memory follows the work in flight, and the cost of a step does not follow the size of the crowd.

#include <cstddef>
#include <functional>

#include "controller/fixture.hpp"
#include "heap.hpp"

namespace growth_test {

/// A key that counts how often it is compared or hashed.
struct Id {
  bool operator==(const Id& other) const {
    ++uses;
    return value == other.value;
  }
  int value;
  static inline int uses = 0;
};

}  // namespace growth_test

template <>
struct std::hash<growth_test::Id> {
  std::size_t operator()(const growth_test::Id& id) const {
    ++growth_test::Id::uses;
    return static_cast<std::size_t>(id.value) << 16U;
  }
};

namespace growth_test {

using namespace controller_fixture;

class Memory : public ControllerTest {
 public:
  /// A byte left behind by each step would show, above the slab or two that recycling moves.
  static void expect_flat(const Callback<void(int)>& step) {
    constexpr int warm_up = 2'000;
    constexpr int steps = 50'000;
    for (int count = 0; count < warm_up; ++count) step(count);
    const std::size_t before = heap::live_bytes();
    for (int count = warm_up; count < warm_up + steps; ++count) step(count);
    EXPECT_LT(heap::live_bytes(), before + steps);
  }
};

TEST_F(Memory, F_12_a_long_lived_parent_keeps_nothing_of_its_finished_children) {
  const auto parent = add({.keep_while = below(1)}, lends(1000h));
  expect_after(0ms, "");
  const Body body = [](Ctx ctx) -> Task<> {
    ctx.on_cancel([] {});
    co_await yield();
  };
  expect_flat([&](int count) {
    const SoloJob<> child = kept->child({.timeout = 1h}, body);
    const Remover remove = kept->on_cancel([child] {});
    kept->start(child);
    if (count % 2 == 0) child.cancel();
    loop.poll();
    remove();
  });
  expect(parent.is_running() && c->pending()->children == 0);
}

TEST_F(Memory, F_12_a_long_lived_parent_keeps_no_release_for_children_that_gave_nothing) {
  const auto parent = add({}, lends(1000h));
  expect_after(0ms, "");
  const Body waits = [](Ctx) -> Task<> { co_await yield(); };
  expect_flat([&](int /*count*/) {
    const SoloJob<> child = kept->child(waits);
    const auto future = kept->run(child, dispose([] {}));
    child.cancel();
    const auto awaiting = spawn(loop, [&](JobContext) -> Task<> { co_await future; });
    while (!awaiting.is_finished()) loop.poll();
  });
  expect(parent.is_running());
}

TEST_F(Memory, NUR_8_an_endless_job_keeps_nothing_of_its_nurseries_nor_one_of_its_children) {
  const Channel<int> ticks;
  const Body child = [](Ctx ctx) -> Task<> {
    ctx.make<int>();
    co_await yield();
  };
  add({}, [&](Ctx ctx) {
    return ctx.nursery({.limit = 2}, [&, ctx](Nursery outer) -> Task<> {
      while (co_await ticks.receive()) {
        co_await ctx.nursery([&](Nursery /*inner*/) { ctx.on_dispose([] {}); });
        co_await outer.start(child);
      }
    });
  });
  expect_flat([&](int count) {
    ticks.send(count);
    loop.poll();
  });
  ticks.close();
  expect_run("");
}

TEST_F(Memory, F_12_a_controller_keeps_nothing_of_finished_roots_and_their_keys) {
  const Body body = sleeps(0ms);
  expect_flat([&](int count) {
    add({.key = {"item", count}, .policy = Policy::replace, .keep_while = below(1)}, body);
    if (count % 2 == 0) add({.key = {"item", count}, .policy = Policy::replace}, body);
    loop.run();
  });
}

TEST_F(Memory, nor_of_old_states_listeners_and_readers) {
  const auto reads = [](JobContext, const Snapshot<State>&) {};
  each(loop, c->states(), reads);
  expect_flat([&](int count) {
    const auto listener = c->subscribe([] {});
    if (count % 8 == 0) each(loop, c->states(), reads).cancel();
    set(count);
    loop.poll();
  });
}

TEST_F(Memory, THR_4_nor_of_remote_handles_to_a_job_that_goes_on) {
  const auto job = add({}, sleeps(1000h));
  expect_flat([&](int /*count*/) { job.remote(); });
}

TEST_F(Memory, a_burst_is_given_back) {
  const std::size_t before = heap::live_bytes();
  const Body body = sleeps();
  for (int count = 0; count < 100'000; ++count) add({.key = count}, body);
  const std::size_t burst = heap::live_bytes() - before;
  c->cancel_all();
  EXPECT_LT(heap::live_bytes(), before + burst / 8);
}

class Crowds : public ControllerTest {
 public:
  static constexpr int crowd = 20'000;
  void TearDown() override { c.reset(); }
};

TEST_F(Crowds, policies_and_removal_compare_as_many_keys_in_a_crowd_as_among_ten) {
  const Body body = sleeps();
  const auto uses_among = [&](int others) {
    c = solo::make<Open>(loop);
    for (int count = 0; count < others; ++count) add({.key = Id{count}}, body);
    Id::uses = 0;
    for (const int target : {0, others / 2, others - 1, others}) {
      for (const Policy policy : {Policy::droppable, Policy::replace, Policy::restart}) {
        add({.key = Id{target}, .policy = policy}, body);
      }
      c->queue().remove(add({.key = Id{target}, .policy = Policy::droppable}, body));
    }
    expect(std::cmp_equal(c->queue().length(), others - 3));
    return Id::uses;
  };
  EXPECT_EQ(uses_among(crowd), uses_among(10));
}

TEST_F(Crowds, a_policy_compares_one_key_however_many_jobs_share_it) {
  const Body body = sleeps();
  for (int count = 0; count < crowd; ++count) add({.key = Id{1}, .cancellable = false}, body);
  Id::uses = 0;
  add({.key = Id{1}, .policy = Policy::replace}, body);
  EXPECT_LE(Id::uses, 2);
}

TEST_F(Crowds, removing_a_job_and_unsubscribing_take_no_snapshot_of_the_crowd) {
  const Body body = sleeps();
  std::vector<SoloJob<>> jobs;
  std::vector<Subscription> listeners;
  int heard = 0;
  for (int count = 0; count < crowd; ++count) {
    jobs.push_back(add({}, body));
    listeners.push_back(c->subscribe([&] { ++heard; }));
  }
  // A snapshot would raise the memory in use while the removed one is being let go.
  std::size_t peak = 0;
  const auto measure = [&] { peak = std::max(peak, heap::live_bytes()); };
  jobs[crowd / 2].when_cancelled(measure);
  const std::size_t before = heap::live_bytes();
  c->queue().remove(jobs[crowd / 2]);
  expect(peak != 0 && peak < before + crowd * sizeof(void*));
  {
    const heap::Shortage none(0);
    for (int index = 1; index < crowd; index += 2) listeners[std::size_t(index)].cancel();
  }
  set(1);
  EXPECT_EQ(heard, crowd / 2);
}

TEST_F(Crowds, a_write_asks_the_rules_of_running_jobs_only) {
  int asked = 0;
  const Test rule = [&](const State&) { return ++asked > 0; };
  for (int count = 0; count < crowd; ++count) add({.keep_while = rule}, sleeps());
  loop.advance(995ms);
  asked = 0;
  set(1);
  EXPECT_EQ(asked, 1);
}

}  // namespace growth_test
