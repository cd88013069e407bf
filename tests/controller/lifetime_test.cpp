// The owner, the loop and the controller go in any order, and jobs own what they are given.

#include <memory>
#include <thread>

#include "fixture.hpp"

namespace lifetime_test {

using namespace controller_fixture;

/// It logs `close` and `~controller`.
class Mortal : public Open {
 public:
  Mortal(const Init& init, Log& log) : Open(init), log_(log), member_(log, "controller") {}

 private:
  void on_close() override { log_("close"); }

  Log& log_;
  Tracked member_;
};

class Lifetimes : public ControllerTest {
 public:
  void use_mortal(Loop& home) { c = solo::make<Mortal>(home, log); }
};

TEST_F(Lifetimes, CLO_10_D_6_an_idle_controller_is_closed_and_deleted_with_its_owner) {
  use_mortal(loop);
  const auto a = listen("A");
  watch(add({.key = "queued"}));
  c.reset();
  expect_log("queued Cancelled(closed), close, ~controller");
  expect(!a.is_active());
  log_thrown([&] { c->close(); });
  expect_log("StateError");
}

TEST_F(Lifetimes, F_1_D_6_the_owner_dies_while_a_job_waits) {
  use_mortal(loop);
  const auto a = listen("A");
  const auto root = add({.if_cancelled = gives(Off{})}, [&](Ctx) -> Task<> {
    const Tracked local(log, "local");
    co_await gate;
    log("touched the window");
  });
  const auto second = add({.key = "b"});
  const auto third = add({.key = "c"});
  expect_run("");
  c.reset();
  expect(root.is_cancelled() && !root.is_finished());
  expect_run("");
  gate.open();
  expect_run("~local, handler, close, ~controller");
  for (const auto& handle : {root, second, third}) expect_outcome(handle, "Cancelled(closed)");
}

TEST_F(Lifetimes, D_6_D_8_an_abandoned_action_keeps_the_controller_but_not_close_or_the_queue) {
  use_mortal(loop);
  const auto root = add({}, [&](Ctx ctx) -> Task<> {
    const Tracked local(log, "local");
    co_await ctx.abandonable(step(1s, "action over"));
  });
  add({.key = "next"});
  expect_after(0ms, "");
  root.cancel();
  expect_after(0ms, "+next");
  watch(c->close(), "closed");
  c.reset();
  expect_after(999ms, "close, closed");
  expect_run("action over, ~local, ~controller");
}

TEST_F(Lifetimes, D_6_a_continuation_and_an_unanswered_failure_keep_the_controller) {
  use_mortal(loop);
  add({}, sleeps()).then([&](JobContext) { return step(10ms, "then"); });
  expect_after(10ms, "");
  c.reset();
  expect_run("close, then, ~controller");
  use_mortal(loop);
  add({.key = "a"}, fails()).when_finished([&] { c.reset(); });
  expect_run("close, answer a boom, ~controller");
}

TEST_F(Lifetimes, D_6_every_link_of_a_chain_keeps_the_controller) {
  use_mortal(loop);
  add({}, sleeps()).then([](JobContext) {}).then([&](JobContext) { return step(10ms, "last"); });
  expect_after(10ms, "");
  c.reset();
  expect_run("close, last, ~controller");
}

TEST_F(Lifetimes, KID_1_a_parent_outlasts_a_child_whose_start_rule_runs_a_nested_loop) {
  const auto asks_the_user = [&](const State&) {
    gate.open();
    solo::detail::core_of(loop).run_batch();
    return true;
  };
  watch(add({.key = "parent"}, [&](Ctx ctx) -> Task<> {
    kept.emplace(ctx);
    co_await gate;
  }));
  expect_run("");
  kept->start(job({.key = "child", .can_start = asks_the_user}, works()));
  expect_run("+child, -child, parent Done()");
}

TEST_F(Lifetimes, D_6_the_owner_may_be_dropped_from_any_of_the_controller_s_calls) {
  const auto drop = [&] {
    c.reset();
    log("dropped");
  };
  const Test dropping_rule = [&](const State&) {
    drop();
    return true;
  };
  const std::vector<Callback<void()>> places{
      [&] { add({}, [&](Ctx) { drop(); }); },
      [&] { add({}, [&](Ctx ctx) { ctx.on_dispose(drop); }); },
      [&] { add({.can_start = dropping_rule}); },
      [&] { add({.keep_while = dropping_rule}); },
      [&] {
        c->subscribe(drop).detach();
        listen("never").detach();
        set(1);
      },
      [&] {
        add({.key = "k"}).when_cancelled(drop);
        add({.key = "k", .policy = Policy::restart});
      },
      [&] {
        add({}).when_cancelled(drop);
        c->queue().clear();
      },
      [&] {
        add({}).when_cancelled(drop);
        c->cancel_all();
      },
      [&] {
        add({}).when_cancelled(drop);
        c->close();
      },
      [&] {
        add({});
        c->last_job_where([&](const AnyJob&) { return !dropping_rule(State()); });
      }};
  for (const auto& place : places) {
    use_mortal(loop);
    place();
    expect_run("dropped, close, ~controller");
  }
}

TEST_F(Lifetimes, F_3_D_6_the_loop_goes_with_work_pending_before_or_after_the_owner) {
  for (const bool owner_first : {true, false}) {
    auto host = std::make_unique<solo::testing::TestLoop>();
    host->on_uncaught([&](const Failed& failure) { log(failure.message()); });
    use_mortal(*host);
    const auto child = job({}, [&](Ctx) -> Task<> {
      const Tracked local(log, "child");
      co_await gate;
    });
    const auto root = add({.key = "a"}, [&](Ctx ctx) -> Task<> {
      const Tracked local(log, "parent");
      ctx.on_dispose(slowly(1s, "cleaned"));
      ctx.start(child);
      co_await sleep(1h);
    });
    const auto queued = add({});
    host->advance(0ms);
    std::exchange(gate, {}).open();
    if (owner_first) c.reset();
    host.reset();
    c.reset();
    expect_log(
        "~child, ~parent, the loop was destroyed before the cleanup of Job(a) could end: await "
        "close(), or the job, before destroying the loop, close, ~controller");
    expect(child.outcome()->is_cancelled() && root.outcome()->is_cancelled());
    expect_outcome(queued, "Cancelled(closed)");
  }
}

TEST_F(Lifetimes, D_6_D_9_a_controller_that_outlives_its_loop_is_closed_and_readable) {
  auto host = std::make_unique<solo::testing::TestLoop>();
  use_mortal(*host);
  set(3);
  host.reset();
  expect(c->is_finished() && c->close().is_finished() && c->cancel_all().is_finished());
  expect_state("3");
  expect_outcome(add({}), "Cancelled(closed)");
  log_thrown([&] { c->loop(); });
  log_thrown([&] { set(4); });
  c.reset();
  expect_log("close, StateError, StateError, ~controller");
}

TEST_F(Lifetimes, D_9_handles_queues_and_streams_outlive_the_controller) {
  const Queue queue = c->queue();
  const auto states = c->states(StartWith::current_state);
  const auto unused = job({.key = "unused", .describe = [] { return "borrows"; }}, works());
  add({}, lends());
  expect_run("");
  c.reset();
  expect(queue.is_empty() && queue.clear() == 0 && !loop.run(states.next()));
  expect_text(to_string(unused), "Job(unused)");
  unused.cancel();
  kept->log("to nobody");
  log_thrown([&] { kept->state(); });
  log_thrown([&] { kept->emit(Off{}); });
  expect_log("StateError, StateError");
}

struct Stillborn : Open {
  Stillborn(const Init& init, SoloJob<>& first, const Body& body) : Open(init) {
    first = enqueue(body);
    throw Boom();
  }
};
struct Twice : Open {
  explicit Twice(const Init& init) : Open(init), second(init) {}
  Open second;
};

TEST_F(Lifetimes, D_6_a_constructor_that_throws_runs_no_job_and_an_init_serves_once) {
  SoloJob<> first;
  log_thrown([&] { return solo::make<Stillborn>(loop, first, works()); });
  log_thrown([&] { return solo::make<Twice>(loop); });
  expect_run("boom, StateError");
  expect_outcome(first, "Cancelled(closed)");
}

TEST_F(Lifetimes, F_2_D_5_captures_last_as_long_as_their_job_and_no_longer) {
  const std::string long_text(100, 'x');
  const auto shared = std::make_shared<int>(7);
  // It makes a coroutine lambda that suspends twice and then reads its own captures.
  const auto reader = [&](const char* who) {
    return [=, this, copy = long_text](auto...) -> Task<> {
      co_await yield();
      co_await sleep(1ms);
      log(who + (" " + std::to_string(copy == std::string(100, 'x') ? *shared : 0)));
    };
  };
  const Channel<int> events;
  events.send(1);
  events.close();
  add({}, sleeps());
  const SoloJob<> root = c->enqueue(reader("root"));
  SoloJob<> child;
  Job<> follower;
  add({}, [&](Ctx ctx) {
    ctx.start(child = ctx.child(reader("child")));
    follower = ctx.each(events, reader("each"));
    ctx.on_dispose(reader("cleanup"));
  });
  const SoloJob<> dropped = c->enqueue(
      {.can_start = [shared](const State&) { return true; }, .if_failed = gives({}, [shared] {})},
      reader("dropped"));
  expect(shared.use_count() == 5);
  dropped.cancel();
  expect(shared.use_count() == 2);
  expect_run("root 7, child 7, each 7, cleanup 7");
  expect(shared.use_count() == 1);
}

/// A state that counts its copies.
struct Large {
  explicit Large(int& counter) : copies(&counter) {}
  Large(const Large& other) : copies(other.copies), version(other.version) { ++*copies; }
  Large(Large&&) = default;
  int* copies;
  int version = 0;
};
struct HoldsLarge : Controller<Large> {
  using Controller::Controller;
  using Controller::enqueue;
};

TEST_F(Lifetimes, D_7_a_snapshot_stays_as_it_was_and_reading_copies_nothing) {
  int copies = 0;
  auto holder = solo::make<HoldsLarge>(loop, Large(copies));
  const auto heard = holder->subscribe([](const Large&) {});
  const auto first = holder->current_state();
  loop.run(holder->enqueue([&](StateContext<Large> ctx) -> Task<> {
    const auto before = ctx.state();
    Large next(copies);
    next.version = 1;
    ctx.emit(std::move(next));
    co_await sleep(1ms);
    expect(before->version == 0 && ctx.state()->version == 1);
  }));
  const auto last = holder->current_state();
  holder.reset();
  expect(first->version == 0 && last->version == 1 && copies == 0);
}

struct HoldsTracked : Controller<Tracked> {
  using Controller::Controller;
  using Controller::enqueue;
  using Controller::external_set_state;
  using Controller::external_update;
};

TEST_F(Lifetimes, STA_26_F_13_a_move_only_state_is_updated_only_while_nobody_sees_it) {
  auto holder = solo::make<HoldsTracked>(loop, Tracked(log, "first"));
  const auto heard = holder->subscribe([&](const Tracked& state) { log("heard " + state.name()); });
  const auto update = [&] { holder->external_update([&](Tracked&) { log("changed"); }); };
  update();
  expect_log("changed, heard first");
  {
    const auto snapshot = holder->current_state();
    log_thrown(update);
    holder->external_set_state(Tracked(log, "second"));
    expect_log("StateError, heard second");
  }
  holder.reset();
  expect_log("~first, ~second");
}

TEST_F(Lifetimes,
       F_13_D_9_a_value_that_can_only_be_moved_passes_through_children_and_is_taken_once) {
  const auto holder = solo::make<HoldsTracked>(loop, Tracked(log, "state"));
  using Own = StateContext<Tracked>;
  const auto open = [&](Duration span) -> SoloJob<Tracked> {
    return holder->enqueue(
        {.key = "open", .policy = Policy::droppable, .timeout = 1s},
        [this, span, buffer = std::make_unique<int>()](Own ctx) -> Task<Tracked> {
          const auto leaf = ctx.child([this](Own) { return Tracked(log, "socket"); });
          const auto branch = ctx.child({.timeout = 1s}, [leaf](Own own) { return own.run(leaf); });
          auto [socket] = co_await ctx.run_all(branch);
          if (span < 0ms) throw Boom();
          co_await sleep(span);
          co_return std::move(socket);
        });
  };
  const auto first = open(1ms);
  const auto second = open(1ms);
  log(loop.run(first).name());
  log_thrown([&] { return loop.run(second); });
  expect_log("socket, ~socket, StateError");
  log_thrown([&] { return loop.run(open(1h)); });
  log_thrown([&] { return loop.run(open(-1ms)); });
  expect_log("~socket, Cancelled(timeout), ~socket, boom");
  loop.post([this] { expect_log("~state"); });
}

TEST_F(Lifetimes, D_10_a_call_from_another_thread_is_refused) {
  const auto root = add({}, lends());
  const auto unused = job({}, works());
  const Queue queue = c->queue();
  const Body body = works();
  expect_after(0ms, "");
  const std::vector<Callback<void()>> calls{[&] { c->enqueue(body); },
                                            [&] { c->enqueue_job(unused); },
                                            [&] { c->current_state(); },
                                            [&] { set(1); },
                                            [&] { listen("A").detach(); },
                                            [&] { c->close(); },
                                            [&] { c->cancel_all(); },
                                            [&] { c->pending(); },
                                            [&] { c->current(); },
                                            [&] { queue.clear(); },
                                            [&] { root.cancel(); },
                                            [&] { kept->emit(Off{}); },
                                            [&] { static_cast<void>(solo::make<Open>(loop)); }};
  std::thread([&] {
    for (const auto& call : calls) expect_text(thrown_by(call), "WrongThread");
  }).join();
  expect_run("");
  expect_outcome(root, "Done()");
  expect_state("0");
}

TEST_F(Lifetimes, RES_3_a_release_that_the_end_of_the_loop_cuts_short_loses_no_error) {
  std::optional<solo::testing::TestLoop> doomed(std::in_place);
  doomed->on_uncaught(
      [this](const Failed& failure) { log(thrown_by([&] { failure.rethrow(); })); });
  bool has_value = false;
  const auto rule = [&](const State&) { return has_value ? throw Boom() : true; };
  const Body body = [&](Ctx ctx) -> Task<> {
    co_await ctx.join([&] { return has_value = true; }, dispose([](bool) { return sleep(1h); }));
  };
  const auto owner = solo::make<Open>(*doomed);
  owner->enqueue({.keep_while = rule}, body);
  doomed->advance(1ms);
  doomed.reset();
  expect_log("boom, StateError");
}

}  // namespace lifetime_test
