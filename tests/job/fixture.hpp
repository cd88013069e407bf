#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "solo/job.hpp"
#include "solo/testing.hpp"
#include "support/gate.hpp"
#include "support/logged_test.hpp"
#include "support/recorder.hpp"
#include "support/thrown.hpp"
#include "support/tracked.hpp"

namespace job_fixture {

using namespace solo;
using namespace support;
using namespace std::chrono_literals;
using solo::sleep;
using Ctx = JobContext;
using Body = Callback<Task<>(Ctx)>;

/// A loop in virtual time, and stock parts that write to one log. Uncaught errors go there too, and
/// a test fails if it leaves anything in the log unchecked.
class JobTest : public LoggedTest<JobTest> {
 public:
  JobTest() {
    loop.on_uncaught([this](const Failed& failure) { log("uncaught " + failure.message()); });
  }

  /// Options for a job whose hooks are logged.
  JobOptions seen(const char* key) const { return {.key = key, .observer = recorder}; }
  /// Options for a job that refuses cancellation.
  static JobOptions stubborn(const char* key) { return {.key = key, .cancellable = false}; }

  /// A deferred job. Erasing the body's type keeps the tests quick to compile.
  template <class F>
  static auto make(JobOptions options, F body) {
    using Erased = Callback<std::invoke_result_t<F&, Ctx>(Ctx)>;
    auto job = deferred(std::move(options), Erased(std::move(body)));
    return DeferredJob<typename decltype(job)::result_type>(job);
  }
  /// The same, started within the call.
  template <class F>
  auto start(JobOptions options, F body) {
    auto job = make(std::move(options), std::move(body));
    job.start(loop);
    return job;
  }
  /// Logs `KEY OUTCOME` when the job ends, which does not observe it.
  template <class Handle>
  Handle watch(Handle job) {
    log_end_of(job);
    return job;
  }

  static Body sleeps(Duration span) {
    return [span](Ctx) -> Task<> { co_await sleep(span); };
  }
  static Body fails(Duration after, const char* message = "boom") {
    return [=](Ctx) { return fail(after, message); };
  }
  /// A body that runs the child, and lets out what that throws.
  static Body runs(const ChildJob<>& child) {
    return [child](Ctx ctx) -> Task<> { co_await ctx.run(child); };
  }
  /// A body that logs what awaiting the job throws, or `got it`.
  Body awaits(const Job<>& job) {
    return [this, job](Ctx) { return attempt(value_of(job)); };
  }
  /// A body that leaves its context in `kept`, and sleeps.
  Body lends(Duration span) {
    return [this, span](Ctx ctx) -> Task<> {
      kept.emplace(ctx);
      co_await sleep(span);
    };
  }

  Task<Tracked> acquire(Duration after, const char* name) {
    co_await sleep(after);
    co_return Tracked(log, name);
  }
  Task<> attempt(Task<> task) {
    try {
      co_await task;
      log("got it");
    } catch (...) {
      log("caught " + caught());
    }
  }
  void log_thrown(const Callback<void()>& call) { log(thrown_by(call)); }

  /// A cleanup that logs `event` after `span`.
  Callback<Task<>()> slowly(Duration span, const char* event) {
    return [=, this] { return step(span, event); };
  }
  static Callback<void()> throws(const char* message) {
    return [message] { throw Boom(message); };
  }
  /// A release that logs `release NAME`, after `span` unless that is zero.
  struct Releaser {
    Task<> operator()(const Tracked& value) const {
      if (span != 0ms) co_await sleep(span);
      (*log)("release " + value.name());
    }
    Log* log;
    Duration span;
  };
  Releaser release(Duration span = 0ms) { return {&log, span}; }

  Gate gate;
  std::shared_ptr<Recorder> recorder = std::make_shared<Recorder>(log);
  std::optional<Ctx> kept;
  solo::testing::TestLoop loop;

 private:
  void log_end_of(const AnyJob& job) {
    job.when_finished([this, job] { log(to_string(job.key()) + " " + job.outcome_text()); });
  }
};

}  // namespace job_fixture
