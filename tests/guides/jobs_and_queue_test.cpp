#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace jobs_and_queue {

using namespace std::chrono_literals;

struct Catalog {
  solo::Task<std::string> find(std::string query) {
    ++requests;
    co_await solo::sleep(10ms);
    co_return "results for " + query;
  }
  int requests = 0;
};

// [controller]
struct Screen {
  std::string results;
};

class Search : public solo::Controller<Screen> {
 public:
  Search(const solo::Init& init, Catalog& catalog)
      : Controller(init, Screen{}), catalog_(catalog) {}

  solo::Job<std::size_t> search(const std::string& query) {
    return enqueue({.key = "search", .policy = solo::Policy::restart},
                   [this, query](Context<> ctx) -> solo::Task<std::size_t> {
                     const std::string results = co_await catalog_.find(query);
                     ctx.emit(Screen{results});
                     co_return results.size();
                   });
  }

  solo::Job<> clear() {
    queue().remove_where(solo::has_key("search"));
    return enqueue([](Context<> ctx) { ctx.emit(Screen{}); });
  }

 private:
  Catalog& catalog_;
};
// [/controller]

TEST(JobsAndQueueGuide, a_newer_search_replaces_an_older_one) {
  // [use]
  Catalog catalog;
  solo::EventLoop loop;
  const solo::Owned<Search> search = solo::make<Search>(loop, catalog);

  const solo::Job<std::size_t> first = search->search("so");
  const solo::Job<std::size_t> second = search->search("solo");
  loop.run(second);

  EXPECT_EQ(first.outcome_text(), "Cancelled(replaced)");
  EXPECT_EQ(search->current_state()->results, "results for solo");
  // [/use]

  search->search("dropped");
  loop.run(search->clear());
  EXPECT_EQ(catalog.requests, 1);
  EXPECT_EQ(search->current_state()->results, "");
}

// [outcome]
solo::Task<std::string> status_of(solo::Job<std::size_t> job) {
  const solo::Outcome<std::size_t> outcome = co_await job.done();
  co_return outcome.match(
      [](const solo::Done<std::size_t>& done) { return std::to_string(done.value) + " bytes"; },
      [](const solo::Failed& failed) { return "error: " + failed.message(); },
      [](const solo::Cancelled& cancelled) { return "stopped: " + cancelled.reason().name(); });
}
// [/outcome]

TEST(JobsAndQueueGuide, an_outcome_is_matched) {
  Catalog catalog;
  solo::testing::TestLoop loop;
  const auto search = solo::make<Search>(loop, catalog);
  EXPECT_EQ(loop.run(status_of(search->search("x"))), "13 bytes");
  search->close();
  EXPECT_EQ(loop.run(status_of(search->search("x"))), "stopped: closed");
}

}  // namespace jobs_and_queue
