#include <gtest/gtest.h>

#include <chrono>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace recipes {

using namespace std::chrono_literals;
using solo::testing::TestLoop;

/// Takes 10 ms, and adds the text to the state.
solo::Task<> deliver(solo::StateContext<std::string> ctx, std::string text) {
  co_await solo::sleep(10ms);
  ctx.update([&text](std::string& sent) { sent += text; });
}

class Outbox : public solo::Controller<std::string> {
 public:
  explicit Outbox(const solo::Init& init, const solo::LaneOptions& options = {})
      : Controller(init, "", options) {}

  solo::Job<> send(const std::string& text) {
    return enqueue([text](Context<> ctx) { return deliver(ctx, text); });
  }

  // [delay]
  solo::Job<> send_after(solo::Duration delay, const std::string& text) {
    const auto body = [text](Context<> ctx, const auto& /*events*/) { return deliver(ctx, text); };
    return collect<std::monostate>({.timing = solo::debounce(delay)}, body).add({});
  }
  // [/delay]

  // [pause]
  void pause() {
    enqueue({.key = "pause",
             .policy = solo::Policy::droppable,
             .priority = std::numeric_limits<int>::max()},
            [](Context<>) -> solo::Task<> { co_await solo::Event().wait(); });  // Never set.
  }
  void resume() {
    queue().remove_where(solo::has_key("pause"));
    if (const solo::AnyJob running = find_job("pause")) running.cancel();
  }
  // [/pause]
};

struct Recipes : testing::Test {
  std::string sent() const { return *outbox->current_state(); }

  TestLoop loop;
  solo::Owned<Outbox> outbox = solo::make<Outbox>(loop);
};

TEST_F(Recipes, a_delayed_job_holds_nobody_up) {
  const solo::Job<> late = outbox->send_after(5s, "c");
  outbox->send_after(1s, "b");
  outbox->send("a");
  loop.advance(5s - 1ms);
  EXPECT_EQ(sent(), "ab");
  EXPECT_TRUE(late.is_queued());
  loop.run(late);
  EXPECT_EQ(sent(), "abc");
  EXPECT_EQ(loop.elapsed(), 5010ms);
}

TEST_F(Recipes, a_delayed_job_that_is_due_goes_before_those_that_came_later) {
  outbox->send_after(5ms, "b");
  outbox->send("a");
  outbox->send("c");
  loop.run();
  EXPECT_EQ(sent(), "abc");
}

TEST_F(Recipes, a_delayed_job_that_is_cancelled_or_closed_leaves_no_timer) {
  const solo::Job<> cancelled = outbox->send_after(1h, "a");
  const solo::Job<> closed = outbox->send_after(1h, "b");
  loop.advance(1s);
  cancelled.cancel();
  outbox->close();
  loop.run();
  EXPECT_EQ(cancelled.outcome_text(), "Cancelled(manual)");
  EXPECT_EQ(closed.outcome_text(), "Cancelled(closed)");
  EXPECT_EQ(loop.elapsed(), 1s);
  EXPECT_EQ(outbox->send_after(1s, "c").outcome_text(), "Cancelled(closed)");
}

TEST_F(Recipes, a_drain_waits_for_a_delayed_job) {
  outbox->send_after(1h, "a");
  loop.run(outbox->close(solo::CloseMode::drain));
  EXPECT_EQ(sent(), "a");
  EXPECT_EQ(loop.elapsed(), 1h + 10ms);
}

TEST_F(Recipes, a_flush_runs_a_delayed_job_now) {
  outbox->send_after(1h, "a");
  loop.run(outbox->close(solo::CloseMode::flush));
  EXPECT_EQ(sent(), "a");
  EXPECT_EQ(loop.elapsed(), 10ms);
}

TEST_F(Recipes, a_pause_lets_the_running_job_end_and_keeps_the_order_of_the_rest) {
  outbox->send("a");
  outbox->send("b");
  loop.advance(5ms);
  outbox->pause();
  outbox->pause();
  outbox->send("c");
  loop.advance(1h);
  EXPECT_EQ(sent(), "a");
  outbox->resume();
  loop.run();
  EXPECT_EQ(sent(), "abc");
}

TEST_F(Recipes, the_last_of_several_pauses_and_resumes_in_one_turn_counts) {
  for (int calls = 1; calls <= 5; ++calls) {
    const solo::Owned<Outbox> paused = solo::make<Outbox>(loop);
    paused->pause();
    const solo::Job<> job = paused->send("a");
    loop.advance(1s);
    for (int call = 1; call <= calls; ++call) call % 2 == 1 ? paused->resume() : paused->pause();
    loop.advance(1s);
    EXPECT_EQ(job.is_finished(), calls % 2 == 1) << calls;
  }
}

TEST_F(Recipes, a_view_can_show_the_pause) {
  const auto pause = solo::status_of(*outbox, "pause");
  outbox->pause();
  EXPECT_TRUE(pause.value().is_busy());
  outbox->resume();
  EXPECT_FALSE(pause.value().is_busy());
}

TEST_F(Recipes, cancel_all_and_close_end_a_pause) {
  outbox->pause();
  outbox->send("a");
  loop.advance(1s);
  loop.run(outbox->cancel_all());
  loop.run(outbox->send("b"));

  outbox->pause();
  outbox->send("c");
  loop.advance(1s);
  loop.run(outbox->close());
  EXPECT_EQ(sent(), "b");
}

TEST_F(Recipes, a_drain_waits_for_the_resume) {
  outbox->pause();
  outbox->send("a");
  const solo::Completion closed = outbox->close(solo::CloseMode::drain);
  loop.advance(1h);
  EXPECT_FALSE(closed.is_finished());
  outbox->resume();
  loop.run(closed);
  EXPECT_EQ(sent(), "a");
}

TEST_F(Recipes, pausing_a_full_queue_ends_its_last_job) {
  outbox = solo::make<Outbox>(loop, solo::LaneOptions{.capacity = 1});
  const solo::Job<> last = outbox->send("a");
  outbox->pause();
  EXPECT_EQ(last.outcome_text(), "Cancelled(full)");
}

struct Login {
  std::string user;
  int clicks = 0;
};

class Session : public solo::Controller<Login> {
 public:
  explicit Session(const solo::Init& init) : Controller(init, Login{"ada"}) {}
  void set(const std::string& user, int clicks = 0) { external_set_state(Login{user, clicks}); }
};

solo::Task<std::string> fetch_mail(std::string user) {
  co_await solo::sleep(10ms);
  co_return "mail of " + user;
}

// [follow]
class Inbox : public solo::Controller<std::string> {
 public:
  Inbox(const solo::Init& init, const Session& session)
      : Controller(init, ""),
        user_(session, &Login::user, [this](const std::string& user) { switch_to(user); }) {}

 private:
  void switch_to(const std::string& user) {
    if (is_finished()) return;
    external_set_state("");  // At once, so that nobody sees the last user's mail.
    cancel_all();
    enqueue([user](Context<> ctx) -> solo::Task<> {
      const std::string mail = co_await fetch_mail(user);
      ctx.emit(mail);
    });
  }

  solo::SelectorView<Login, std::string> user_;  // Last, since it calls within its constructor.
};
// [/follow]

struct Following : testing::Test {
  TestLoop loop;
  solo::Owned<Session> session = solo::make<Session>(loop);
  solo::Owned<Inbox> inbox = solo::make<Inbox>(loop, *session);
};

TEST_F(Following, it_begins_with_the_present_state_and_hears_only_its_part) {
  const solo::testing::StateRecorder recorder(*inbox);
  loop.run();
  session->set("ada", 1);
  loop.run();
  session->set("bob");
  loop.advance(5ms);
  session->set("eve");
  loop.run();
  EXPECT_EQ(recorder.states(), (std::vector<std::string>{"mail of ada", "", "", "mail of eve"}));
}

TEST_F(Following, the_follower_may_drain_close_and_go_first) {
  loop.run(inbox->close(solo::CloseMode::drain));
  session->set("bob");
  loop.run();
  EXPECT_EQ(*inbox->current_state(), "mail of ada");
  inbox.reset();
  session->set("eve");
  loop.run();
}

TEST_F(Following, a_change_during_the_drain_leaves_nothing_of_the_last_user) {
  inbox->close(solo::CloseMode::drain);
  loop.advance(5ms);
  session->set("bob");
  loop.run();
  EXPECT_TRUE(inbox->is_finished());
  EXPECT_EQ(*inbox->current_state(), "");
}

TEST_F(Following, the_source_may_go_first) {
  session.reset();
  loop.run();
  EXPECT_EQ(*inbox->current_state(), "mail of ada");
}

class Audit : public solo::Controller<std::string> {
 public:
  // [every-state]
  Audit(const solo::Init& init, const Session& session) : Controller(init, "") {
    const auto states = session.states(solo::StartWith::current_state);
    following_.enqueue([states](Context<> ctx) {
      ctx.each(states, [](Context<> child, const solo::Snapshot<Login>& login) {
        return deliver(child, login->user);
      });
    });
  }
  // [/every-state]

 private:
  solo::Lane<std::string> following_ = lane("following");
};

TEST_F(Following, a_stream_gives_every_state_from_the_start_of_its_job) {
  const auto audit = solo::make<Audit>(loop, *session);
  session->set("a");
  loop.advance(0ms);
  session->set("b");
  session->set("c");
  const solo::Completion drained = audit->close(solo::CloseMode::drain);
  loop.run();
  EXPECT_EQ(*audit->current_state(), "abc");
  EXPECT_FALSE(drained.is_finished());
  session->close();
  loop.run(drained);
}

TEST_F(Following, the_close_of_the_source_waits_for_the_reader_of_its_stream) {
  const auto audit = solo::make<Audit>(loop, *session);
  loop.advance(0ms);
  session->set("b");
  loop.run(session->close());
  EXPECT_EQ(*audit->current_state(), "adab");
}

}  // namespace recipes
