#include <optional>
#include <string>
#include <thread>

#include "nursery/fixture.hpp"

namespace family_test {

using namespace nursery_fixture;

/// It logs its life, and takes 10 ms to wind up a job that is cancelled.
class Room : public Controller<int> {
 public:
  Room(const Init& init, Log& log, std::string name)
      : Controller(init, 0), log_(log), name_(std::move(name)) {
    log_("open " + name_);
  }
  ~Room() override { log_("~" + name_); }

  Job<> work(Duration span) {
    return enqueue([this, span](Context<> ctx) -> Task<> {
      ctx.on_discard([] { return sleep(10ms); });
      co_await sleep(span);
      log_("worked");
    });
  }

 private:
  void on_close() override { log_("closed " + name_); }

  Log& log_;
  std::string name_;
};

using Rooms = Family<std::string, Room>;

class Families : public NurseryTest {
 public:
  Rooms::Factory factory() {
    return [this](Loop& home, const std::string& name) {
      if (name == "bad") throw Boom();
      return solo::make<Room>(home, log, name);
    };
  }
  /// Puts the lease in `into` once there is one, and logs what is thrown.
  void get(const Rooms& from, const char* name, Lease<Room>& into) {
    start({}, [this, &from, name, &into](Ctx) -> Task<> {
      try {
        into = co_await from.get(name);
      } catch (...) {
        log("caught " + caught());
      }
    });
  }

  Rooms rooms{loop, {.idle_for = 100ms}, factory()};
  Lease<Room> first;
  Lease<Room> second;
};

TEST_F(Families, FAM_1_a_key_has_one_controller_which_is_made_on_demand) {
  EXPECT_FALSE(rooms.find("a"));
  get(rooms, "a", first);
  get(rooms, "a", second);
  EXPECT_EQ(&*first, &*second);
  EXPECT_EQ(&**rooms.find("a"), &*first);
  get(rooms, "bad", second);
  EXPECT_EQ(rooms.size(), 1U);
  expect_run("open a, caught boom");
  log_thrown([] { *Lease<Room>(); });
  std::thread([&] { log_thrown([&] { rooms.find("a"); }); }).join();
  expect_log("StateError, WrongThread");
}

TEST_F(Families, FAM_2_it_is_evicted_only_after_idle_for_with_no_lease_and_no_job) {
  get(rooms, "a", first);
  second = first;
  first = {};
  expect_after(1h, "open a");
  second->work(1s);
  second = {};
  expect_after(1099ms, "worked");
  rooms.find("a");
  expect_after(99ms, "");
  expect_after(1ms, "closed a, ~a");
  EXPECT_EQ(rooms.size(), 0U);
}

TEST_F(Families, FAM_2_by_default_it_goes_once_it_is_idle_but_not_between_two_calls) {
  const Rooms eager(loop, factory());
  root([&](Ctx) -> Task<> {
    for (int count = 0; count < 2; ++count) {
      const Job<> job = (co_await eager.get("a"))->work(1ms);
      co_await job;
    }
  });
  expect_run("open a, worked, worked, root Done(), closed a, ~a");
  EXPECT_EQ(loop.elapsed(), 2ms);
}

TEST_F(Families, FAM_3_the_old_controller_is_closed_and_gone_before_the_new_one_is_made) {
  get(rooms, "a", first);
  first->work(1h);
  expect_after(1ms, "open a");
  first->close();
  first = {};
  EXPECT_FALSE(rooms.find("a"));
  get(rooms, "a", first);
  get(rooms, "a", second);
  expect_after(9ms, "");
  expect_after(1ms, "closed a, ~a, open a");
  EXPECT_EQ(&*first, &*second);
  expect_run("");
}

TEST_F(Families, FAM_4_close_closes_them_together_and_makes_no_more) {
  get(rooms, "a", first);
  get(rooms, "b", second);
  first->work(5ms);
  second->work(1h);
  first = {};
  watch(rooms.close(CloseMode::drain));
  get(rooms, "c", first);
  expect_after(20ms, "open a, open b, caught Cancelled(closed), worked, closed a");
  const Job<> closing = rooms.close();
  expect_run("closed b, ~a, close the family Done()");
  EXPECT_TRUE(closing.is_finished() && second->is_finished());
  EXPECT_EQ(rooms.size(), 0U);
  EXPECT_EQ(loop.elapsed(), 30ms);
}

TEST_F(Families, FAM_4_a_limit_cuts_the_drain_short) {
  get(rooms, "a", first);
  first->work(1h);
  watch(rooms.close(CloseMode::drain, 5ms));
  expect_after(14ms, "open a");
  expect_after(1ms, "closed a, close the family Done()");
}

TEST_F(Families, FAM_5_destroying_it_closes_them_and_a_lease_keeps_the_object) {
  {
    const Rooms brief(loop, {.idle_for = 1h}, factory());
    get(brief, "a", first);
    get(brief, "b", second);
    second = {};
    expect_after(1ms, "open a, open b");
  }
  expect_run("closed b, ~b, closed a");
  EXPECT_EQ(loop.elapsed(), 1ms);
  first = {};
  expect_log("~a");
}

TEST_F(Families, FAM_5_and_the_loop_may_go_first) {
  std::optional<solo::testing::TestLoop> doomed(std::in_place);
  std::optional<Rooms> orphans(std::in_place, *doomed, factory());
  spawn(*doomed, [&](Ctx) -> Task<> { first = co_await orphans->get("c"); });
  doomed->run();
  doomed.reset();
  first = {};
  log_thrown([&] { orphans->close(); });
  orphans.reset();
  expect_log("open c, closed c, StateError, ~c");
}

TEST(ExploredFamily, FAM_3_in_every_order_a_key_has_one_controller_and_no_job_is_refused) {
  using namespace solo::testing;
  struct Counter : Controller<int> {
    Counter(const Init& init, int& count) : Controller(init, 0), open(count) { ++open; }
    void on_close() override { --open; }
    Job<> add() {
      return enqueue([](Context<>) { return operation("add", 10ms); });
    }
    int& open;
  };
  const auto scenario = [](TestLoop& loop) {
    int open = 0;
    invariant(loop, "one at a time", [&] { return open <= 1; });
    const Family<int, Counter> counters(loop, {.idle_for = 10ms},
                                        [&](Loop& home, int) { return make<Counter>(home, open); });
    const auto use = [&](Ctx) -> Task<> {
      const Lease<Counter> counter = co_await counters.get(1);
      co_await operation("think", 10ms);
      require(!counter->is_closed(), "it is open under its user");
      counter->add();
    };
    spawn(loop, use);
    race(loop, "a second user", [&] { spawn(loop, use); });
    race(loop, "a third user", [&] { spawn(loop, use); });
    loop.run();
    require(open == 0 && counters.size() == 0, "all are evicted in the end");
  };
  const Report report = explore(scenario, {.latencies = true, .races = true, .max_runs = 2000});
  EXPECT_TRUE(report.ok()) << report;
  EXPECT_GT(report.runs, 500U);
}

}  // namespace family_test
