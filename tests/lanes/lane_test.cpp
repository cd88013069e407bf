#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "lanes/fixture.hpp"

namespace lane_test {

using namespace lanes_fixture;

class Lanes : public LanesTest {
 public:
  /// Logs the debug lines about a write over another lane's.
  void trace_overwrites() {
    loop.set_debug([this](std::string_view line) {
      if (line.find("emits over") != std::string_view::npos) log(line.substr(0, line.find(' ')));
    });
  }
  static Body increments(Duration between_read_and_write) {
    return [=](Ctx ctx) -> Task<> {
      const int read = *ctx.state();
      co_await sleep(between_read_and_write);
      ctx.emit(read + 1);
    };
  }
  SoloJob<> put_watched(const Lane<int>& lane, Options options, const char* name) {
    const auto job = put(lane, std::move(options), works(name));
    job.when_cancelled([=, this] { log(std::string("cancel ") + name); });
    return job;
  }
};

TEST_F(Lanes, LAN_1_roots_run_singly_in_a_lane_overlap_across_lanes_and_share_the_state) {
  const auto subscription = controller->subscribe([&](int state) { stamp(std::to_string(state)); });
  put(a, "a1");
  put(a, {}, increments(1ms));
  put(b, "b1", 20ms);
  put(b, {}, increments(1ms));
  expect_run("a1@0, b1@0, 1@11, 2@21");
}

TEST_F(Lanes, LAN_2_lanes_are_listed_in_order_and_names_are_unique) {
  EXPECT_TRUE(controller->lanes() == std::vector({a.id(), b.id()}));
  expect_throws([&] { controller->lane("a"); }, "StateError");
  expect_throws([&] { controller->lane("p"); }, "StateError");
  expect_throws([&] { controller->pool("a", 2); }, "StateError");
  EXPECT_TRUE(make<Open>(loop)->lanes().empty());
}

TEST_F(Lanes, LAN_3_declaring_ends_with_the_first_turn_an_enqueue_attempt_or_close) {
  const std::vector<Callback<void(Open&)>> endings{
      [&](Open&) { loop.run(); }, [](Open& open) { open.close(); },
      [&](Open& open) { gather(open.lane("early"), {}).add('x').cancel(); },
      [&](Open& open) {
        expect_throws([&] { open.enqueue(Options{.policy = Policy::replace}, works("no key")); },
                      "ArgumentError");
      }};
  for (const auto& end : endings) {
    const auto other = make<Open>(loop);
    end(*other);
    expect_throws([&] { other->lane("late"); }, "StateError");
    expect_throws([&] { other->pool("late", 2); }, "StateError");
  }
}

template <class L>
concept Closable = requires(L lane) { lane.close(); };

TEST_F(Lanes, LAN_4_a_lane_has_the_members_of_a_queue_and_no_way_to_close) {
  static_assert(!Closable<Lane<int>> && Closable<Open&>);
  const auto first = a.enqueue_job(a.job({.key = "first"}, works("first")));
  put(a, "second");
  expect_after(1ms, "first@0");
  EXPECT_EQ(a.name(), "a");
  EXPECT_EQ(a.current(), first);
  EXPECT_FALSE(b.current());
  EXPECT_EQ(a.last_job_where([](const AnyJob& job) { return job.is_running(); }), first);
  expect_text(to_string(a.pending()), "a: SoloPending([first] in its body, 1 queued: [second])");
  EXPECT_FALSE(b.pending());
  expect_throws([] { Lane<int>().queue(); }, "StateError");
}

TEST_F(Lanes, LAN_5_keys_policies_and_accumulators_see_their_own_lane_only) {
  const auto events = gather(a, {.policy = AccumulationPolicy::adjacent});
  put(a, {.key = "k"}, works("a1"));
  events.add('1');
  put(b, {.key = "k", .policy = Policy::droppable}, works("b1"));
  put(p, {.key = "k", .policy = Policy::restart, .first = true}, works("p1"));
  events.add('2');
  expect_run("a1@0, b1@0, p1@0, 12@10");
}

TEST_F(Lanes, LAN_6_only_its_maker_enqueues_a_job) {
  const auto other = make<Open>(loop);
  const auto namesake = other->lane("a");
  const auto job = a.job(works("job"));
  for (const Lane<int>& lane : {b, p, namesake}) {
    expect_throws([&] { lane.enqueue_job(job); }, "ArgumentError");
  }
  EXPECT_NE(namesake.id(), a.id());
  a.enqueue_job(job);
  expect_run("job@0");
}

TEST_F(Lanes, LAN_7_a_job_gets_its_lane_at_enqueue_and_a_child_that_of_its_parent) {
  const auto child = b.job(works("child"));
  const auto parent = a.job(Body([&](Ctx ctx) -> Task<> { co_await ctx.run(child); }));
  EXPECT_FALSE(parent.lane());
  a.enqueue_job(parent);
  EXPECT_EQ(parent.lane(), a.id());
  expect_run("child@0");
  EXPECT_EQ(child.lane(), a.id());
  EXPECT_FALSE(controller->enqueue(works("own")).lane());
}

TEST_F(Lanes, LAN_8_a_pass_goes_in_declaration_order_and_rules_see_earlier_writes) {
  put(p, "p");
  put(b, {.can_start = [](int state) { return state == 1; }}, works("b"));
  a.enqueue([](Ctx ctx) { ctx.emit(1); });
  controller->enqueue(works("own"));
  expect_run("own@0, b@0, p@0");
}

TEST_F(Lanes, LAN_8_a_body_rule_or_hook_that_throws_stalls_no_other_lane) {
  controller->started = [](const AnyJob& job) {
    if (job.key() == Key("hook")) throw Boom("hook");
  };
  controller->enqueue([](Ctx) { throw Boom("body"); }).ignore_failure();
  put(a, {.can_start = [](int) -> bool { throw Boom("rule"); }}, works("never")).ignore_failure();
  put(b, "hook");
  put(p, "p");
  expect_run("uncaught hook, hook@0, p@0");
}

TEST_F(Lanes, LAN_9_a_job_put_into_an_idle_lane_starts_before_the_next_timer) {
  put(b, {}, [&](Ctx) -> Task<> {
    put(a, "a");
    co_await sleep(0ms);
    log("timer");
  });
  expect_run("a@0, timer");
}

TEST_F(Lanes, LAN_10_a_write_cancels_running_violators_at_once_and_leaves_the_queued) {
  const Rule<int, int> is_zero = [](int state) { return state == 0; };
  put_watched(a, {.cancellable = false, .keep_while = is_zero}, "running");
  put_watched(a, {.keep_while = is_zero}, "queued");
  b.enqueue([&](Ctx ctx) {
    ctx.emit(1);
    log("written");
    ctx.emit(0);
  });
  expect_run("running@0, cancel running, written, queued@0");
}

TEST_F(Lanes, LAN_11_such_a_job_loses_its_handlers_and_holds_its_lane_to_its_end) {
  const auto job =
      put(a, {.keep_while = [](int state) { return state == 0; }, .if_cancelled = notes("handler")},
          [](Ctx ctx) { return ctx.join(sleep(20ms)); });
  put(a, "next");
  loop.advance(1ms);
  controller->external_set_state(1);
  controller->external_set_state(0);
  expect_run("next@20");
  expect_outcome(job, "Cancelled(rules: keep_while)");
}

TEST_F(Lanes, LAN_12_the_last_write_wins_and_one_over_an_unseen_write_is_traced) {
  trace_overwrites();
  put(a, {.key = "slow"}, increments(20ms));
  put(b, {.key = "quick"}, increments(10ms));
  expect_run("Job(slow)");
  EXPECT_EQ(*controller->current_state(), 1);

  const Body fresh = [](Ctx ctx) -> Task<> {
    static_cast<void>(ctx.state());
    co_await sleep(10ms);
    ctx.emit(*ctx.state() + 1);
  };
  put(a, {}, fresh);
  put(b, {}, fresh);
  expect_run("");
  EXPECT_EQ(*controller->current_state(), 3);
}

TEST_F(Lanes, POO_10_roots_of_a_pool_are_other_lanes_to_each_other_and_children_are_not) {
  trace_overwrites();
  put(p, {.key = "slow"}, increments(20ms));
  put(p, {.key = "quick"}, increments(10ms));
  expect_run("Job(slow)");
  put(p, {}, [](Ctx ctx) -> Task<> {
    const int read = *ctx.state();
    ctx.start(ctx.child(increments(1ms)));
    co_await sleep(5ms);
    ctx.emit(read);
  });
  expect_run("");

  put_watched(p, {.keep_while = [](int state) { return state != 9; }}, "ruled");
  p.enqueue([](Ctx ctx) { ctx.emit(9); });
  expect_run("ruled@25, cancel ruled");
}

TEST_F(Lanes, LAN_13_a_job_may_await_another_lane_and_not_its_own) {
  put(a, {}, awaits([&] { return put(b, "other"); }));
  expect_run("other@0, got it@10");
  put(a, {}, awaits([&] { return put(a, "own"); }));
  expect_run("Deadlock, own@10");
}

TEST_F(Lanes, LAN_13_the_wait_that_closes_a_cycle_of_lanes_is_a_deadlock_that_names_it) {
  put(a, {.key = "A"}, awaits([&] { return put(b, "in b"); }));
  put(b, {.key = "B"}, [&](Ctx) -> Task<> {
    co_await sleep(5ms);
    try {
      co_await put(a, "in a");
    } catch (const Deadlock& deadlock) {
      const std::string message = deadlock.what();
      log(message.substr(0, message.find('.')));
    }
  });
  expect_run(
      "deadlock: Job(B) awaits Job(in a), which is queued behind Job(A), which waits for "
      "Job(in b), which is queued behind Job(B), in b@5, got it@15, in a@15");
}

TEST_F(Lanes, LAN_13_awaiting_close_or_cancel_all_from_a_lane_is_a_deadlock) {
  for (const bool closes : {false, true}) {
    put(a, "other");
    put(b, {.cancellable = false}, [&](Ctx) -> Task<> {
      const Completion end = closes ? controller->close() : Completion(controller->cancel_all());
      try {
        co_await end;
      } catch (...) {
        log(caught());
      }
    });
    expect_run("other@0, Deadlock");
  }
}

TEST_F(Lanes, LAN_14_close_empties_all_queues_and_then_asks_the_running_in_lane_order) {
  const auto stubborn = put_watched(p, {.cancellable = false}, "p1");
  put_watched(b, {}, "b1");
  put_watched(b, {.cancellable = false}, "b2");
  put_watched(a, {}, "a1");
  put_watched(a, {}, "a2").when_finished([&] { expect_keys(b.queue().jobs(), ""); });
  expect_after(1ms, "a1@0, b1@0, p1@0");
  controller->close();
  expect_log("cancel a2, cancel b2, cancel a1, cancel b1");
  loop.run();
  expect_outcome(stubborn, "Done()");
}

TEST_F(Lanes, LAN_15_closing_ends_after_the_last_job_with_observer_hook_and_completion) {
  struct Witness : Observer {
    void on_close(const AnyController& /*controller*/) override { tell(); }
    Callback<void()> tell;
  };
  const auto witness = std::make_shared<Witness>();
  witness->tell = [&] { stamp("observer"); };
  loop.set_observer(witness);
  controller->closed = log.note("hook");
  put(a, {.cancellable = false}, works("a"));
  put(b, {.cancellable = false}, works("b", 20ms));
  expect_after(0ms, "a@0, b@0");
  controller->close().when_finished(log.note("completion"));
  controller->close();
  expect_run("observer@20, hook, completion");
}

TEST_F(Lanes, LAN_16_a_drain_runs_every_lane_dry_and_takes_no_new_job) {
  put(a, {}, awaits([&] { return put(b, "late"); }));
  put(b, "b1");
  const auto accepted = put(b, "b2");
  controller->close(CloseMode::drain).when_finished([&] { stamp("closed"); });
  EXPECT_EQ(put(b, {.key = "b2", .policy = Policy::droppable}, works("twin")), accepted);
  expect_run("b1@0, Cancelled(closed), b2@10, closed@20");
}

TEST_F(Lanes, LAN_17_close_cuts_a_drain_short_and_a_drain_does_not_soften_a_close) {
  put_watched(a, {}, "a1");
  put_watched(a, {}, "a2");
  const Completion drained = controller->close(CloseMode::drain);
  expect_after(1ms, "a1@0");
  EXPECT_EQ(controller->close(), drained);
  expect_log("cancel a2, cancel a1");
  controller->close(CloseMode::drain);
  EXPECT_FALSE(controller->is_draining());
  expect_no_timer();
  EXPECT_TRUE(drained.is_finished());
}

TEST_F(Lanes, LAN_18_cancel_all_clears_a_snapshot_then_cancels_and_awaits_the_running) {
  put_watched(a, {}, "a1");
  put_watched(a, {}, "a2").when_finished([&] { put(b, "survivor"); });
  put_watched(b, {.cancellable = false}, "b1");
  put_watched(b, {}, "b2");
  put_watched(b, {.cancellable = false}, "b3");
  expect_after(1ms, "a1@0, b1@0");
  controller->cancel_all().when_finished([&] { stamp("all ended"); });
  expect_log("cancel a2, cancel b2, cancel a1");
  expect_run("all ended@10, b3@10, survivor@20");

  put_watched(b, {.cancellable = false}, "forced");
  controller->cancel_all({.force = true});
  expect_run("cancel forced");
}

TEST_F(Lanes, LAN_19_pending_lists_lanes_in_order_and_a_waiting_group_only_in_a_drain) {
  gather(a, {.key = "group", .timing = debounce(50ms)}).add('1');
  put(p, "p1");
  put(b, "b1");
  put(b, "b2");
  expect_after(1ms, "b1@0, p1@0");
  const Pending before = controller->pending();
  controller->close(CloseMode::drain);
  expect_after(20ms, "b2@10");
  expect_text(to_string(before),
              "b: SoloPending([b1] in its body, 1 queued: [b2])\np: SoloPending([p1] in its body)");
  EXPECT_EQ(before->lane, b.id());
  expect_text(to_string(controller->pending()), "a: SoloPending(draining, 1 queued: [group])");
}

TEST_F(Lanes, LAN_20_a_write_asks_only_the_keep_while_of_other_running_jobs) {
  const auto counted = [&](const char* name) -> Rule<int, int> {
    return [=, this](int state) {
      if (state == 1) log(name);
      return true;
    };
  };
  put(a, {.can_start = counted("started"), .keep_while = counted("running")}, works("a"));
  put(a, {.keep_while = counted("queued")}, works("queued"));
  put(p, {.keep_while = counted("cancelled")}, [](Ctx ctx) -> Task<> {
    ctx.job().cancel();
    co_return;
  });
  put(p, {.keep_while = counted("writer")}, [](Ctx ctx) -> Task<> {
    ctx.emit(1);
    co_return;
  });
  expect_after(1ms, "a@0, running");
}

// Visiting them all would be 10^10 steps, which the test's time limit does not allow.
TEST_F(Lanes, LAN_20_a_write_does_not_visit_jobs_without_rules_or_whose_type_admits_it) {
  using State = std::variant<int, bool>;
  static constexpr int jobs = 50'000;
  static constexpr int writes = 200'000;
  struct Crowd : Controller<State> {
    explicit Crowd(const Init& init) : Controller(init, 0) {}
    using Controller::external_set_state;
    Lane<State> all = pool("all", jobs);
  };
  const auto crowd = make<Crowd>(loop);
  for (int count = 0; count < jobs / 2; ++count) {
    crowd->all.enqueue([](StateContext<State>) { return sleep(1h); });
    crowd->all.enqueue([](StateContext<State, int>) { return sleep(1h); });
  }
  loop.advance(0ms);
  for (int count = 0; count < writes; ++count) crowd->external_set_state(count);
  loop.advance(0ms);
  EXPECT_EQ(std::ssize(crowd->all.running()), jobs);
  crowd->external_set_state(true);
  loop.advance(0ms);
  EXPECT_EQ(std::ssize(crowd->all.running()), jobs / 2);
}

TEST_F(Lanes, LAN_21_a_lanes_cancel_all_clears_and_cancels_that_lane_alone) {
  const auto running = put(p, "1");
  put(p, "2");
  const auto queued = put(p, "3");
  const auto firm = put(p, {.cancellable = false}, works("firm"));
  const auto other = put(a, "other");
  expect_after(1ms, "other@0, 1@0, 2@0");
  const Completion ended = p.cancel_all();
  expect_outcome(queued, "Cancelled(manual)");
  EXPECT_TRUE(firm.is_queued() && !ended.is_finished());
  p.cancel_all({.force = true});
  put(p, "later");
  loop.run(ended);
  expect_outcome(running, "Cancelled(manual)");
  expect_run("later@1");
  expect_outcome(other, "Done()");
}

}  // namespace lane_test
