// Hooks, and the route of an error.

#include <stdexcept>

#include "fixture.hpp"

namespace errors_test {

using namespace controller_fixture;
using Errors = ControllerTest;

TEST_F(Errors, ANS_1_the_hooks_hear_roots_children_and_jobs_that_never_start) {
  log_jobs();
  hooks.log = [&](const AnyJob& from, const LogMessage& said) { recorder.on_log(from, said); };
  hooks.change = log.note("change");
  hooks.close = log.note("close");
  const auto child = job({.key = "child"}, [&](Ctx ctx) {
    log("body");
    ctx.log("hello");
    ctx.emit(Off{});
  });
  add({.key = "root"}, starts(child));
  add({.key = "removed"}).cancel();
  c->close(CloseMode::drain);
  expect_run(
      "finish removed Cancelled(manual), start root, start child, body, log child hello, change, "
      "finish child Done(), finish root Done(), close");
}

/// It overrides one job hook, which is public here, in a base of the class that is made.
struct HearsEnds : Open {
  using Open::Open;
  void on_finish(const AnyJob& /*job*/) override { ++ends; }
  int ends = 0;
};
struct Derived : HearsEnds {
  using HearsEnds::HearsEnds;
};

TEST_F(Errors, ANS_1_a_hook_is_called_wherever_it_was_overridden) {
  const auto derived = solo::make<Derived>(loop);
  derived->enqueue(starts(derived->job(sleeps())));
  expect_run("");
  expect(derived->ends == 2);
}

TEST_F(Errors, ANS_2_F_15_a_hook_s_error_is_uncaught_and_its_cancellation_is_dropped) {
  for (const bool is_error : {true, false}) {
    use_hooks();
    const auto throwing = [=](const char* hook) {
      return [=](const auto&...) { is_error ? throw Boom(hook) : throw Cancelled(); };
    };
    hooks = {.start = throwing("start"),
             .finish = throwing("finish"),
             .error = throwing("error"),
             .log = throwing("log"),
             .unanswered = {},
             .listener_error = {},
             .change = throwing("change"),
             .published = {},
             .close = throwing("close")};
    const auto a = listen("A");
    watch(add({.key = "a"}, [](Ctx ctx) {
      ctx.log(1);
      ctx.emit(Off{});
      throw Boom();
    }));
    watch(c->close(CloseMode::drain), "closed");
    expect_run(is_error ? "uncaught start, uncaught log, uncaught change, A Off, uncaught error, "
                          "uncaught finish, a Failed(boom), uncaught close, closed, answer a boom"
                        : "A Off, a Failed(boom), closed, answer a boom");
  }
}

TEST_F(Errors, ANS_3_on_error_hears_a_failure_once_for_each_job_and_no_own_cancellation) {
  log_errors();
  add({.key = "parent"}, runs(job({.key = "child"}, fails())));
  expect_run("error child boom later, error parent boom later, answer parent boom");
  add({}, [](Ctx ctx) {
    ctx.job().cancel();
    ctx.check();
  });
  add({}, [](Ctx) { throw Cancelled("gave up"); });
  expect_run("");
}

TEST_F(Errors, ANS_4_on_error_is_told_what_will_become_of_the_error) {
  log_errors();
  outside(value_of(add({.key = "read"}, fails())));
  expect_run("error read boom later, caught boom");
  add({.key = "ignored"}, fails()).ignore_failure();
  add({.key = "expected", .is_expected_error = is_boom}, fails());
  expect_run("error ignored boom never, error expected boom never");
  add({.key = "a"}, [](Ctx ctx) {
    ctx.on_dispose([] { throw Cancelled("foreign"); });
    ctx.on_dispose(throws("stray"));
  });
  expect_run(
      "error a stray answered, answer a stray, error a Cancelled(body: foreign) cancellation");
}

TEST_F(Errors, ANS_5_only_done_value_and_ignore_failure_observe_and_only_in_time) {
  const auto failing = [&](const char* key) { return add({.key = key}, fails()); };
  static_cast<void>(failing("done").done());
  static_cast<void>(failing("value").value());
  failing("ignored").ignore_failure();
  const auto at_the_end = failing("at the end");
  at_the_end.when_finished([&] { at_the_end.ignore_failure(); });
  expect_run("");
  const auto peeked = add({.key = "peeked", .if_failed = gives({})}, fails());
  peeked.when_finished([&] { log(peeked.outcome()->failed().message()); });
  expect_run("handler, boom, answer peeked boom");
  outside(value_of(peeked));
  expect_run("caught boom");
}

TEST_F(Errors, ANS_6_errors_that_no_outcome_carries_are_told_and_answered_for) {
  log_errors();
  const auto heard = [](const std::string& error) {
    return "error a " + error + " answered, answer a " + error;
  };
  const auto root =
      add({.key = "a", .if_cancelled = gives({}, throws("fallback"))}, [](Ctx ctx) -> Task<> {
        ctx.on_cancel(throws("callback"));
        ctx.on_dispose(throws("cleanup"));
        ctx.unattended([] { return fail(20ms, "unattended"); });
        co_await ctx.abandonable(fail(10ms, "abandoned"));
      });
  root.ignore_failure();
  root.when_finished(throws("listener"));
  expect_after(0ms, "");
  root.cancel();
  expect_log(heard("callback"));
  expect_after(0ms,
               heard("cleanup") + ", handler, " + heard("fallback") + ", " + heard("listener"));
  expect_run(heard("abandoned") + ", " + heard("unattended"));
}

TEST_F(Errors, ANS_6_ANS_7_a_group_s_surplus_failures_are_answered_for_one_at_a_time) {
  std::vector<SoloJob<>> branches;
  for (const char* key : {"a", "b", "c"}) {
    branches.push_back(job({.key = key, .cancellable = false}, fails(10ms, key)));
  }
  watch(add({.key = "root"}, [&](Ctx ctx) -> Task<> {
    co_await ctx.run_all(branches);
  })).ignore_failure();
  expect_run("answer b b, answer c c, root Failed(a)");
}

TEST_F(Errors, ANS_7_a_failure_that_a_cancellation_covers_is_answered_for_unless_ignored) {
  for (const bool ignores : {false, true}) {
    const auto root = add({.key = "a"}, fails_regardless());
    outside(value_of(root));
    expect_after(0ms, "");
    root.cancel();
    if (ignores) root.ignore_failure();
    expect_run(ignores ? "caught Cancelled(manual)" : "answer a boom, caught Cancelled(manual)");
  }
}

TEST_F(Errors, ANS_8_D_11_the_route_is_the_hook_then_the_loop_s_handler_or_the_uncaught_one) {
  add({.key = "a"}, fails());
  expect_run("answer a boom");
  loop.on_unanswered(nullptr);
  add({}, fails());
  expect_run("uncaught boom");
  use_hooks();
  hooks.unanswered = log.note("override");
  add({}, fails());
  expect_run("override");
}

TEST_F(Errors, ANS_9_an_answer_that_throws_loses_neither_error) {
  using Answers = Callback<void(const AnyJob&, const Failed&)>;
  const auto expect_route = [&](const Answers& answers, const char* route) {
    for (const bool in_hook : {true, false}) {
      use_hooks();
      hooks.unanswered = in_hook ? answers : nullptr;
      loop.on_unanswered(in_hook ? nullptr : answers);
      add({}, fails());
      expect_run(route);
    }
  };
  expect_route([](const AnyJob&, const Failed&) { throw Boom("new"); },
               "uncaught boom, uncaught new");
  expect_route([](const AnyJob&, const Failed&) { throw Cancelled(); }, "uncaught boom");
  expect_route([](const AnyJob&, const Failed& failure) { failure.rethrow(); }, "uncaught boom");
}

TEST_F(Errors, ANS_10_a_cancellation_error_stops_at_on_error_in_a_cancelled_job_only) {
  log_errors();
  loop.set_is_cancellation_error(is_boom);
  add({.key = "a", .timeout = 5ms}, fails_regardless());
  add({.key = "b"}, fails_regardless());
  expect_run("error a boom cancellation, error b boom later, answer b boom");
}

TEST_F(Errors, ANS_11_an_expected_error_stops_at_on_error_and_is_a_failure_all_the_same) {
  log_errors();
  const auto root =
      add({.key = "a", .if_failed = gives(Off{}), .is_expected_error = is_boom}, fails());
  expect_run("error a boom never, handler");
  outside(value_of(root));
  expect_run("caught boom");
  add({.key = "b", .is_expected_error = is_boom}, [](Ctx) { throw std::logic_error("bug"); });
  expect_run("error b bug later, answer b bug");
}

TEST_F(Errors, ANS_12_the_predicate_is_asked_once_for_each_error_that_it_could_excuse) {
  const auto asked = [&](const Failed& failure) {
    log("asked " + failure.message());
    return failure.message() == "cleanup" ? throw Boom("predicate") : false;
  };
  add({.key = "a", .is_expected_error = asked}, [](Ctx ctx) {
    ctx.on_dispose(throws("cleanup"));
    ctx.on_dispose([] { throw Cancelled(); });
    throw Boom();
  }).when_finished(throws("listener"));
  expect_run(
      "asked boom, asked cleanup, uncaught predicate, answer a cleanup, answer a listener, "
      "answer a boom");
}

}  // namespace errors_test
