#include <memory>
#include <string>

#include "view/shop.hpp"

namespace status_test {

using namespace shop_fixture;

class Statuses : public ShopTest {
 public:
  Job<> save(Body body, EnqueueOptions<Goods> options = {}) const {
    options.key = "save";
    return shop->enqueue(std::move(options), std::move(body));
  }
  Subscription hear(const Selection<Activity>& activity, const char* name) {
    return activity.subscribe([this, name](Activity now) {
      log(name + std::to_string(now.running) + "+" + std::to_string(now.queued));
    });
  }

  Selection<JobStatus> status = status_of(*shop, "save");
  Subscription heard = status.subscribe([this](const JobStatus& now) { log(to_string(now)); });
};

TEST_F(Statuses, STS_1_it_follows_a_job_to_each_kind_of_end) {
  EXPECT_EQ(to_string(status.value()), "idle");
  save(succeeds(1s));
  expect_log("queued");
  expect_run("running, done");
  save(fails_after(1s));
  expect_run("queued, running, failed: boom");
  EXPECT_TRUE(status.value().failure->is<Boom>());
  save(succeeds(2s), {.timeout = 1s});
  expect_run("queued, running, cancelled: timeout");
  save(succeeds(1s), {.can_start = [](const Goods&) { return false; }});
  expect_run("queued, cancelled: rules");
  shop->queue().remove(save(succeeds(1s)));
  expect_log("queued, cancelled: manual");
  save(succeeds(1s));
  shop->close();
  expect_log("queued, cancelled: closed");
  EXPECT_THROW(status_of(*shop, {}), ArgumentError);
}

TEST_F(Statuses, STS_1_it_needs_no_listener_and_sees_any_lane_but_no_child) {
  shop->counters.enqueue({.key = 7}, fails_after(1s));
  shop->enqueue([](StateContext<Goods> ctx) { ctx.start(ctx.child({.key = 7}, succeeds(2s))); });
  const auto late = status_of(*shop, 7);
  EXPECT_EQ(to_string(late.value()), "queued");
  loop.advance(1ms);
  EXPECT_TRUE(late.value().is_busy());
  expect_run("");
  EXPECT_EQ(to_string(late.value()), "failed: boom");
  EXPECT_EQ(to_string(status_of(*shop, 7).value()), "idle");
}

TEST_F(Statuses, STS_2_a_spinner_stays_on_through_replacements_and_duplicates) {
  save(succeeds(1s));
  save(succeeds(1s), {.policy = Policy::replace});
  expect_after(1ms, "queued, running");
  save(succeeds(1s), {.policy = Policy::droppable});
  save(succeeds(1s), {.policy = Policy::restart});
  expect_run("queued, running, done");
}

TEST_F(Statuses, STS_2_a_listener_may_enqueue_cancel_or_drop_the_controller) {
  int retries = 1;
  const auto first = status_of(*shop, "save").subscribe([&](const JobStatus& now) {
    if (now.failure && retries-- != 0) save(succeeds(1s)).cancel();
  });
  const auto after = status_of(*shop, "save");
  save(fails_after(1s));
  expect_run("queued, running, failed: boom, cancelled: manual");
  EXPECT_EQ(to_string(after.value()), "cancelled: manual");

  const auto drop = status.subscribe([&] { shop.reset(); });
  EXPECT_EQ(save(succeeds(1s)).outcome_text(), "Cancelled(closed)");
  expect_run("queued");
  EXPECT_FALSE(heard.is_active());
}

TEST_F(Statuses, STS_3_activity_counts_the_roots_of_a_lane_or_of_all) {
  const auto of_pool = hear(activity_of(shop->counters), "pool ");
  const auto of_all = hear(activity_of(*shop), "all ");
  start(succeeds(1s));
  shop->enqueue(succeeds(2s));
  expect_log("pool 0+1, all 0+1, all 0+2");
  expect_run("all 1+1, pool 1+0, all 2+0, pool 0+0, all 1+0, all 0+0");
}

TEST_F(Statuses, STS_4_a_key_is_kept_only_while_it_is_watched) {
  const auto key = std::make_shared<int>();
  {
    const auto watched = status_of(*shop, key);
    loop.run(shop->enqueue({.key = key}, succeeds(1s)));
    EXPECT_EQ(to_string(watched.value()), "done");
  }
  loop.run(shop->enqueue({.key = key}, succeeds(1s)));
  EXPECT_EQ(key.use_count(), 1);
  EXPECT_FALSE(shop->has_listeners());

  loop.run(shop->close());
  EXPECT_FALSE(heard.is_active() || status.subscribe([] {}).is_active());
}

TEST_F(Statuses, STS_5_an_observer_hears_each_job_that_joins_a_queue) {
  struct Hearer final : Observer {
    explicit Hearer(Log& its_log) : log(its_log) {}
    void on_enqueue(const AnyController&, const AnyJob& job) override { log("+" + to_string(job)); }
    void on_finish(const AnyController&, const AnyJob& job) override { log(job.outcome_text()); }
    Log& log;
  };
  heard.cancel();
  shop = solo::make<Shop>(loop);
  loop.set_observer(Observer::all({std::make_shared<Hearer>(log)}));
  start(succeeds(1s));
  save(succeeds(1s));
  save(succeeds(1s), {.policy = Policy::droppable});
  save(succeeds(1s), {.policy = Policy::replace});
  expect_run(
      "+Job(), +Job(save), Cancelled(duplicate), +Job(save), Cancelled(replaced), Done(), Done()");
}

}  // namespace status_test
