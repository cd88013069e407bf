// Stack depth must not grow with the depth of a tree, a chain or a nest of tasks, nor with the
// number of steps that never suspend. Each test runs on a thread with a small stack.

#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <string>
#include <tuple>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/sized_stack.hpp"

namespace depth_test {

using namespace std::chrono_literals;
using solo::Job;
using solo::JobContext;
using solo::Task;
using solo::testing::TestLoop;

constexpr int deep = 100'000;
constexpr int many = 1'000'000;

/// Calls `test` with a loop, which is destroyed on the small stack too.
void on_small_stack(solo::Callback<void(TestLoop&)> test) {
  support::run_on_stack_of(std::size_t{256} * 1024, [&] {
    TestLoop loop;
    EXPECT_NO_THROW(test(loop));
  });
}

/// How many levels have begun, and how many of those have had their locals destroyed.
struct Levels {
  int entered = 0;
  int left = 0;
};

class Level {
 public:
  explicit Level(Levels& levels) : levels_(levels) { ++levels.entered; }
  Level(const Level&) = delete;
  ~Level() { ++levels_.left; }

 private:
  Levels& levels_;
};

Task<int> bottom() {
  co_await solo::sleep(1s);
  co_return 0;
}

// Each shape is `depth` levels over a bottom that sleeps, and gives that depth.

Task<int> tasks(JobContext ctx, Levels& levels, int depth) {
  if (depth == 0) co_return co_await bottom();
  const Level level(levels);
  co_return co_await tasks(ctx, levels, depth - 1) + 1;
}

Task<int> tree(JobContext ctx, Levels& levels, int depth) {
  if (depth == 0) co_return co_await bottom();
  const Level level(levels);
  const auto child = ctx.child([&](JobContext own) { return tree(own, levels, depth - 1); });
  co_return co_await ctx.run(child) + 1;
}

Task<int> groups(JobContext ctx, Levels& levels, int depth) {
  if (depth == 0) co_return co_await bottom();
  const Level level(levels);
  const auto child = ctx.child([&](JobContext own) { return groups(own, levels, depth - 1); });
  co_return std::get<0>(co_await ctx.run_all(child)) + 1;
}

Task<int> abandonables(JobContext ctx, Levels& levels, int depth) {
  if (depth == 0) co_return co_await bottom();
  const Level level(levels);
  co_return co_await ctx.abandonable(abandonables(ctx, levels, depth - 1)) + 1;
}

enum class Ending { finished, cancelled, destroyed };

void expect_shallow(Task<int> (*shape)(JobContext, Levels&, int), int depth) {
  for (const Ending ending : {Ending::finished, Ending::cancelled, Ending::destroyed}) {
    Levels levels;
    on_small_stack([&](TestLoop& loop) {
      const Job<int> job = spawn(loop, [&](JobContext ctx) { return shape(ctx, levels, depth); });
      loop.advance(0s);
      EXPECT_EQ(levels.entered - levels.left, depth);
      if (ending == Ending::destroyed) return;
      if (ending == Ending::cancelled) job.cancel();
      loop.run();
      EXPECT_EQ(job.outcome_text(), ending == Ending::cancelled
                                        ? "Cancelled(manual)"
                                        : "Done(" + std::to_string(depth) + ")");
    });
    EXPECT_EQ(levels.left, depth);
  }
}

TEST(Depth, nested_tasks) { expect_shallow(tasks, deep); }
TEST(Depth, CHI_3_CAN_3_a_tree) { expect_shallow(tree, deep); }
TEST(Depth, nested_groups) { expect_shallow(groups, deep / 10); }
TEST(Depth, nested_abandonable_actions) { expect_shallow(abandonables, deep / 10); }

TEST(Depth, CAN_12_a_cancellation_escapes_from_the_bottom_of_a_tree) {
  on_small_stack([](TestLoop& loop) {
    struct Descend {
      Task<> operator()(JobContext ctx) const {
        if (ctx.job().level() == deep / 10) throw solo::Cancelled("bottom");
        co_await ctx.run(ctx.child(*this));
      }
    };
    const Job<> job = spawn(loop, Descend());
    loop.run();
    EXPECT_TRUE(job.outcome_text().ends_with("bottom" + std::string(deep / 10 + 1, ')')));
  });
}

TEST(Depth, D_4_a_line_of_children_that_each_await_the_one_before) {
  on_small_stack([](TestLoop& loop) {
    Job<int> last;
    spawn(loop, [&](JobContext ctx) {
      for (int count = 0; count <= deep; ++count) {
        const auto child = ctx.child([before = last](JobContext) -> Task<int> {
          if (!before) co_return co_await bottom();
          co_return co_await before + 1;
        });
        ctx.start(child);
        last = child;
      }
    });
    loop.run();
    EXPECT_EQ(loop.run(last), deep);
  });
}

Job<int> chain_on(Job<int> link) {
  for (int count = 0; count < deep; ++count) {
    link = link.then([](JobContext, int value) { return value + 1; });
  }
  return link;
}

TEST(Depth, THN_5_a_chain_is_finished_cancelled_from_either_end_and_destroyed) {
  bool was_shut_down = false;
  on_small_stack([&](TestLoop& loop) {
    const auto start_head = [&] { return spawn(loop, [](JobContext) { return bottom(); }); };
    EXPECT_EQ(loop.run(chain_on(start_head())), deep);
    for (const bool from_head : {true, false}) {
      const Job<int> head = start_head();
      const Job<int> tail = chain_on(head);
      loop.advance(0s);
      (from_head ? head : tail).cancel();
      EXPECT_TRUE(head.is_cancelled() && tail.is_cancelled());
      loop.run();
      EXPECT_TRUE(tail.is_finished());
    }
    chain_on(start_head()).when_finished([&](const solo::AnyOutcome& outcome) {
      was_shut_down = outcome.is_cancelled();
    });
    loop.advance(0s);
  });
  EXPECT_TRUE(was_shut_down);
}

TEST(Depth, F_6_a_million_synchronous_children_and_tasks_in_a_row) {
  on_small_stack([](TestLoop& loop) {
    const auto body = [](JobContext ctx) -> Task<int> {
      const auto one = []() -> Task<int> { co_return 1; };
      int sum = 0;
      for (int count = 0; count < many; ++count) sum += co_await one();
      for (int count = 0; count < many; ++count) {
        sum += co_await ctx.run(ctx.child([](JobContext) { return 1; }));
      }
      co_return sum;
    };
    EXPECT_EQ(loop.run(spawn(loop, body)), 2 * many);
  });
}

class Counter : public solo::Controller<int> {
 public:
  explicit Counter(const solo::Init& init) : Controller(init, 0) {}

  /// Queues a slow job, and behind it many that each count if their turn comes in order.
  Job<> flood() {
    Job<> last = enqueue([](Context<>) -> Task<> { co_await solo::sleep(1s); });
    for (int turn = 0; turn < many; ++turn) {
      last = enqueue([this, turn](Context<>) { in_order += in_order == turn ? 1 : 0; });
    }
    return last;
  }

  /// Queues many jobs that share a key, which their rule will refuse unless they are evicted first.
  void flood_with_refused(solo::Policy last_policy) {
    for (int turn = 1; turn <= deep; ++turn) {
      enqueue({.key = 1,
               .policy = turn == deep ? last_policy : solo::Policy::sequential,
               .can_start = [](int) { return false; }},
              [](Context<>) {});
    }
  }
  /// Enqueues a job whenever one is cancelled.
  void retry_for_ever() {
    enqueue({.key = 1, .policy = solo::Policy::replace}, [](Context<>) {}).when_cancelled([this] {
      retry_for_ever();
    });
  }
  using Controller::external_set_state;

  int in_order = 0;
  int finished = 0;

 private:
  void on_finish(const solo::AnyJob& /*job*/) override { ++finished; }
};

TEST(Depth, F_6_a_million_queued_jobs_run_in_order) {
  on_small_stack([](TestLoop& loop) {
    const auto counter = solo::make<Counter>(loop);
    loop.run(counter->flood());
    EXPECT_EQ(counter->in_order, many);
  });
}

TEST(Depth, F_6_a_million_queued_jobs_are_closed_at_once) {
  on_small_stack([](TestLoop& loop) {
    const auto counter = solo::make<Counter>(loop);
    const Job<> last = counter->flood();
    loop.advance(0s);
    loop.run(counter->close());
    EXPECT_EQ(last.outcome_text(), "Cancelled(closed)");
    EXPECT_EQ(counter->finished, many + 1);
    EXPECT_EQ(counter->in_order, 0);
  });
}

TEST(Depth, QUE_7_a_long_queue_is_refused_replaced_cancelled_or_dropped_with_its_owner) {
  on_small_stack([](TestLoop& loop) {
    auto counter = solo::make<Counter>(loop);
    counter->flood_with_refused(solo::Policy::sequential);
    loop.run();
    EXPECT_EQ(counter->finished, deep);
    counter->flood_with_refused(solo::Policy::replace);
    EXPECT_EQ(counter->finished, 2 * deep - 1);
    counter->flood_with_refused(solo::Policy::sequential);
    counter->cancel_all();
    EXPECT_EQ(counter->finished, 3 * deep);
    counter->flood_with_refused(solo::Policy::sequential);
    const solo::Completion closed = counter->close(solo::CloseMode::drain);
    counter.reset();
    EXPECT_TRUE(closed.is_finished());
  });
}

TEST(Depth, STA_13_a_listener_answers_each_change_with_another) {
  on_small_stack([](TestLoop& loop) {
    const auto counter = solo::make<Counter>(loop);
    const auto subscription = counter->subscribe([&](int state) {
      if (state < deep) counter->external_set_state(state + 1);
    });
    counter->external_set_state(1);
    EXPECT_EQ(*counter->current_state(), deep);
  });
}

TEST(Depth, QUE_27_endless_retries_are_stopped_while_the_stack_has_room) {
  on_small_stack([](TestLoop& loop) {
    const auto counter = solo::make<Counter>(loop);
    counter->retry_for_ever();
    counter->close();
    EXPECT_THROW(loop.run(), solo::StateError);
  });
}

}  // namespace depth_test
