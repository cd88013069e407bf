// The observer, pending() and the debug trace.

#include <memory>

#include "fixture.hpp"

namespace diagnostics_test {

using namespace controller_fixture;

/// Logs `NAME HOOK`, and then throws that if told to.
class Spy : public Observer {
 public:
  Spy(Log& log, const char* name, bool throws = false) : log_(log), name_(name), throws_(throws) {}

  void on_create(const AnyController& from) override { hear("create " + from.controller_name()); }
  void on_start(const AnyController& /*from*/, const AnyJob& job) override {
    hear("start " + name(job));
  }
  void on_finish(const AnyController& /*from*/, const AnyJob& job) override {
    hear("finish " + name(job));
  }
  void on_error(const AnyController& /*from*/, const AnyJob& /*job*/, const Failed& failure,
                Answer /*answer*/) override {
    hear("error " + failure.message());
  }
  void on_log(const AnyController& /*from*/, const AnyJob& /*job*/,
              const LogMessage& message) override {
    hear("log " + message.text());
  }
  void on_change(const AnyController& /*from*/, const AnyTransition& change) override {
    expect(change.current.get_if<State>() != nullptr && change.current.get_if<int>() == nullptr);
    hear("change " + change.current.text());
  }
  void on_close(const AnyController& /*from*/) override { hear("close"); }

 private:
  void hear(const std::string& hook) {
    log_(name_ + (" " + hook));
    if (throws_) throw Boom(name_);
  }

  Log& log_;
  const char* name_;
  bool throws_;
};

class Observing : public ControllerTest {
 public:
  void TearDown() override {
    ControllerTest::TearDown();
    loop.set_observer(nullptr);
  }
  std::shared_ptr<Observer> spy(const char* label, bool throws = false) {
    return std::make_shared<Spy>(log, label, throws);
  }
  /// Sets off each hook once.
  void exercise() {
    add({.key = "a"}, [](Ctx ctx) {
      ctx.log(1);
      ctx.emit(Off{});
      throw Boom();
    });
    loop.run();
    c->close();
  }
};

TEST_F(Observing, DIA_1_D_11_the_settings_belong_to_one_loop_and_start_unset) {
  loop.set_observer(spy("O"));
  loop.set_debug(log.note("debug"));
  {
    solo::testing::TestLoop other;
    const auto theirs = solo::make<Open>(other);
    theirs->enqueue(fails());
    expect_text(thrown_by([&] { other.run(); }), "boom");
  }
  loop.set_debug(nullptr);
  expect_log("");
}

TEST_F(Observing, DIA_2_the_observer_hears_each_hook_just_before_the_controller_and_never_answers) {
  c.reset();
  loop.set_observer(spy("O"));
  use_hooks();
  hooks.start = hooks.finish = log.note("own");
  hooks.error = log.note("own");
  hooks.log = log.note("own");
  hooks.change = log.note("own");
  hooks.close = log.note("own");
  exercise();
  expect_run(
      "O create Hooked, O start a, own, O log 1, own, O change Off, own, O error boom, own, "
      "O finish a, own, answer a boom, O close, own");
}

TEST_F(Observing, DIA_2_it_needs_no_hook_of_the_controller_and_its_error_spares_that_hook) {
  loop.set_observer(spy("O"));
  c->enqueue(starts(c->job(sleeps())));
  set(1);
  expect_run("O change 1, O start , O start , O finish , O finish ");
  loop.set_observer(nullptr);
  use_hooks();
  hooks.change = log.note("own");
  loop.set_observer(spy("bad", true));
  set(1);
  expect_log("bad change 1, uncaught bad, own");
}

TEST_F(Observing, DIA_3_all_calls_each_member_in_order_and_refuses_a_repeat) {
  c.reset();
  const auto first = spy("A", true);
  const auto both = Observer::all({first, Observer::all({spy("B")})});
  loop.set_observer(both);
  c = solo::make<Open>(loop);
  loop.on_unanswered([](const AnyJob&, const Failed&) {});
  exercise();
  std::string expected;
  for (const std::string hook :
       {"create Open", "start a", "log 1", "change Off", "error boom", "finish a", "close"}) {
    expected += (expected.empty() ? "A " : ", A ") + hook + ", uncaught A, B " + hook;
  }
  expect_run(expected);
  log_thrown([&] { Observer::all({first, first}); });
  log_thrown([&] { Observer::all({both, first}); });
  log_thrown([&] { Observer::all({nullptr}); });
  expect_log("ArgumentError, ArgumentError, ArgumentError");
}

TEST_F(Observing, DIA_4_log_passes_the_very_object_even_after_the_job_s_end) {
  use_hooks();
  const Ready message{3};
  hooks.log = [&](const AnyJob& from, const LogMessage& heard) {
    log(name(from) + (heard.get_if<Ready>() == &message ? " same" : " other"));
  };
  add({.key = "a"}, lends());
  expect_after(0ms, "");
  kept->log(message);
  expect_run("a same");
  kept->log(message);
  expect_log("a same");
}

class Snapshots : public ControllerTest {
 public:
  void expect_pending(const std::string& inside, Where where = Where::current()) {
    expect_text(to_string(c->pending()), "SoloPending(" + inside + ")", where);
  }
};

TEST_F(Snapshots, DIA_5_DIA_9_pending_is_the_root_or_a_drain_s_jobs_or_nothing) {
  use_hooks();
  add({.key = "a"}, sleeps());
  add({.key = "b"}, sleeps());
  expect(!c->pending());
  log_thrown([&] { return c->pending()->job; });
  c->close(CloseMode::drain);
  expect_pending("draining, 2 queued: [a], [b]");
  hooks.close = [&] { log(to_string(c->pending())); };
  hooks.finish = [&](const AnyJob&) { hooks.close(); };
  expect_after(0ms, "StateError");
  const Pending earlier = c->pending();
  expect_run("SoloPending(draining, 1 queued: [b]), SoloPending(), SoloPending()");
  expect_text(to_string(earlier), "SoloPending([a] in its body, draining, 1 queued: [b])");
}

TEST_F(Snapshots, DIA_6_DIA_7_a_root_goes_from_its_body_to_its_children_to_its_cleanup) {
  using Phase = PendingEntry::Phase;
  const auto root = add({.key = "a", .describe = [] { return "label"; }}, [&](Ctx ctx) -> Task<> {
    ctx.on_dispose(slowly(10ms, "cleaned"));
    ctx.start(job({}, sleeps(20ms)));
    ctx.start(job({}, sleeps(20ms)));
    co_await sleep(10ms);
  });
  expect_after(0ms, "");
  const PendingEntry entry = *c->pending();
  expect(entry.job == root && entry.phase == Phase::body && entry.children == 2);
  expect(entry.cancellable && !entry.cancellation_pending() && !entry.in_uncancellable_section);
  expect(!entry.closing && !entry.draining && entry.queued.empty());
  expect_pending("[a: label] in its body");
  expect_after(10ms, "");
  expect(c->pending()->phase == Phase::children);
  expect_pending("[a: label] waiting for 2 children");
  expect_after(10ms, "");
  root.cancel();
  expect(c->pending()->phase == Phase::cleanup && c->pending()->cancellation_pending());
  expect_pending("[a: label] in its cleanup, cancelled by Cancelled(manual)");
  expect_run("cleaned");
}

TEST_F(Snapshots, DIA_6_DIA_8_the_notes_say_why_a_root_has_not_ended) {
  add({.key = "a"}, holds());
  const auto b = add({.key = "b"});
  add({.key = "c"});
  expect_after(0ms, "");
  c->close(CloseMode::drain);
  expect(c->pending()->queued.front() == b && c->pending()->draining && c->pending()->closing);
  expect_pending("[a] in its body, draining, in an uncancellable section, 2 queued: [b], [c]");
  c->close();
  expect(c->pending()->cancellation_pending() && !c->pending()->cancellation);
  expect_pending("[a] in its body, closing, holding Cancelled(closed) back");
  expect_run("section over");
  c = solo::make<Open>(loop);
  running({.key = "firm", .cancellable = false});
  c->close();
  expect_pending("[firm] in its body, closing, created cancellable: false");
  expect_run("-firm");
}

struct Unprintable : CancelReason {
  std::string name() const override { throw 1; }
  friend bool operator==(const Unprintable&, const Unprintable&) { return true; }
};
struct BadKey {
  bool operator==(const BadKey&) const = default;
  friend std::ostream& operator<<(std::ostream&, const BadKey&) { throw 1.0; }
};

TEST_F(Snapshots, DIA_10_printing_never_throws) {
  const auto root =
      add({.key = BadKey(), .describe = []() -> std::string { throw 'x'; }}, sleeps());
  expect_after(0ms, "");
  root.cancel(Unprintable());
  expect_pending(
      "[<key threw double>: <describe threw char>] in its body, "
      "cancelled by <cancellation threw int>");
}

/// Logs the lines of the debug trace that contain one of some words.
class Tracing : public ControllerTest {
 public:
  void trace(std::vector<const char*> words) {
    loop.set_debug([this, words](std::string_view line) {
      for (const char* word : words) {
        if (line.find(word) != line.npos) return log(line);
      }
    });
  }
  void TearDown() override {
    loop.set_debug(nullptr);
    c->close();
    ControllerTest::TearDown();
  }
};

TEST_F(Tracing, DIA_10_an_error_of_the_sink_is_uncaught_and_changes_nothing) {
  loop.set_debug([](std::string_view) { throw Boom(); });
  expect(add({}).is_queued());
  expect_log("uncaught boom");
}

TEST_F(Tracing, DIA_11_an_enqueue_says_which_root_the_job_must_wait_for) {
  trace({"enqueue"});
  add({.key = "a"}, sleeps());
  add({.key = "r", .first = true}, sleeps());
  expect_after(0ms, "enqueue Job(a), enqueue Job(r) first");
  add({.key = "b", .first = true});
  expect_log("enqueue Job(b) first while Job(r) is running: it starts after Job(r) ends");
}

TEST_F(Tracing, DIA_12_DIA_13_a_duplicate_says_where_its_match_stands) {
  const auto again = [&](const char* key) { add({.key = key, .policy = Policy::droppable}); };
  add({.key = "r"}, sleeps());
  add({.key = "q"});
  trace({"enqueue"});
  again("q");
  expect_after(0ms, "enqueue Job(q): duplicate of Job(q)");
  again("r");
  expect_log(
      "enqueue Job(r): duplicate of Job(r), which is running: if awaited from inside Job(r), it "
      "waits for itself");
  again("q");
  expect_log(
      "enqueue Job(q): duplicate of Job(q), which is queued while Job(r) is running: it starts "
      "after Job(r) ends");
}

TEST_F(Tracing, DIA_14_a_restart_says_what_the_root_made_of_it) {
  trace({"restart"});
  add({.key = "k"}, sleeps());
  expect_after(0ms, "");
  add({.key = "k", .policy = Policy::restart}, holds());
  expect_after(0ms, "restart: cancel Job(k)");
  add({.key = "k", .policy = Policy::restart, .cancellable = false}, sleeps());
  expect_after(10ms, "restart: Job(k) holds the request back, section over");
  add({.key = "k", .policy = Policy::restart});
  expect_log("restart: Job(k) refuses, and runs to its end");
}

TEST_F(Tracing, DIA_15_removals_refusals_and_a_queue_that_waits) {
  trace({"remove", "drop", "rule of", "queue has"});
  add({.key = "a"});
  add({.key = "firm", .cancellable = false, .can_start = below(0)});
  c->queue().clear();
  expect_log("remove Job(a): Cancelled(manual), remove Job(firm): not cancellable");
  add({.key = "b", .can_start = throws_from(0)}).ignore_failure();
  c->collect<int>({.timing = debounce(50ms)}, [](Ctx, const std::vector<int>&) {}).add(1);
  expect_run(
      "drop Job(firm): Cancelled(rules: can_start), rule of Job(b) threw: rule, "
      "queue has no ready jobs");
}

TEST_F(Tracing, DIA_16_writes_and_a_warning_for_one_that_leaves_the_working_type) {
  trace({"emit", "state"});
  set(1);
  add<Ready>({.key = "a"}, [](ReadyCtx ctx) {
    ctx.emit(Ready{2});
    ctx.emit(Off{});
  });
  expect_run(
      "external_set_state: 1, state: 1, Job(a) emit: 2, state: 2, "
      "Job(a) emit: Off (which is not Ready: its next checkpoint cancels it), state: Off");
}

TEST_F(Tracing, DIA_17_the_steps_of_closing) {
  loop.set_debug([&](std::string_view line) {
    if (line.starts_with("close") || line.starts_with("enqueue")) log(line);
  });
  c->close(CloseMode::drain);
  c->close();
  add({.key = "a"});
  expect_run("close: draining, close: the drain gives way, enqueue Job(a): closed, closed");
  c = solo::make<Open>(loop);
  c->close();
  expect_run("close, closed");
}

TEST_F(Tracing, DIA_18_an_expected_error) {
  trace({"expected"});
  add({.key = "a", .is_expected_error = is_boom}, fails());
  expect_run("Job(a) expected boom: nobody is asked to answer");
}

}  // namespace diagnostics_test
