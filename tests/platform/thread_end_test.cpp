// What solo keeps for a thread goes when the thread does.

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "platform/memory_in_use.hpp"
#include "solo/loop/detail/thread_life.hpp"
#include "solo/solo.hpp"
#include "support/sized_stack.hpp"

namespace thread_end_test {

using solo::JobContext;
using solo::Task;

struct Shelf : solo::Controller<std::shared_ptr<int>> {
  Shelf(solo::Init init, std::shared_ptr<int> item) : Controller(init, std::move(item)) {}
};

/// Takes blocks of many sizes, and has the thread keep a state.
void use_solo() {
  solo::EventLoop loop;
  const auto shelf = solo::make<Shelf>(loop, std::make_shared<int>(1));
  EXPECT_EQ(**shelf->current_state(), 1);
  for (int index = 0; index < 20; ++index) {
    solo::spawn(loop, [](JobContext) -> Task<> { co_await solo::yield(); });
  }
  loop.run();
  EXPECT_FALSE(solo::detail::life_of_this_thread().expired());
}

/// A heap has caches of its own, so this allows less for each round than the smallest block.
void expect_no_leak(const std::function<void()>& round) {
  constexpr std::size_t rounds = 200;
  for (std::size_t index = 0; index < 20; ++index) round();
  const std::size_t before = memory_in_use();
  for (std::size_t index = 0; index < rounds; ++index) round();
  EXPECT_LT(memory_in_use(), before + rounds * 8);
}

TEST(ThreadEnd, the_measure_sees_what_a_living_thread_keeps) {
  std::size_t before = 0;
  std::size_t after = 0;
  std::thread([&] {
    before = memory_in_use();
    // More than any slab that exists already has room for.
    const std::vector blocks(200, solo::detail::Vector<char>(1000));
    after = memory_in_use();
  }).join();
  EXPECT_GE(after, before + 100 * 1000);
}

TEST(ThreadEnd, a_standard_thread_leaks_nothing) {
  expect_no_leak([] { std::thread(use_solo).join(); });
}

TEST(ThreadEnd, a_thread_of_the_systems_own_making_leaks_nothing) {
  expect_no_leak([] { support::run_on_stack_of(std::size_t{1} << 20U, use_solo); });
}

TEST(ThreadEnd, a_pool_that_ends_a_thread_after_each_call_works_and_leaks_nothing) {
  solo::EventLoop loop;
  std::vector<std::thread> threads;
  loop.set_blocking_pool([&](solo::Callback<void()> work) { threads.emplace_back(work); });
  expect_no_leak([&] {
    EXPECT_EQ(loop.run(solo::offload([] { return use_solo(), 7; })), 7);
    for (std::thread& thread : threads) thread.join();
    threads.clear();
  });
}

TEST(ThreadEnd, its_life_expires_and_no_other) {
  const std::weak_ptr<void> own = solo::detail::life_of_this_thread();
  std::weak_ptr<void> other;
  std::thread([&] { other = solo::detail::life_of_this_thread(); }).join();
  EXPECT_TRUE(other.expired() && !own.expired());
}

}  // namespace thread_end_test
