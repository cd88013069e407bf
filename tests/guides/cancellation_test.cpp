#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/log.hpp"

namespace cancellation {

using namespace std::chrono_literals;

struct Shop {
  solo::Task<> step(const char* name) {
    co_await solo::sleep(10ms);
    log(name);
  }
  solo::Task<> quote() { return step("quote"); }
  solo::Task<> reserve() { return step("reserve"); }
  solo::Task<> release_if_reserved() { return step("release"); }
  solo::Task<> charge() { return step("charge"); }
  solo::Task<> confirm() { return step("confirm"); }
  solo::Task<> refund_if_charged() { return step("refund"); }

  support::Log log;
};

// [rollback]
solo::Task<> book(solo::JobContext ctx, Shop& shop) {
  co_await shop.quote();  // Stops here at once.

  ctx.on_discard([&shop] { return shop.release_if_reserved(); });
  co_await ctx.join(shop.reserve());  // Runs to its end, and then the body stops.

  ctx.on_discard([&shop] { return shop.refund_if_charged(); });
  co_await ctx.uncancellable([&shop]() -> solo::Task<> {  // Both steps, or neither.
    co_await shop.charge();
    co_await shop.confirm();
  });
}
// [/rollback]

std::string cancelled_at(solo::Duration time) {
  Shop shop;
  solo::testing::TestLoop loop;
  const auto job = solo::spawn(loop, [&shop](solo::JobContext ctx) { return book(ctx, shop); });
  loop.advance(time);
  loop.run(job.cancel());
  return shop.log.take();
}

TEST(CancellationGuide, each_wait_stops_in_its_own_way_and_the_rollback_runs) {
  EXPECT_EQ(cancelled_at(5ms), "");
  EXPECT_EQ(cancelled_at(15ms), "quote, reserve, release");
  EXPECT_EQ(cancelled_at(25ms), "quote, reserve, charge, confirm, refund, release");
  EXPECT_EQ(cancelled_at(45ms), "quote, reserve, charge, confirm");
}

struct Motor {
  solo::Task<> move() {
    while (!is_halted) co_await solo::sleep(1ms);
  }
  void halt() { is_halted = true; }
  bool is_halted = false;
};

// [on-cancel]
solo::Task<> travel(solo::JobContext ctx, Motor& motor) {
  ctx.on_cancel([&motor] { motor.halt(); });
  co_await ctx.join(motor.move());
}
// [/on-cancel]

// [reason]
struct LowBattery final : solo::CancelReason {
  std::string name() const override { return "low battery"; }
};
// [/reason]

TEST(CancellationGuide, on_cancel_tells_the_device_and_a_reason_reaches_the_outcome) {
  Motor motor;
  solo::testing::TestLoop loop;
  const auto job = solo::spawn(loop, [&motor](solo::JobContext ctx) { return travel(ctx, motor); });
  loop.advance(5ms);
  // [cancel]
  loop.run(job.cancel(LowBattery()));
  EXPECT_TRUE(job.outcome()->cancelled().is<LowBattery>());
  // [/cancel]
  EXPECT_TRUE(motor.is_halted);
}

}  // namespace cancellation
