// Controllers in front of a server.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "scenarios/scenario.hpp"

namespace notes {

using namespace scenario;

struct Server {
  Task<> upload(std::string note) {
    co_await remote.call("upload " + note);
    notes.push_back(note);
  }
  Task<std::vector<std::string>> list() {
    const std::vector<std::string> at_request = notes;
    co_await remote.call("list");
    co_return at_request;
  }

  Remote& remote;
  std::vector<std::string> notes{"n0"};
};

struct State {
  std::vector<std::string> notes;
  bool uploading = false;
};

class Notes : public solo::Controller<State> {
 public:
  Notes(const solo::Init& init, Server& server) : Controller(init, {}), server_(server) {}

  Job<> upload(const std::string& note) {
    return enqueue([this, note](Context<> ctx) -> Task<> {
      ctx.update([](State& state) { state.uploading = true; });
      co_await server_.upload(note);
      ctx.update([&](State& state) {
        state.notes.push_back(note);
        state.uploading = false;
      });
    });
  }
  Job<> refresh() {
    return enqueue([this](Context<> ctx) -> Task<> {
      const std::vector<std::string> notes = co_await server_.list();
      ctx.update([&](State& state) { state.notes = notes; });
    });
  }

 private:
  Server& server_;
};

TEST_F(Scenario, S_1_a_refresh_waits_until_the_upload_before_it_is_published) {
  Server server{remote};
  const auto notes = solo::make<Notes>(loop, server);
  const auto subscription =
      notes->subscribe([&](const State& state) { log(state.uploading ? "busy" : "shown"); });
  notes->upload("n1");
  notes->refresh();
  EXPECT_EQ(run(), "busy, upload n1, shown, list, shown");
  EXPECT_EQ(notes->current_state()->notes, (std::vector<std::string>{"n0", "n1"}));
}

}  // namespace notes

namespace chat {

using namespace scenario;

/// The state is the latest reply.
class Chat : public solo::Controller<std::string> {
 public:
  Chat(const solo::Init& init, Remote& server) : Controller(init, ""), server_(server) {}

  /// Gives the job that marks the reply as read.
  Job<solo::AnyJob> send(const std::string& text) {
    return enqueue([this, text](Context<> ctx) -> Task<solo::AnyJob> {
      co_await server_.call("send " + text);
      ctx.emit("re: " + text);
      co_return mark_read(text);
    });
  }

 private:
  Job<> mark_read(const std::string& text) {
    return enqueue([this, text](Context<>) { return server_.call("read " + text); });
  }

  Remote& server_;
};

TEST_F(Scenario, S_3_close_does_not_wait_for_a_reply_and_sends_nothing_more) {
  const auto chat = solo::make<Chat>(loop, remote);
  const auto waiting = chat->send("a");
  const auto queued = chat->send("b");
  loop.advance(5ms);
  loop.run(chat->close());
  const auto late = chat->send("c");

  EXPECT_EQ(run(), "send a");
  EXPECT_EQ(loop.elapsed(), 5ms);
  EXPECT_EQ(*chat->current_state(), "");
  for (const auto& job : {waiting, queued, late})
    EXPECT_EQ(job.outcome_text(), "Cancelled(closed)");
}

TEST_F(Scenario, S_3_a_drain_sends_both_and_refuses_their_follow_ups) {
  const auto chat = solo::make<Chat>(loop, remote);
  const std::vector sends{chat->send("a"), chat->send("b")};
  loop.advance(5ms);
  chat->close(solo::CloseMode::drain);

  EXPECT_EQ(run(), "send a, send b");
  EXPECT_EQ(*chat->current_state(), "re: b");
  for (const auto& send : sends) EXPECT_EQ(loop.run(send).outcome_text(), "Cancelled(closed)");
}

}  // namespace chat

namespace spinner {

using namespace scenario;

enum class State { initial, loading };

class Feed : public solo::Controller<State> {
 public:
  Feed(const solo::Init& init, Remote& server, support::Log& log)
      : Controller(init, State::initial), server_(server), log_(log) {}

  Job<> refresh() {
    const auto stop_spinning = [](State, const auto&) { return State::initial; };
    return enqueue({.key = "refresh", .if_failed = stop_spinning, .if_cancelled = stop_spinning},
                   [this](Context<> ctx) -> Task<> {
                     ctx.on_dispose(log_.note("cleanup"));
                     ctx.emit(State::loading);
                     co_await server_.call("fetch");
                     ctx.emit(State::initial);
                   });
  }
  void cancel_refresh() {
    if (const solo::AnyJob job = last_job_where(solo::has_key("refresh"))) job.cancel();
  }

 private:
  void on_change(const solo::Transition<State>& change) override {
    log_(change.current == State::loading ? "Loading" : "Initial");
  }

  Remote& server_;
  support::Log& log_;
};

TEST_F(Scenario, S_4_the_spinner_stops_after_success_and_after_failure) {
  const auto feed = solo::make<Feed>(loop, remote, log);
  feed->refresh();
  EXPECT_EQ(run(), "Loading, fetch, Initial, cleanup");

  remote.fails_next = true;
  EXPECT_EQ(to_string(loop.run(feed->refresh().done())), "Failed(fetch failed)");
  EXPECT_EQ(run(), "Loading, fetch, cleanup, Initial");
}

TEST_F(Scenario, S_4_a_cancelled_spinner_stops_at_once_between_cleanup_and_the_next_job) {
  const auto feed = solo::make<Feed>(loop, remote, log);
  const auto cancelled = feed->refresh();
  loop.advance(5ms);
  feed->cancel_refresh();
  feed->refresh();
  loop.advance(0ms);
  EXPECT_EQ(log.take(), "Loading, fetch, cleanup, Initial, Loading, fetch");
  EXPECT_EQ(cancelled.outcome_text(), "Cancelled(manual)");
}

}  // namespace spinner

namespace checkout {

using namespace scenario;

class Checkout : public solo::Controller<std::monostate> {
 public:
  Checkout(const solo::Init& init, Remote& bank) : Controller(init, {}), bank_(bank) {}

  Job<std::string> pay(const std::string& order) {
    return enqueue({.key = {"pay", order}, .policy = Policy::droppable, .cancellable = false},
                   [this, order](Context<>) -> Task<std::string> {
                     co_await bank_.call("charge " + order);
                     co_return "receipt " + order;
                   });
  }
  bool withdraw(const solo::AnyJob& payment) { return queue().remove(payment, {.force = true}); }

 private:
  Remote& bank_;
};

TEST_F(Scenario, S_8_callers_of_one_order_share_its_charge_and_its_receipt) {
  const auto checkout = solo::make<Checkout>(loop, remote);
  const std::vector payments{checkout->pay("A"), checkout->pay("A"), checkout->pay("B")};
  for (const auto& payment : payments) log(loop.run(payment));
  EXPECT_EQ(run(), "charge A, charge B, receipt A, receipt A, receipt B");
}

TEST_F(Scenario, S_8_a_charge_outlasts_cancel_and_close_and_only_a_queued_one_is_withdrawn) {
  const auto checkout = solo::make<Checkout>(loop, remote);
  const auto running = checkout->pay("A");
  const auto queued = checkout->pay("B");
  loop.advance(5ms);
  running.cancel();
  queued.cancel();
  EXPECT_FALSE(checkout->withdraw(running));
  EXPECT_TRUE(checkout->withdraw(queued));
  loop.run(checkout->close());

  EXPECT_EQ(running.outcome_text(), "Done(receipt A)");
  EXPECT_EQ(queued.outcome_text(), "Cancelled(manual)");
  EXPECT_EQ(run(), "charge A");
}

}  // namespace checkout

namespace sign_in {

using namespace scenario;

struct SignedIn {
  std::string report;
};
struct SignedOut {};
using State = std::variant<SignedIn, SignedOut>;

struct Auth {
  solo::Callback<void()> on_revoked;
};

class Reports : public solo::Controller<State> {
 public:
  Reports(const solo::Init& init, Auth& auth, Remote& builder)
      : Controller(init, SignedIn{}), auth_(auth), builder_(builder) {
    auth_.on_revoked = [this] { external_set_state(SignedOut{}); };
  }

  Job<> build() {
    return enqueue({.if_cancelled = [](const State&, const auto&) { return SignedIn{"none"}; }},
                   [this](Context<SignedIn> ctx) -> Task<> {
                     co_await ctx.join(builder_.call("build"));
                     ctx.emit(SignedIn{"report"});
                   });
  }

 private:
  void on_close() override { auth_.on_revoked = nullptr; }

  Auth& auth_;
  Remote& builder_;
};

TEST_F(Scenario, S_9_a_sign_out_shows_at_once_even_in_a_drain_and_the_report_never_does) {
  Auth auth;
  const auto reports = solo::make<Reports>(loop, auth, remote);
  const auto subscription = reports->subscribe([&](const State& state) {
    log(std::holds_alternative<SignedOut>(state) ? "SignedOut" : "SignedIn");
  });
  const auto build = reports->build();
  const auto next = reports->build();
  reports->close(solo::CloseMode::drain);
  loop.advance(5ms);
  auth.on_revoked();
  EXPECT_EQ(log.take(), "build, SignedOut");

  loop.advance(4ms);
  EXPECT_TRUE(build.is_running() && next.is_queued() && auth.on_revoked);
  EXPECT_EQ(run(), "");
  EXPECT_EQ(build.outcome_text(), "Cancelled(rules: is not SignedIn)");
  EXPECT_FALSE(auth.on_revoked);
}

}  // namespace sign_in
