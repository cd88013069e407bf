#include <gtest/gtest.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <memory>
#include <sstream>
#include <string>

#include "solo/solo.hpp"

namespace spdlog_guide {

// [tag]
inline solo::JobLocal<std::string> request_id;

class RequestFlag : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg&, const std::tm&, spdlog::memory_buf_t& out) override {
    const std::string* const id = request_id.get();
    out.append(id != nullptr ? std::string_view(*id) : "-");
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

solo::Task<> handle(solo::JobContext ctx, spdlog::logger& logger, std::string id) {
  request_id.set(ctx, std::move(id));
  logger.info("received");
  co_await ctx.run_all([&] { logger.info("in a child"); });
  co_await solo::offload([&] { logger.info("on another thread"); });
}
// [/tag]

TEST(JobLocalGuide, tags_each_line_with_its_request) {
  std::ostringstream lines;
  spdlog::logger logger("service", std::make_shared<spdlog::sinks::ostream_sink_mt>(lines));
  tag_lines(logger);
  solo::EventLoop loop;
  for (const char* id : {"r1", "r2"}) {
    loop.run(solo::spawn(loop, [&](solo::JobContext ctx) { return handle(ctx, logger, id); }));
  }
  logger.info("idle");
  EXPECT_EQ(lines.str(),
            "[r1] received\n[r1] in a child\n[r1] on another thread\n"
            "[r2] received\n[r2] in a child\n[r2] on another thread\n[-] idle\n");
}

}  // namespace spdlog_guide
