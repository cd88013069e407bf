#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace services {

using namespace std::chrono_literals;

struct Audit {
  solo::Task<> record(std::string entry) {
    co_await solo::sleep(1s);
    if (entry.empty()) throw std::runtime_error("an empty entry");
    entries.push_back(std::move(entry));
  }

  std::vector<std::string> entries;
};

class Accounts : public solo::Controller<std::string> {
 public:
  Accounts(const solo::Init& init, Audit& audit) : Controller(init, ""), audit_(audit) {}

  // [unattended]
  solo::Job<> sign_in(const std::string& user) {
    return enqueue([this, user](Context<> ctx) {
      ctx.emit(user);
      ctx.unattended([this, user] { return solo::with_timeout(5s, audit_.record(user)); });
    });
  }
  // [/unattended]

 private:
  Audit& audit_;
};

TEST(ServicesGuide, unattended_work_holds_up_neither_its_job_nor_closing) {
  Audit audit;
  solo::testing::TestLoop loop;
  auto accounts = solo::make<Accounts>(loop, audit);
  loop.run(accounts->sign_in("admin"));
  loop.run(accounts->close());
  accounts.reset();
  EXPECT_EQ(loop.elapsed(), 0s);
  loop.run();
  EXPECT_EQ(audit.entries, std::vector<std::string>{"admin"});
}

TEST(ServicesGuide, the_error_of_unattended_work_is_reported_and_changes_no_outcome) {
  Audit audit;
  solo::testing::TestLoop loop;
  const auto accounts = solo::make<Accounts>(loop, audit);
  const auto job = accounts->sign_in("");
  EXPECT_THROW(loop.run(), std::runtime_error);
  EXPECT_TRUE(job.outcome()->is_done());
}

}  // namespace services
