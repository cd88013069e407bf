// Eight controllers, each with a bug that an ordinary test misses, and its repair.

#include <chrono>
#include <optional>
#include <solo/testing/gtest.hpp>
#include <string>
#include <variant>

namespace bugs_test {

using namespace std::chrono_literals;
using namespace solo::testing;
using solo::Init;
using solo::Task;
using ::testing::HasSubstr;

enum class Version { buggy, repaired };

/// The bug hides from a plain run and takes one intervention to find, and its token repeats it.
/// The repair passes with every kind of intervention. Gives the story.
std::string expose(void (*scenario)(TestLoop&, Version), const ExploreOptions& options = {}) {
  const auto buggy = [scenario](TestLoop& loop) { scenario(loop, Version::buggy); };
  const auto repaired = [scenario](TestLoop& loop) { scenario(loop, Version::repaired); };
  EXPECT_TRUE(ExploresCleanly(buggy, {.replay = "run"}));
  EXPECT_TRUE(ExploresCleanly(
      repaired,
      {.close = true, .failures = true, .latencies = true, .races = true, .random_runs = 100}));

  const Report report = explore(buggy, options);
  if (report.ok()) return "not found: " + to_string(report);
  EXPECT_EQ(report.finding->interventions.size(), 1U) << report;
  const Report again = explore(buggy, {.replay = report.finding->token});
  EXPECT_EQ(again.ok() ? "passed" : again.finding->story, report.finding->story);
  return report.finding->story;
}

// 1. The spinner is turned off by the last line of the body, which a cancelled job never reaches.

class Feed : public solo::Controller<bool> {
 public:
  explicit Feed(Init init) : Controller(init, false) {}

  solo::Job<> load(Version version) {
    const auto body = [](Context<> ctx) -> Task<> {
      ctx.emit(true);
      co_await operation("fetch", 30ms);
      ctx.emit(false);
    };
    const auto stop = [](const bool&, const auto&) { return std::optional(false); };
    if (version == Version::buggy) return enqueue({.if_failed = stop}, body);
    return enqueue({.if_failed = stop, .if_cancelled = stop}, body);
  }
};

TEST(Bugs, a_spinner_left_on) {
  const std::string story = expose([](TestLoop& loop, Version version) {
    auto feed = solo::make<Feed>(loop);
    feed->load(version).ignore_failure();
    loop.run();
    require(!*feed->current_state(), "the spinner is off");
  });
  EXPECT_THAT(story, HasSubstr("is cancelled while it waits for fetch at " __FILE__));
  EXPECT_THAT(story, HasSubstr("\"the spinner is off\" does not hold"));
}

// 2. A port is opened by a wait whose result a cancellation throws away.

struct Ports {
  Task<int> open() {
    co_await operation("handshake", 5ms);
    ++in_use;
    co_await solo::sleep(1ms);
    co_return in_use;
  }
  int in_use = 0;
};

class Flasher : public solo::Controller<int> {
 public:
  Flasher(Init init, Ports& ports) : Controller(init, 0), ports_(ports) {}

  solo::Job<> flash(Version version) {
    return enqueue([this, version](Context<> ctx) -> Task<> {
      const auto close = [this](int /*port*/) { --ports_.in_use; };
      if (version == Version::buggy) {
        const int port = co_await ctx.join(ports_.open());
        ctx.on_dispose([close, port] { close(port); });
      } else {
        co_await ctx.join(ports_.open(), solo::dispose(close));
      }
      co_await operation("write", 50ms);
    });
  }

 private:
  Ports& ports_;
};

TEST(Bugs, a_resource_leaked_on_cancel) {
  const std::string story = expose([](TestLoop& loop, Version version) {
    Ports ports;
    auto flasher = solo::make<Flasher>(loop, ports);
    flasher->flash(version).ignore_failure();
    loop.run();
    require(ports.in_use == 0, "every port is closed");
  });
  EXPECT_THAT(story, HasSubstr("is cancelled while it waits for handshake"));
}

// 3. One lane writes back a copy of the state that it took before another lane's write.

struct Profile {
  bool has_name = false;
  bool has_photo = false;
};

class Account : public solo::Controller<Profile> {
 public:
  explicit Account(Init init) : Controller(init, {}) {}

  solo::Job<> load_name() {
    return enqueue([](Context<> ctx) -> Task<> {
      co_await operation("name", 10ms);
      ctx.update([](Profile& profile) { profile.has_name = true; });
    });
  }
  solo::Job<> load_photo(Version version) {
    return photos_.enqueue([version](Context<> ctx) -> Task<> {
      co_await operation("find photo", 15ms);
      Profile next = *ctx.state();
      co_await operation("decode photo", 15ms);
      if (version == Version::repaired) next = *ctx.state();
      next.has_photo = true;
      ctx.emit(next);
    });
  }

 private:
  solo::Lane<Profile> photos_ = lane("photos");
};

TEST(Bugs, a_stale_write_across_lanes) {
  const auto scenario = [](TestLoop& loop, Version version) {
    auto account = solo::make<Account>(loop);
    invariant(account, "a name is never lost", [had_name = false](const Profile& now) mutable {
      return std::exchange(had_name, now.has_name) <= now.has_name;
    });
    account->load_name().ignore_failure();
    account->load_photo(version).ignore_failure();
    loop.run();
  };
  const std::string story = expose(scenario, {.latencies = true});
  EXPECT_THAT(story, HasSubstr("takes 20 ms, not 10 ms"));
  EXPECT_THAT(story, HasSubstr("The invariant \"a name is never lost\""));
}

// 4. An optimistic change is taken back if the job is cancelled, but not if the server refuses.

class Likes : public solo::Controller<int> {
 public:
  explicit Likes(Init init) : Controller(init, 0) {}

  solo::Job<> like(Version version) {
    const auto body = [](Context<> ctx) -> Task<> {
      ctx.update([](int& likes) { ++likes; });
      co_await operation("post", 20ms);
    };
    const auto undo = [](const int& likes, const auto&) { return std::optional(likes - 1); };
    if (version == Version::buggy) return enqueue({.if_cancelled = undo}, body);
    return enqueue({.if_failed = undo, .if_cancelled = undo}, body);
  }
};

TEST(Bugs, no_rollback_after_a_failure) {
  const auto scenario = [](TestLoop& loop, Version version) {
    auto likes = solo::make<Likes>(loop);
    const solo::Job<> job = likes->like(version);
    job.ignore_failure();
    loop.run();
    require(*likes->current_state() == (job.outcome()->is_done() ? 1 : 0), "only a post counts");
  };
  EXPECT_THAT(expose(scenario, {.failures = true}), HasSubstr("\"post\" at " __FILE__));
}

// 5. A lease is renewed at the very moment that it runs out, and works only by the order of timers.

class Lease : public solo::Controller<bool> {
 public:
  explicit Lease(Init init) : Controller(init, true) {}

  void hold(Version version) {
    enqueue({.key = "renew", .cancellable = false}, [this, version](Context<>) -> Task<> {
      co_await solo::sleep(version == Version::buggy ? 30s : 20s);
      is_renewed_ = true;
    });
    expiry_.enqueue({.key = "expire"}, [this](Context<> ctx) -> Task<> {
      co_await solo::sleep(30s);
      ctx.emit(is_renewed_ || is_closed());
    });
  }

 private:
  solo::Lane<bool> expiry_ = lane("expiry");
  bool is_renewed_ = false;
};

TEST(Bugs, a_tie_between_timers) {
  const std::string story = expose([](TestLoop& loop, Version version) {
    auto lease = solo::make<Lease>(loop);
    invariant(lease, "the lease is held", [](bool is_held) { return is_held; });
    lease->hold(version);
    loop.run();
  });
  EXPECT_THAT(story, HasSubstr("Of the timers due together, the wait of Job(expire)"));
  EXPECT_THAT(story, HasSubstr("ends before the wait of Job(renew)"));
}

// 6. Closing the editor throws away the edits that its debounce is still holding.

class Editor : public solo::Controller<int> {
 public:
  Editor(Init init, int& saved, Version version)
      : Controller(init, 0), saved_(saved), version_(version) {}

  void type() {
    external_update([](int& length) { ++length; });
    save_.add(0);
  }

 private:
  void on_close() override {
    if (version_ == Version::repaired) saved_ = *current_state();
  }

  int& saved_;
  Version version_;
  solo::Accumulator<int> save_ = accumulate<int>(
      {.key = "save", .timing = solo::debounce(500ms), .cancellable = false}, [](int&, int) {},
      [this](Context<> ctx, int) { saved_ = *ctx.state(); });
};

TEST(Bugs, edits_lost_on_close) {
  const auto scenario = [](TestLoop& loop, Version version) {
    int saved = 0;
    auto editor = solo::make<Editor>(loop, saved, version);
    editor->type();
    editor->type();
    loop.run();
    require(saved == 2, "all that was typed is saved");
  };
  EXPECT_THAT(expose(scenario, {.close = true}),
              HasSubstr("Editor is closed before its next job starts"));
}

// 7. A refresh that is in flight when the user signs out signs them back in.

struct SignedOut {};
struct SignedIn {
  int token = 0;
};

class Session : public solo::Controller<std::variant<SignedOut, SignedIn>> {
 public:
  explicit Session(Init init) : Controller(init, SignedIn{}) {}

  solo::Job<> refresh(Version version) {
    const auto can_start = [](const state_type& state) { return state.index() == 1; };
    if (version == Version::buggy) return enqueue({.can_start = can_start}, &Session::get_token);
    return enqueue([](Context<SignedIn> ctx) { return get_token(ctx); });
  }
  void sign_out() {
    if (!is_finished()) external_set_state(SignedOut{});
  }

 private:
  static Task<> get_token(Context<> ctx) {
    co_await operation("token", 40ms);
    ctx.emit(SignedIn{1});
  }
};

TEST(Bugs, a_sign_out_undone_by_a_late_reply) {
  const auto scenario = [](TestLoop& loop, Version version) {
    auto session = solo::make<Session>(loop);
    session->refresh(version).ignore_failure();
    race(loop, "the user signs out", [&] { session->sign_out(); });
    loop.run();
    require(session->is_closed() || session->current_state()->index() == 0, "nobody is signed in");
  };
  const std::string story = expose(scenario, {.races = true});
  EXPECT_THAT(story, HasSubstr("comes early while Job() waits for token"));
  EXPECT_THAT(story, HasSubstr("writes SignedIn"));
}

// 8. A sender waits for a connection that will never come once the connect is cancelled.

enum class Link { connecting, up, down };

class Chat : public solo::Controller<Link> {
 public:
  explicit Chat(Init init) : Controller(init, Link::connecting) {}

  void connect(Version version) {
    const auto down = [](const Link&, const auto&) { return std::optional(Link::down); };
    const solo::Job<> job = enqueue({.key = "connect", .if_failed = down, .if_cancelled = down},
                                    [](Context<> ctx) -> Task<> {
                                      co_await operation("dial", 100ms);
                                      ctx.emit(Link::up);
                                    });
    job.ignore_failure();
    if (version == Version::buggy) return;
    // State handlers do not run for a job that never started.
    job.when_cancelled([this](const solo::Cancelled& cancelled) {
      if (!cancelled.started()) external_set_state(Link::down);
    });
  }
  void send() {
    outbox_.enqueue({.key = "send"}, [](Context<> ctx) -> Task<> {
      co_await ctx.until([](Link link) { return link != Link::connecting; });
    });
  }

 private:
  solo::Lane<Link> outbox_ = lane("outbox");
};

TEST(Bugs, a_job_that_waits_for_ever) {
  const std::string story = expose([](TestLoop& loop, Version version) {
    auto chat = solo::make<Chat>(loop);
    chat->connect(version);
    chat->send();
    loop.run();
  });
  EXPECT_THAT(story, HasSubstr("Job(connect) is cancelled before it starts"));
  EXPECT_THAT(story,
              HasSubstr("Job(send) in its body, 0 ms old, waiting for a state at " __FILE__));
}

}  // namespace bugs_test
