#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/gate.hpp"
#include "support/logged_test.hpp"
#include "support/recorder.hpp"
#include "support/thrown.hpp"
#include "support/tracked.hpp"

namespace controller_fixture {

using namespace solo;
using namespace support;
using namespace std::chrono_literals;
using solo::sleep;

/// It prints as its number.
struct Ready {
  int n = 0;
  friend std::ostream& operator<<(std::ostream& out, const Ready& ready) { return out << ready.n; }
};
struct Off {};
struct Broken {};
using State = std::variant<Ready, Off, Broken>;
using Ctx = StateContext<State>;
using ReadyCtx = StateContext<State, Ready>;
using Body = Callback<Task<>(Ctx)>;
using Change = Transition<State>;

inline std::string text(const State& state) {
  if (const Ready* ready = std::get_if<Ready>(&state)) return std::to_string(ready->n);
  return std::holds_alternative<Off>(state) ? "Off" : "Broken";
}
inline std::string name(const AnyJob& job) { return job ? to_string(job.key()) : "nobody"; }

/// `EXPECT_TRUE` in less code.
inline void expect(bool condition, Where where = Where::current()) {
  expect_text(condition ? "true" : "false", "true", where);
}

/// A controller that lets tests call what only its subclasses may. It overrides no hook.
class Open : public Controller<State> {
 public:
  explicit Open(const Init& init) : Controller(init, Ready{}) {}

  using Controller::collect;
  using Controller::current;
  using Controller::enqueue;
  using Controller::enqueue_job;
  using Controller::external_set_state;
  using Controller::external_update;
  using Controller::has_listeners;
  using Controller::job;
  using Controller::last_job_where;
  using Controller::queue;
};

/// What a `Hooked` calls from its hooks. Where one is empty it does what the base does.
struct Hooks {
  Callback<void(const AnyJob&)> start;
  Callback<void(const AnyJob&)> finish;
  Callback<void(const AnyJob&, const Failed&, Answer)> error;
  Callback<void(const AnyJob&, const LogMessage&)> log;
  Callback<void(const AnyJob&, const Failed&)> unanswered;
  Callback<void(const Failed&)> listener_error;
  Callback<void(const Change&)> change;
  Callback<void(const Change&)> published;
  Callback<void()> close;
};

class Hooked final : public Open {
 public:
  Hooked(const Init& init, const Hooks& hooks) : Open(init), hooks_(hooks) {}

 private:
  void on_start(const AnyJob& job) override {
    if (hooks_.start) hooks_.start(job);
  }
  void on_finish(const AnyJob& job) override {
    if (hooks_.finish) hooks_.finish(job);
  }
  void on_error(const AnyJob& job, const Failed& failure, Answer answer) override {
    if (hooks_.error) hooks_.error(job, failure, answer);
  }
  void on_log(const AnyJob& job, const LogMessage& message) override {
    if (hooks_.log) hooks_.log(job, message);
  }
  void on_unanswered(const AnyJob& job, const Failed& failure) override {
    hooks_.unanswered ? hooks_.unanswered(job, failure) : Open::on_unanswered(job, failure);
  }
  void on_listener_error(const Failed& failure) override {
    hooks_.listener_error ? hooks_.listener_error(failure) : Open::on_listener_error(failure);
  }
  void on_change(const Change& change) override {
    if (hooks_.change) hooks_.change(change);
  }
  void publish(const Change& change) override {
    Open::publish(change);
    if (hooks_.published) hooks_.published(change);
  }
  void on_close() override {
    if (hooks_.close) hooks_.close();
  }

  const Hooks& hooks_;
};

/// A controller `c` in virtual time, and stock parts that write to one log. Uncaught and unanswered
/// errors go there too, and a test fails if it leaves anything in the log unchecked.
class ControllerTest : public LoggedTest<ControllerTest> {
 public:
  ControllerTest() {
    loop.on_uncaught([this](const Failed& failure) { log("uncaught " + failure.message()); });
    loop.on_unanswered(
        [this](const AnyJob& job, const Failed& failure) { recorder.on_unanswered(job, failure); });
  }
  void TearDown() override { expect_run(""); }

  void expect_state(std::string_view expected, Where where = Where::current()) const {
    expect_text(text(*c->current_state()), expected, where);
  }
  /// The keys of the queued jobs, with spaces between.
  void expect_queue(std::string_view expected, Where where = Where::current()) const {
    std::string keys;
    for (const AnyJob& job : c->queue().jobs()) keys += (keys.empty() ? "" : " ") + name(job);
    expect_text(keys, expected, where);
  }

  /// Replaces `c` by a controller that calls `hooks`.
  void use_hooks() { c = solo::make<Hooked>(loop, hooks); }
  /// The same, with hooks that log errors, or also starts and ends, as `Recorder` does.
  void log_errors() {
    use_hooks();
    hooks.error = [this](const AnyJob& job, const Failed& failure, Answer answer) {
      recorder.on_error(job, failure, answer);
    };
  }
  void log_jobs() {
    log_errors();
    hooks.start = [this](const AnyJob& job) { recorder.on_start(job); };
    hooks.finish = [this](const AnyJob& job) { recorder.on_finish(job); };
  }

  // `enqueue` and `job` for the working type `W`. Erasing the type of the body keeps the tests
  // quick to compile.
  template <class W, class F>
  using Erased = Callback<std::invoke_result_t<F&, StateContext<State, W>>(StateContext<State, W>)>;
  template <class W = State, class F>
  auto add(std::type_identity_t<EnqueueOptions<State, W>> options, F body) {
    return bound(c->enqueue(std::move(options), Erased<W, F>(std::move(body))));
  }
  template <class W = State, class F>
  auto job(std::type_identity_t<SoloJobOptions<State, W>> options, F body) {
    return bound(c->job(std::move(options), Erased<W, F>(std::move(body))));
  }
  /// Adds a job that works for 10 ms.
  SoloJob<> add(EnqueueOptions<State> options) { return add(std::move(options), works()); }
  /// The same, and lets it start, which is left out of the log.
  SoloJob<> running(EnqueueOptions<State> options, Where where = Where::current()) {
    const SoloJob<> root = add(std::move(options));
    expect_after(0ms, "+" + name(root), where);
    return root;
  }
  void set(State next) const { c->external_set_state(std::move(next)); }
  void set(int n) const { set(Ready{n}); }

  /// Logs `KEY OUTCOME` when the job ends, which does not observe it.
  template <class Handle>
  Handle watch(Handle handle) {
    log_end_of(handle);
    return handle;
  }
  void watch(const Completion& completion, const char* event) {
    completion.when_finished(log.note(event));
  }
  /// Subscribes a listener that logs its name and the state, and then calls `then`.
  Subscription listen(const char* listener, Callback<void(const State&)> then = {}) {
    return c->subscribe([this, listener, then](const State& state) {
      log(listener + (" " + text(state)));
      if (then) then(state);
    });
  }
  /// The same for one that acts at the first change only.
  Subscription listen_once(const char* listener, Callback<void()> then) {
    return listen(listener, [then](const State&) mutable {
      if (then) std::exchange(then, nullptr)();
    });
  }

  /// A body that logs `+KEY`, sleeps, and logs `-KEY`.
  Body works(Duration span = 10ms) {
    return [this, span](Ctx ctx) -> Task<> {
      log("+" + name(ctx.job()));
      co_await sleep(span);
      log("-" + name(ctx.job()));
    };
  }
  static Body sleeps(Duration span = 10ms) {
    return [span](Ctx) -> Task<> { co_await sleep(span); };
  }
  static Body fails(Duration after = 10ms, const char* message = "boom") {
    return [=](Ctx) { return fail(after, message); };
  }
  /// A body that fails in a `join`, so even if it is cancelled meanwhile.
  static Body fails_regardless(Duration after = 10ms) {
    return [=](Ctx ctx) -> Task<> { co_await ctx.join(fail(after)); };
  }
  /// A body that runs the child, and lets out what that throws.
  static Body runs(const ChildJob<>& child) {
    return [child](Ctx ctx) -> Task<> { co_await ctx.run(child); };
  }
  /// A body that starts the child and returns.
  static Body starts(const ChildJob<>& child) {
    return [child](Ctx ctx) -> Task<> { co_return ctx.start(child); };
  }
  /// A body that leaves its context in `kept`, and sleeps.
  Body lends(Duration span = 10ms) {
    return [this, span](Ctx ctx) -> Task<> {
      kept.emplace(ctx);
      co_await sleep(span);
    };
  }
  /// A body that returns at once, and whose cleanup logs `cleaned` after `span`.
  Body cleans(Duration span = 10ms) {
    return [this, span](Ctx ctx) -> Task<> {
      kept.emplace(ctx);
      ctx.on_dispose(slowly(span, "cleaned"));
      co_return;
    };
  }
  /// A body that sleeps in an uncancellable section, and logs `section over`.
  Body holds(Duration span = 10ms) {
    return
        [this, span](Ctx ctx) -> Task<> { co_await ctx.uncancellable(step(span, "section over")); };
  }

  static Task<> end_of(Completion completion) { co_await completion; }
  /// Logs what the task throws, or `got it`.
  Task<> attempt(Task<> task) {
    try {
      co_await task;
      log("got it");
    } catch (...) {
      log("caught " + caught());
    }
  }
  /// Makes that attempt from outside the controller.
  void outside(Task<> task) {
    spawn(loop,
          [this, task = std::move(task)](JobContext) mutable { return attempt(std::move(task)); });
  }
  void log_thrown(const Callback<void()>& call) { log(thrown_by(call)); }
  static std::string message_of(const Callback<void()>& call) {
    try {
      call();
      return "nothing";
    } catch (const std::exception& error) {
      return error.what();
    }
  }
  Callback<Task<>()> slowly(Duration span, const char* event) {
    return [=, this] { return step(span, event); };
  }
  static Callback<void()> throws(const char* message) {
    return [message] { throw Boom(message); };
  }

  // Rules and handlers.
  using Test = Callback<bool(const State&)>;
  /// Accepts `Ready` below `limit`.
  static Test below(int limit) {
    return [limit](const State& state) {
      return std::holds_alternative<Ready>(state) && std::get<Ready>(state).n < limit;
    };
  }
  /// The same, and logs its name and the state.
  Test asks(const char* rule, int limit = 100) {
    return [this, rule, limit](const State& state) {
      log(rule + (" " + text(state)));
      return below(limit)(state);
    };
  }
  /// Throws `rule` unless `below(limit)`.
  static Test throws_from(int limit) {
    return [limit](const State& state) { return below(limit)(state) ? true : throw Boom("rule"); };
  }
  /// A state handler that logs `handler`, calls `then` and gives `next`.
  struct Handler {
    template <class Cause>
    std::optional<State> operator()(const State& /*state*/, const Cause& /*cause*/) const {
      (*log)("handler");
      if (then) then();
      return next;
    }
    Log* log;
    std::optional<State> next;
    Callback<void()> then;
  };
  Handler gives(std::optional<State> next, Callback<void()> then = {}) {
    return {&log, next, std::move(then)};
  }
  static bool is_boom(const Failed& failure) { return failure.is<Boom>(); }
  static JobPredicate keyed(const char* key) {
    return [key](const AnyJob& candidate) { return candidate.key() == Key(key); };
  }

  Gate gate;
  Recorder recorder{log};
  Hooks hooks;
  std::optional<Ctx> kept;
  solo::testing::TestLoop loop;
  Owned<Open> c = solo::make<Open>(loop);

 private:
  template <class T>
  static SoloJob<T> bound(const SoloJob<T>& handle) {
    return handle;
  }
  void log_end_of(const AnyJob& watched) {
    watched.when_finished([this, watched] { log(name(watched) + " " + watched.outcome_text()); });
  }
};

}  // namespace controller_fixture
