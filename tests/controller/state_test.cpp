// Reading and writing the state, and who hears of it.

#include "fixture.hpp"

namespace state_test {

using namespace controller_fixture;
using States = ControllerTest;

TEST_F(States, STA_1_writes_are_synchronous_and_never_compared_and_current_state_checks_nothing) {
  const auto a = listen("A");
  add({.keep_while = asks("rule")}, [&](Ctx ctx) {
    ctx.emit(Ready{0});
    log("emitted");
    ctx.set_state(Off{});
    expect_state("Off");
    ctx.job().cancel();
    expect_state("Off");
  });
  expect_run("rule 0, A 0, emitted, A Off");
}

TEST_F(States, STA_7_emit_in_a_cancelled_job_throws_without_writing) {
  const auto root = add({}, lends());
  expect_after(0ms, "");
  root.cancel();
  log_thrown([&] { kept->emit(Off{}); });
  log_thrown([&] { kept->update([](State& state) { state = Off{}; }); });
  expect_log("Cancelled(manual), Cancelled(manual)");
  expect_state("0");
}

TEST_F(States, STA_7_emit_throws_after_writing_if_the_write_got_the_job_cancelled) {
  const auto a = listen("A", [&](const State&) { c->cancel_all(); });
  add({}, [&](Ctx ctx) { log_thrown([&] { ctx.emit(Off{}); }); });
  expect_run("A Off, Cancelled(manual)");
  expect_state("Off");
}

TEST_F(States, STA_8_D_9_cleanup_neither_reads_nor_writes_and_an_ended_job_only_reads) {
  const auto read = [&] { log_thrown([&] { log(text(*kept->state())); }); };
  const auto write = [&] { log_thrown([&] { kept->emit(Off{}); }); };
  const auto root = add({.key = "a", .keep_while = below(1)}, cleans());
  expect_after(0ms, "");
  read();
  write();
  expect_run("StateError, StateError, cleaned");
  read();
  write();
  expect_log("0, nothing, StateError");
  expect_state("0");
  add({}, lends());
  expect_after(0ms, "");
  c->cancel_all();
  expect_run("");
  read();
  write();
  expect_log("Cancelled(manual), StateError");
}

TEST_F(States, STA_8_D_9_a_read_after_the_end_never_gives_a_state_outside_the_working_type) {
  std::optional<ReadyCtx> ended;
  const auto root = add<Ready>({}, [&](ReadyCtx ctx) { ended.emplace(ctx); });
  expect_run("");
  set(Off{});
  log_thrown([&] { ended->state(); });
  expect_outcome(root, "Done()");
  c.reset();
  log_thrown([&] { ended->state(); });
  expect_log("Cancelled(rules: is not Ready), StateError");
}

TEST_F(States, STA_8_a_read_after_the_end_asks_keep_while_no_more) {
  add({.keep_while = below(1)}, lends());
  expect_run("");
  set(5);
  expect_text(text(*kept->state()), "5");
}

TEST_F(States, STA_9_a_write_stores_judges_tells_on_change_publishes_and_then_cancels) {
  use_hooks();
  hooks.change = [&](const Change&) { log("on_change " + text(*c->current_state())); };
  const auto a = listen("A");
  const auto child = job({.key = "child", .keep_while = below(1)}, sleeps());
  child.when_cancelled(log.note("child cancelled"));
  const auto root =
      add({.keep_while = asks("root", 1), .if_cancelled = gives(Off{})}, starts(child));
  expect_after(0ms, "root 0");
  set(1);
  expect_run("root 1, on_change 1, A 1, child cancelled");
}

TEST_F(States, STA_9_the_latest_started_is_asked_first_and_about_the_present_state) {
  const auto young = job({.keep_while = asks("young")}, sleeps());
  const auto typed = job<Ready>({}, sleeps());
  const auto old = job({.keep_while = asks("old")}, sleeps());
  add({}, [&](Ctx ctx) {
    for (const auto& child : {old, typed, young}) ctx.start(child);
  });
  expect_after(0ms, "old 0, young 0");
  const auto a = listen_once("A", [&] { set(2); });
  set(Off{});
  expect_log("A Off, young 2, old 2, A 2, young 2, old 2");
  expect(!young.is_cancelled() && !typed.is_cancelled() && !old.is_cancelled());
  typed.when_cancelled(log.note("typed cancelled"));
  set(Off{});
  expect_log("A Off, young Off, typed cancelled, old Off");
}

TEST_F(States, STA_9_the_outer_write_asks_a_job_about_what_it_emitted_from_a_listener) {
  watch(add<Ready>({.key = "a"}, lends()));
  expect_after(0ms, "");
  const auto a = listen_once("A", [&] { kept->emit(Off{}); });
  set(1);
  expect_run("A 1, A Off, a Cancelled(rules: is not Ready)");
}

TEST_F(States, STA_10_a_transition_names_both_states_the_revision_and_the_very_writer) {
  const auto changes = c->subscribe([&](const Change& change) {
    log(std::to_string(change.revision) + ": " + text(change.previous) + ">" +
        text(change.current) + " by " + name(change.job));
  });
  set(5);
  add({.key = "root", .if_failed = gives(Off{})}, [&](Ctx ctx) {
    ctx.emit(Ready{6});
    ctx.start(job({.key = "child"}, [](Ctx own) { own.emit(Ready{7}); }));
    throw Boom();
  }).ignore_failure();
  expect_run("1: 0>5 by nobody, 2: 5>6 by root, 3: 6>7 by child, handler, 4: 7>Off by root");
}

TEST_F(States, STA_11_plain_listeners_come_before_change_listeners_and_the_override_last) {
  use_hooks();
  hooks.published = log.note("override");
  expect(!c->has_listeners());
  const auto pair = c->subscribe(
      [&](const State& previous, const State& now) { log(text(previous) + ">" + text(now)); });
  auto a = listen("A");
  const auto whole = c->subscribe([&](const Change&) { log("whole"); });
  auto bare = c->subscribe([&] { log("bare"); });
  expect(c->has_listeners());
  set(1);
  expect_log("A 1, bare, 0>1, whole, override");
  bare.cancel();
  bare = listen("B");
  set(2);
  expect_log("A 2, B 2, 1>2, whole, override");
}

TEST_F(States, STA_12_F_7_a_listener_removed_mid_pass_is_skipped_and_one_added_hears_the_next) {
  Subscription b;
  Subscription added;
  const auto a = listen_once("A", [&] {
    b.cancel();
    added = listen("new");
  });
  b = listen("B");
  const auto last = listen("C");
  set(1);
  set(2);
  expect_log("A 1, C 1, A 2, C 2, new 2");
}

TEST_F(States, STA_12_adding_twice_registers_twice_and_cancelling_twice_does_nothing) {
  auto first = listen("A");
  auto second = listen("A");
  set(1);
  first.cancel();
  first.cancel();
  Subscription().cancel();
  set(2);
  expect(!first.is_active() && second.is_active());
  second = {};
  set(3);
  expect(!c->has_listeners());
  listen("detached").detach();
  set(4);
  expect_log("A 1, A 1, A 2, detached 4");
}

TEST_F(States, STA_13_a_write_from_a_listener_acts_at_once_but_is_published_after_the_pass) {
  use_hooks();
  hooks.change = [&](const Change& change) { log("on_change " + text(change.current)); };
  running({.key = "r", .keep_while = below(2)}).when_cancelled(log.note("cancelled"));
  const auto a = listen_once("A", [&] {
    set(2);
    expect_state("2");
    log("written");
  });
  const auto b = listen("B");
  set(1);
  expect_log("on_change 1, A 1, on_change 2, cancelled, written, B 1, A 2, B 2");
}

TEST_F(States, STA_13_a_write_from_on_change_publishes_the_outer_change_and_then_its_own) {
  use_hooks();
  hooks.change = [&](const Change& change) {
    if (change.revision != 1) return;
    set(2);
    log("still " + text(change.previous) + ">" + text(change.current));
  };
  const auto a = listen("A");
  set(1);
  expect_log("A 1, A 2, still 0>1");
}

TEST_F(States, STA_14_F_15_a_listener_s_error_is_reported_and_the_pass_goes_on) {
  use_hooks();
  const auto a = listen("A", [](const State&) { throw Boom(); });
  const auto b = listen("B");
  set(1);
  expect_log("A 1, uncaught boom, B 1");
  hooks.listener_error = log.note("hook");
  watch(add({.key = "writer"}, [](Ctx ctx) { ctx.emit(Ready{2}); }));
  expect_run("A 2, hook, B 2, writer Done()");
  hooks.listener_error = [](const Failed&) { throw Boom("hook"); };
  set(3);
  expect_log("A 3, uncaught boom, uncaught hook, B 3");
  expect_state("3");
}

TEST_F(States, STA_15_if_publish_throws_the_write_is_completed_before_the_writer_hears) {
  use_hooks();
  hooks.published = [](const Change& change) {
    throw Boom(change.revision == 1 ? "first" : "second");
  };
  running({.key = "r", .keep_while = below(2)}).when_cancelled(log.note("cancelled"));
  auto a = listen_once("A", [&] { set(1); });
  log_thrown([&] { set(5); });
  expect_log("A 5, A 1, uncaught second, first");
  log_thrown([&] { set(2); });
  expect_log("A 2, cancelled, second");
  expect_state("2");
}

TEST_F(States, STA_16_an_external_write_skips_the_queue_and_exempts_no_job) {
  watch(add<Ready>({.key = "a"}, [&](ReadyCtx ctx) {
    set(Off{});
    expect_state("Off");
    expect(ctx.job().is_cancelled());
  }));
  expect_run("a Cancelled(rules: is not Ready)");
  const auto a = listen("A");
  c->external_update([](State& state) { state = Ready{3}; });
  expect_log("A 3");
}

TEST_F(States, STA_26_update_changes_the_working_type_and_writes_nothing_if_it_throws) {
  const auto a = listen("A");
  add<Ready>({}, [&](ReadyCtx ctx) {
    const auto before = ctx.state();
    ctx.update([](Ready& ready) { ready.n = 4; });
    log_thrown([&] {
      ctx.update([](Ready& ready) {
        ready.n = 5;
        throw Boom();
      });
    });
    expect(before->n == 0 && ctx.state()->n == 4);
  });
  expect_run("A 4, boom");
}

class Following : public ControllerTest {
 public:
  Job<> follow(StartWith start = StartWith::next_change) {
    return each(loop, c->states(start),
                [this](JobContext, const Snapshot<State>& state) { log(text(*state)); });
  }
};

TEST_F(Following, STA_25_the_stream_gives_each_later_change_to_each_reader_on_a_later_turn) {
  set(1);
  follow();
  set(2);
  set(2);
  set(Off{});
  expect_log("");
  expect_run("2, 2, Off");
  const Job<> second = follow();
  set(3);
  expect_run("3, 3");
  second.cancel();
  set(4);
  expect_run("4");
}

TEST_F(Following, STA_25_on_request_the_stream_begins_with_the_present_state) {
  const auto a = listen_once("A", [&] {
    set(2);
    follow(StartWith::current_state);
  });
  set(1);
  set(3);
  expect_run("A 1, 2, A 2, A 3, 3");
}

}  // namespace state_test
