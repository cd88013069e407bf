// References to what will be dead are stopped, and right programs are not.

#include <array>
#include <cstdint>

#include "safety/fixture.hpp"
#include "support/brittle.hpp"

namespace borrows_test {

using namespace safety_fixture;

class Borrows : public SafetyTest {};

Task<std::size_t> measure(const std::string& text) {
  co_await sleep(1ms);
  co_return text.size();
}

Task<> count_slowly(int& counter) {
  co_await sleep(5ms);
  ++counter;
}

TEST_F(Borrows, D_16_a_returned_task_that_refers_to_a_temporary_or_a_local_is_refused) {
  const auto expect_refused = [&](auto body) {
    const auto job = spawn(loop, body);
    expect_run("uncaught StateError");
    EXPECT_THAT(last_uncaught, HasSubstr("take that parameter by value"));
    EXPECT_THAT(last_uncaught, HasSubstr(__FILE__));
  };
  expect_refused([](Ctx) { return measure(std::string(40, 'x')); });
  expect_refused([](Ctx) { return measure("a literal, which is converted"); });
  expect_refused([](Ctx) {
    const std::string local(40, 'x');
    return measure(local);
  });
  expect_refused([](Ctx) { return with_timeout(1s, measure("inside another task")); });
}

TEST_F(Borrows, D_16_so_is_one_from_an_action_a_cleanup_or_the_callback_of_each) {
  const auto dangles = [] { return measure("gone"); };
  start({}, [&](Ctx ctx) -> Task<> { co_await ctx.join(dangles); });
  start({}, [&](Ctx) -> Task<> {
    const RetryPolicy once{.attempts = 1};
    co_await retry(once, dangles);
  });
  start({}, [&](Ctx ctx) { ctx.on_dispose(dangles); });
  start({}, [&](Ctx ctx) { ctx.unattended(dangles); });
  const Channel<int> numbers;
  numbers.send(1);
  each(loop, numbers, [](Ctx, int number) { return measure(std::to_string(number)); });
  expect_run(
      "uncaught StateError, uncaught StateError, uncaught StateError, uncaught StateError, "
      "uncaught StateError");
}

TEST_F(Borrows, D_16_a_returned_task_may_refer_to_what_outlives_the_callable) {
  const std::string outer(40, 'x');
  EXPECT_EQ(loop.run(spawn(loop, [&](Ctx) { return measure(outer); })), 40U);
  EXPECT_EQ(loop.run(spawn(loop, [copy = outer](Ctx) { return measure(copy); })), 40U);
  EXPECT_EQ(loop.run(spawn(loop, [](Ctx ctx) { return measure(ctx.make<std::string>("abc")); })),
            3U);
  // A closure with no captures is never looked at, so it may be a temporary.
  EXPECT_EQ(loop.run(spawn(loop, [](Ctx) { return [](int n) -> Task<int> { co_return n; }(7); })),
            7);

  const Channel<std::string> words;
  words.send("four");
  words.close();
  loop.run(each(loop, words, [](Ctx, const std::string& word) { return measure(word); }));
  start({}, [](Ctx ctx) -> Task<> {
    const std::string of_parent(40, 'x');
    co_await ctx.run(ctx.child([&](Ctx) { return measure(of_parent); }));
    co_await ctx.join([&] { return measure(of_parent); });
  });
  expect_run("");
}

TEST_F(Borrows, D_16_a_cleanup_that_refers_to_a_local_is_not_run_and_fails_the_job) {
  const std::string line = line_below(4);
  const auto job = start({}, [&](Ctx ctx) -> Task<> {
    int local = 0;
    ctx.on_dispose(log.note("right cleanup"));
    ctx.on_dispose([&] { ++local; });
    co_await sleep(1ms);
    ++local;
  });
  expect_run("right cleanup, uncaught StateError");
  EXPECT_TRUE(job.outcome()->is_failed());
  EXPECT_THAT(last_uncaught, HasSubstr(line));
  EXPECT_THAT(last_uncaught, HasSubstr("ctx.make"));
}

TEST_F(Borrows, D_16_so_does_a_rollback_or_a_release_in_any_kind_of_body) {
  start({}, [](Ctx ctx) {
    int local = 0;
    ctx.on_discard([&] { ++local; });
  });
  expect_run("uncaught StateError");
  const auto in_helper = [](Ctx ctx) -> Task<> {
    int local = 0;
    co_await ctx.join([] { return 1; }, dispose([&](int number) { local += number; }));
  };
  start({}, [&](Ctx ctx) -> Task<> { co_await in_helper(ctx); });
  expect_run("uncaught StateError");

  const auto cancelled = start({}, [](Ctx ctx) -> Task<> {
    int local = 0;
    ctx.on_discard([&] { ++local; });
    co_await sleep(1h);
    ++local;
  });
  cancelled.cancel();
  expect_run("uncaught StateError");
  expect_outcome(cancelled, "Cancelled(manual)");
}

TEST_F(Borrows, D_16_a_cleanup_may_refer_to_what_outlives_the_body_or_be_removed_in_time) {
  int outer = 0;
  start({}, [&](Ctx ctx) -> Task<> {
    int& made = ctx.make<int>(1);
    ctx.on_dispose([&] { outer += made; });
    int local = 10;
    const Remover remove = ctx.on_discard([&] { outer += local; });
    remove();
    const bool flag = outer == 0;
    ctx.on_dispose([&outer, flag] { outer += flag ? 100 : 0; });
    co_await ctx.run(ctx.child([&](Ctx child) { child.on_dispose([&] { outer += local; }); }));
  });
  expect_run("");
  EXPECT_EQ(outer, 111);
}

TEST_F(Borrows,
       D_16_a_child_that_refers_to_locals_is_cancelled_and_reported_when_the_body_returns) {
  const auto expect_stopped = [&](auto start_borrower) {
    AnyJob child;
    start({}, [&](Ctx ctx) -> Task<> {
      int local = 0;
      child = start_borrower(ctx, local);
      co_await sleep(1ms);
    });
    expect_run("uncaught StateError");
    expect_outcome(child, "Cancelled(parent: the locals that it refers to are gone)");
    EXPECT_THAT(last_uncaught, HasSubstr(__FILE__));
  };
  const auto started = [](const Ctx& ctx, const auto& child) { return ctx.start(child), child; };
  expect_stopped([&](Ctx ctx, int& local) {
    return started(ctx, ctx.child([&](Ctx) -> Task<> { co_await count_slowly(local); }));
  });
  expect_stopped([&](Ctx ctx, int& local) {
    return started(ctx, ctx.child([&](Ctx) { return count_slowly(local); }));
  });
  expect_stopped([&](Ctx ctx, int& local) {
    return started(ctx, deferred({.cancellable = false}, [&](Ctx own) -> Task<> {
                     co_await own.join(count_slowly(local));
                   }));
  });
  const Channel<int> numbers;
  expect_stopped([&](Ctx ctx, int& local) {
    return ctx.each(numbers, [&](Ctx, int number) { local += number; });
  });
}

TEST_F(Borrows, D_16_after_a_throw_it_is_cancelled_with_no_report_and_other_children_run_on) {
  start({}, [&](Ctx ctx) -> Task<> {
    int local = 0;
    ctx.start(watch(ctx.child({.key = "borrower"}, [&](Ctx) { return count_slowly(local); })));
    ctx.start(watch(make({.key = "other"}, sleeps(5ms))));
    co_await fail(1ms);
  });
  expect_run(
      "borrower Cancelled(parent: the locals that it refers to are gone), uncaught boom, "
      "other Done()");
}

TEST_F(Borrows, D_16_a_child_does_not_outlive_the_locals_of_a_helper_either) {
  const auto helper = [&](Ctx ctx, Duration stay) -> Task<> {
    int local = 0;
    ctx.start(watch(ctx.child({.key = "c"}, [&](Ctx) { return count_slowly(local); })));
    co_await sleep(stay);
    log(std::to_string(local));
  };
  for (const Duration stay : {10ms, 1ms}) {
    start({}, [&](Ctx ctx) -> Task<> {
      co_await helper(ctx, stay);
      co_await sleep(1h);
    });
    loop.run();
  }
  expect_log(
      "c Done(), 1, 0, uncaught StateError, c Cancelled(parent: the locals that it refers to are "
      "gone)");
}

TEST_F(Borrows, D_16_a_child_may_use_locals_while_they_last_or_only_to_make_its_task) {
  int outer = 0;
  start({}, [&](Ctx ctx) -> Task<> {
    int local = 0;
    co_await ctx.run(ctx.child([&](Ctx) { return count_slowly(local); }));
    const Duration span = local * 1ms;
    ctx.start(ctx.child([&](Ctx) { return step(span, "ran on"); }));
    ctx.start(ctx.child([&](Ctx) { return count_slowly(outer); }));
  });
  expect_run("ran on");
  EXPECT_EQ(outer, 1);

  // A body that stops keeps its locals for its children.
  const auto parent = start({}, [&](Ctx ctx) -> Task<> {
    int local = 0;
    const auto child = make(stubborn("c"), [&](Ctx) { return count_slowly(local); });
    ctx.start(watch(child));
    co_await sleep(1h);
  });
  parent.cancel();
  expect_run("c Done()");
}

template <std::size_t Alignment, std::size_t Count>
Task<bool> holds_aligned_locals() {
  struct alignas(Alignment) Wide {
    std::array<char, Alignment> bytes;
  };
  std::array<Wide, Count> local{};
  co_await yield();
  const volatile auto address = reinterpret_cast<std::uintptr_t>(&local);
  co_return address % Alignment == 0;
}

TEST_F(Borrows, over_aligned_locals_are_aligned_in_small_and_large_frames) {
  for (int round = 0; round < 8; ++round) {
    start({}, [](Ctx) -> Task<> {
      const bool narrow = co_await holds_aligned_locals<32, 3>();
      const bool small = co_await holds_aligned_locals<64, 1>();
      const bool large = co_await holds_aligned_locals<64, 17>();
      EXPECT_TRUE(narrow && small && large);
    });
  }
  expect_run("");
}

TEST_F(Borrows, D_9_a_value_whose_move_out_of_the_job_throws_is_still_released) {
  const auto count = [this](const Brittle& value) { log("release " + value.text); };
  const auto own = [&](Ctx ctx, bool disowns) -> Task<Brittle> {
    Brittle& value = co_await ctx.join([] { return Brittle("x"); }, discard(count));
    Fuse::steps_left = 0;
    if (disowns) ctx.disown(value);
    co_return std::move(value);
  };
  start({}, [&](Ctx ctx) { return own(ctx, true); });
  expect_run("release x, uncaught brittle");
  start({}, [&](Ctx ctx) { return own(ctx, false); });
  expect_run("release x, uncaught brittle");
  start({}, [&](Ctx ctx) -> Task<> { co_await own(ctx, false); });
  expect_run("release x, uncaught brittle");
  start({}, [&](Ctx ctx) -> Task<> {
    co_await ctx.run_all(ctx.child([&](Ctx child) { return own(child, false); }));
  });
  expect_run("release x, uncaught brittle");
}

TEST_F(Borrows, D_9_a_value_is_released_once_whichever_move_on_its_way_into_the_job_throws) {
  loop.on_uncaught([](const Failed&) {});
  sweep_throws([&](auto light) {
    int releases = 0;
    const auto count = [&releases](const Brittle& value) { releases += value.text == "x" ? 1 : 0; };
    const auto open = [&] { return light(), Brittle("x"); };
    start({}, [&](Ctx ctx) -> Task<> {
      const Brittle& opened = co_await ctx.join(open, dispose(count));
      EXPECT_EQ(Brittle(opened).text, "x");
    });
    loop.run();
    EXPECT_EQ(releases, 1);
    return Fuse::put_out();
  });
}

}  // namespace borrows_test
