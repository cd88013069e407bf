// Random nests of first_of, with_timeout and the context's waits, ended at a random moment.

#include <memory>
#include <random>

#include "waits/fixture.hpp"

namespace nesting_test {

using namespace waits_fixture;

class Nest {
 public:
  explicit Nest(unsigned seed) : dice_(seed) {}

  Duration pause() { return roll(3) * 1ms; }
  unsigned roll(unsigned sides) { return static_cast<unsigned>(dice_() % sides); }

  Task<> act(Ctx ctx, int depth) {
    const std::shared_ptr<int> local = frames;
    for (unsigned steps = 1 + roll(2); steps > 0; --steps) {
      try {
        Task<> step = depth == 0 ? leaf(ctx) : nest(ctx, depth - 1);
        co_await step;
      } catch (const Boom&) {
        if (roll(2) == 0) throw;
      }
    }
  }

  const std::shared_ptr<int> frames = std::make_shared<int>();
  const Channel<int> channel{2};
  const Semaphore semaphore{2};
  int sent = 0;
  int read = 0;

 private:
  Task<> leaf(Ctx ctx) {
    const unsigned kind = roll(40);
    if (kind == 0) ctx.job().cancel();
    if (kind < 4) throw Boom();
    if (kind < 14) {
      const auto got = co_await first_of(channel.receive(), sleep(pause()));
      if (got.index() == 0) ++read;
    } else if (kind < 24) {
      if (channel.try_send(1)) ++sent;
    } else if (kind < 32) {
      const Permit permit = co_await semaphore.acquire();
      co_await sleep(pause());
    } else {
      co_await yield();
    }
  }

  Task<> nest(Ctx ctx, int depth) {
    const unsigned kind = roll(10);
    Task<> inner = act(ctx, depth);
    if (kind < 4) {
      co_await first_of(std::move(inner), act(ctx, depth), sleep(pause()));
    } else if (kind == 4) {
      const auto got = co_await first_of(std::move(inner), channel.receive());
      if (got.index() == 1) ++read;
    } else if (kind == 5) {
      co_await with_timeout(pause(), std::move(inner));
    } else if (kind == 6) {
      co_await ctx.join(std::move(inner));
    } else if (kind == 7) {
      co_await ctx.uncancellable(std::move(inner));
    } else if (kind == 8) {
      co_await ctx.abandonable(std::move(inner));
    } else {
      const auto child = ctx.child([this, depth](Ctx own) { return act(own, depth); });
      co_await ctx.run(child);
    }
  }

  std::mt19937 dice_;
};

TEST(Nesting, FST_2_FST_3_every_frame_permit_and_message_is_accounted_for) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Nest nest(seed);
    Job<> job;
    {
      solo::testing::TestLoop loop;
      loop.on_uncaught([](const Failed&) {});
      job = spawn(loop, [&](Ctx ctx) { return nest.act(ctx, 3); });
      loop.advance(nest.pause() + nest.pause());
      if (seed % 3 == 1) job.cancel();
      if (seed % 3 != 0) {
        loop.run();
        ASSERT_TRUE(job.is_finished()) << "seed " << seed;
      }
    }
    ASSERT_EQ(nest.frames.use_count(), 1) << "seed " << seed;
    ASSERT_EQ(nest.semaphore.available(), 2U) << "seed " << seed;
    ASSERT_EQ(nest.read + static_cast<int>(nest.channel.size()), nest.sent) << "seed " << seed;
  }
}

}  // namespace nesting_test
