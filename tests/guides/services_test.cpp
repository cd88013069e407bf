#include <gtest/gtest.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/ostream_sink.h>

#include <chrono>
#include <memory>
#include <sstream>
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

// [local]
inline solo::JobLocal<std::string> request_id;

struct RequestFlag final : spdlog::custom_flag_formatter {
  void format(const spdlog::details::log_msg&, const std::tm&, spdlog::memory_buf_t& out) override {
    if (const std::string* id = request_id.get()) out.append(id->data(), id->data() + id->size());
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<RequestFlag>();
  }
};

void tag_lines(spdlog::logger& logger) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<RequestFlag>('*').set_pattern("[%*] %v");
  logger.set_formatter(std::move(formatter));
}

solo::Task<> handle(solo::JobContext ctx, std::string id, spdlog::logger& logger) {
  request_id.set(ctx, std::move(id));
  co_await solo::sleep(10ms);
  co_await ctx.offload([&] { logger.info("resized"); });  // [r1] resized
}
// [/local]

TEST(ServicesGuide, each_line_carries_the_id_of_its_request) {
  std::ostringstream lines;
  spdlog::logger logger("service", std::make_shared<spdlog::sinks::ostream_sink_mt>(lines));
  tag_lines(logger);
  solo::testing::TestLoop loop;
  for (const char* id : {"r1", "r2"}) {
    solo::spawn(loop, [&logger, id](solo::JobContext ctx) { return handle(ctx, id, logger); });
    loop.advance(1ms);
  }
  logger.info("idle");
  loop.run();
  EXPECT_EQ(lines.str(), "[] idle\n[r1] resized\n[r2] resized\n");
}

}  // namespace services
