#include <cmath>
#include <string>
#include <vector>

#include "lanes/fixture.hpp"

namespace pool_test {

using namespace lanes_fixture;

using Pools = LanesTest;

TEST_F(Pools, POO_1_a_pool_is_listed_apart_and_needs_a_place) {
  EXPECT_TRUE(controller->pools() == std::vector({p.id()}));
  expect_throws([&] { controller->pool("none", 0); }, "ArgumentError");
  expect_throws([&] { controller->pool("negative", -1); }, "ArgumentError");
}

TEST_F(Pools, POO_2_at_most_concurrency_roots_run_and_children_are_not_counted) {
  put(p, {.key = "parent"}, [&](Ctx ctx) -> Task<> {
    ctx.start(ctx.child(works("child", 30ms)));
    co_return;
  });
  put(p, "x");
  put(p, "y");
  expect_after(1ms, "child@0, x@0");
  const std::vector<AnyJob> snapshot = p.running();
  expect_after(10ms, "y@10");
  expect_keys(snapshot, "parent x");
  expect_keys(p.running(), "parent y");
  expect_throws([&] { p.current(); }, "StateError");
}

TEST_F(Pools, POO_3_rules_are_asked_when_a_place_is_free_and_a_refusal_frees_place_and_key) {
  put(p, "x");
  put(p, "y", 50ms);
  put(p,
      {.key = "k",
       .can_start =
           [&](int) {
             stamp("asked");
             loop.post(log.note("next turn"));
             return false;
           }},
      works("refused"));
  put(p, "k");
  put(p, "z");
  expect_run("x@0, y@0, asked@10, k@10, next turn, z@20");
}

TEST_F(Pools, POO_4_equal_keys_run_in_turn_and_a_cancelled_job_holds_its_key_to_its_end) {
  const auto first = put(p, {.key = "k"}, [](Ctx ctx) { return ctx.join(sleep(10ms)); });
  put(p, {.key = "k"}, works("second"));
  put(p, {.key = "k"}, works("third"));
  loop.advance(1ms);
  first.cancel();
  expect_run("second@10, third@20");
}

TEST_F(Pools, POO_4_a_key_is_held_while_its_start_rules_run) {
  put(p,
      {.key = "k",
       .can_start =
           [&](int) {
             put(p, {.key = "k", .first = true}, works("pushy"));
             return true;
           }},
      works("asked"));
  expect_run("asked@0, pushy@10");
}

TEST_F(Pools, POO_5_a_job_whose_key_is_held_uses_no_place_and_is_overtaken) {
  put(p, "k", 30ms);
  put(p, "k");
  put(p, "other");
  put(p, "last", 40ms);
  put(p, "after");
  expect_after(1ms, "k@0, other@0");
  expect_keys(p.queue().jobs(), "k last after");
  expect_run("last@10, k@30, after@40");
}

TEST_F(Pools, POO_5_jobs_with_no_key_or_one_unequal_to_itself_need_only_a_place) {
  for (const Key& key : {Key(), Key(), Key(NAN), Key(NAN)}) put(p, {.key = key}, works("x"));
  expect_run("x@0, x@0, x@10, x@10");
}

TEST_F(Pools, POO_6_first_goes_ahead_of_its_keys_queue_and_waits_for_the_running_one) {
  put(p, "k");
  put(p, {.key = "k"}, works("queued"));
  expect_after(1ms, "k@0");
  put(p, {.key = "k", .first = true}, works("first"));
  put(p, {.first = true}, works("keyless", 1ms));
  expect_run("keyless@1, first@10, queued@20");
}

TEST_F(Pools, POO_3_QUE_9_first_goes_ahead_of_a_job_that_was_overtaken_and_is_free_again) {
  put(p, "k");
  put(p, {.key = "k"}, works("overtaken"));
  put(p, "long", 50ms);
  expect_after(1ms, "k@0, long@0");
  put(p, {.first = true}, works("first"));
  expect_run("first@10, overtaken@20");
}

TEST_F(Pools, POO_7_policies_act_on_the_jobs_of_their_key) {
  const auto running = put(p, {.key = "k", .if_cancelled = notes("if_cancelled")}, works("k"));
  const auto other = put(p, "other");
  expect_after(1ms, "k@0, other@0");
  const Options droppable{.key = "k", .policy = Policy::droppable};
  EXPECT_EQ(put(p, droppable, works("twin")), running);
  const auto queued = put(p, "k");
  EXPECT_EQ(put(p, droppable, works("twin")), queued);

  put(p, {.key = "k", .policy = Policy::replace}, works("replacement"));
  expect_outcome(queued, "Cancelled(replaced)");
  EXPECT_FALSE(running.is_cancelled());
  put(p, {.key = "k", .policy = Policy::restart}, works("restarted"));
  expect_run("if_cancelled@1, restarted@1");
  expect_outcome(other, "Done()");
}

TEST_F(Pools, POO_8_an_unready_group_blocks_its_key_until_it_runs_goes_or_moves) {
  const auto events =
      gather(p, {.key = "k", .policy = AccumulationPolicy::replace, .timing = debounce(20ms)});
  events.add('1');
  put(p, "k");
  expect_run("1@20, k@20");

  const auto group = events.add('2');
  put(p, "k");
  expect_after(5ms, "");
  group.cancel();
  expect_run("k@35");

  events.add('3');
  put(p, "k");
  expect_after(5ms, "");
  events.add('4');
  expect_run("k@50, 34@70");
}

TEST_F(Pools, POO_9_groups_with_a_key_run_singly_and_those_without_overlap) {
  const auto twice = [&](const Gathering& options) {
    const auto events = gather(p, options, 20ms);
    events.add('1');
    loop.advance(1ms);
    events.add('2');
  };
  twice({.key = "k"});
  expect_run("1@0, 2@20");
  twice({});
  expect_run("1@40, 2@41");
  twice({.timing = throttle(5ms)});
  expect_run("1@61, 2@66");
}

TEST_F(Pools, POO_11_a_search_goes_through_the_queue_from_the_back_and_then_the_newest_running) {
  for (const char* name : {"r1", "r2", "q1", "q2"}) put(p, name);
  expect_after(1ms, "r1@0, r2@0");
  const AnyJob found = p.last_job_where([&](const AnyJob& job) {
    log(to_string(job.key()));
    return job.key() == Key("r1");
  });
  expect_log("q2, q1, r2, r1");
  EXPECT_EQ(found, p.running().front());
}

TEST_F(Pools, POO_12_pending_has_an_entry_for_each_running_job_and_one_for_the_rest) {
  put(p, "x");
  put(p, "x");
  gather(p, {.key = "group", .timing = debounce(1s)}).add('1');
  expect_after(1ms, "x@0");
  const std::string x = "p: SoloPending([x] in its body, 1 queued: [x])";
  expect_text(to_string(p.pending()), x);
  const auto y = put(p, "y");
  expect_after(1ms, "y@1");
  expect_text(to_string(p.pending()),
              x + "\np: SoloPending([y] in its body)\np: SoloPending(1 queued: [group])");
  y.cancel();
  controller->close(CloseMode::drain);
  loop.advance(1ms);
  expect_text(to_string(p.pending().entries.at(1)), "p: SoloPending(draining, 1 queued: [group])");
}

TEST_F(Pools, POO_13_awaiting_ones_own_pool_works_but_under_ones_own_key) {
  put(p, {.key = "k"}, awaits([&] { return put(p, "other"); }));
  expect_run("other@0, got it@10");
  put(p, {.key = "k"}, awaits([&] { return put(p, "k"); }));
  expect_run("Deadlock, k@10");
}

TEST_F(Pools, POO_13_the_wait_that_would_block_the_last_place_is_a_deadlock) {
  put(p, {}, awaits([&] { return put(p, "x"); }));
  put(p, {}, awaits([&] { return put(p, "y"); }, 5ms));
  expect_run("Deadlock, x@5, y@15, got it@15");
}

TEST_F(Pools, POO_13_a_wait_for_a_key_whose_holder_waits_for_this_one_is_a_deadlock) {
  const auto wide = controller->pool("wide", 9);
  put(wide, {.key = "x"}, awaits([&] { return put(wide, "y"); }));
  put(wide, {.key = "y"}, awaits([&] { return put(wide, "x"); }, 5ms));
  expect_run("Deadlock, y@5, got it@15, x@15");
}

// Passing the blocked jobs at each start would be 10^10 steps, which the test's time limit does not
// allow.
TEST_F(Pools, POO_14_a_start_does_not_pass_over_the_jobs_that_are_blocked) {
  constexpr int blocked = 40'000;
  constexpr int starts = 250'000;
  const Body holds = [](Ctx) -> Task<> { co_await sleep(1h); };
  for (int count = 0; count <= blocked; ++count) put(p, {.key = 0}, holds);
  int started = 0;
  for (int count = 0; count < starts; ++count) p.enqueue([&](Ctx) { ++started; });
  loop.advance(1ms);
  EXPECT_EQ(started, starts);
  EXPECT_EQ(p.queue().length(), std::size_t{blocked});
}

TEST_F(Pools, POO_14_a_key_comparison_that_throws_queues_nothing) {
  struct Touchy {
    bool operator==(const Touchy& /*other*/) const { throw Boom(); }
  };
  put(p, {.key = Touchy()}, works("first"));
  expect_throws([&] { put(p, {.key = Touchy()}, works("second")); }, "boom");
  expect_throws([&] { gather(p, {.key = Touchy()}).add('1'); }, "boom");
  expect_run("first@0");
}

TEST_F(Pools, POO_16_a_pool_grows_at_once_and_shrinks_as_its_jobs_end) {
  for (const char* name : {"1", "2", "3"}) put(p, name);
  for (const char* name : {"4", "5"}) put(p, name, 5ms);
  expect_after(1ms, "1@0, 2@0");
  p.set_concurrency(3);
  expect_after(1ms, "3@1");
  p.set_concurrency(1);
  EXPECT_EQ(p.concurrency(), 1U);
  expect_run("4@11, 5@16");
}

TEST_F(Pools, POO_16_a_size_below_one_and_resizing_a_lane_are_refused) {
  expect_throws([&] { p.set_concurrency(0); }, "ArgumentError");
  expect_throws([&] { p.set_concurrency(-1); }, "ArgumentError");
  expect_throws([&] { a.set_concurrency(2); }, "StateError");
  EXPECT_EQ(p.concurrency(), 2U);
  EXPECT_EQ(a.concurrency(), 1U);
}

}  // namespace pool_test
