#include <string>

#include "nursery/fixture.hpp"

namespace job_local_test {

using namespace nursery_fixture;

constinit JobLocal<std::string> request;
constinit JobLocal<std::string> user;

std::string text(const JobLocal<std::string>& local) {
  return local.get() != nullptr ? *local.get() : "none";
}

class JobLocals : public NurseryTest {
 public:
  Task<> tell(Duration after) {
    co_await sleep(after);
    log(text(request));
  }
};

TEST_F(JobLocals, LOC_1_each_job_sees_its_own_across_waits_and_in_cleanup) {
  for (const char* id : {"a", "b"}) {
    spawn(loop, [this, id](Ctx ctx) -> Task<> {
      request.set(ctx, "replaced");
      user.set(ctx, "user");
      request.set(ctx, id);
      ctx.on_dispose([this] { log(text(user) + " " + text(request)); });
      co_await with_timeout(1h, tell(1ms));
      co_await sleep(1ms);
    });
  }
  spawn(loop, [&](Ctx) { return tell(5ms); });
  expect_run("a, b, user a, user b, none");
  EXPECT_EQ(request.get(), nullptr);
}

TEST_F(JobLocals, LOC_2_descendants_and_unattended_work_inherit_it_and_new_roots_do_not) {
  spawn(loop, [&](Ctx ctx) -> Task<> {
    request.set(ctx, "first");
    ctx.start(ctx.child([&](Ctx child) -> Task<> {
      co_await child.run_all(tell(1ms));
      request.set(child, "child's");
      co_await tell(1ms);
    }));
    request.set(ctx, "second");
    ctx.unattended([this] { return tell(10ms); });
    start({}, [&](Ctx) { return tell(3ms); });
    co_await ctx.nursery({.limit = 1}, [&](Nursery n) {
      n.start(tell(4ms));
      request.set(ctx, "block's");
      n.start(tell(1ms));
    });
    log(text(request));
  });
  expect_run("first, child's, none, second, block's, second, second");
}

TEST_F(JobLocals, LOC_3_offloaded_work_sees_what_its_job_had_and_leaves_nothing_behind) {
  EventLoop real;
  const auto job = spawn(real, [](Ctx ctx) -> Task<std::string> {
    request.set(ctx, "offloaded");
    co_return co_await offload([] { return text(request); });
  });
  EXPECT_EQ(real.run(job), "offloaded");
  EXPECT_EQ(real.run(offload([] { return text(request); })), "none");
}

TEST_F(JobLocals, LOC_4_a_value_dies_with_the_last_job_that_has_it) {
  const JobLocal<Tracked> resource;
  const Job<> job = root([&](Ctx ctx) -> Task<> {
    kept.emplace(ctx);
    resource.set(ctx, Tracked(log, "first"));
    ctx.start(ctx.child([&](Ctx) { return step(1ms, "child"); }));
    resource.set(ctx, Tracked(log, "second"));
    co_await step(2ms, "parent");
  });
  expect_run("child, ~first, parent, root Done(), ~second");
  log_thrown([&] { request.set(*kept, "late"); });
  expect_log("StateError");
}

}  // namespace job_local_test
