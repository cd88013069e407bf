#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>
#include <sstream>
#include <system_error>

#include "diagnostics/fixture.hpp"
#include "support/thrown.hpp"

namespace diagnostics::trace_test {

nlohmann::json json_of(const solo::TraceRecorder& recorder) {
  std::ostringstream out;
  recorder.write_json(out);
  return nlohmann::json::parse(out.str());
}

std::string html_of(const solo::TraceRecorder& recorder) {
  std::ostringstream out;
  recorder.write_html(out);
  return out.str();
}

/// The name of each row, then `THREAD CATEGORY NAME MS[+MS][ OUTCOME]` for each of its events.
std::string summary_of(const solo::TraceRecorder& recorder) {
  const nlohmann::json trace = json_of(recorder);
  const auto ms = [](const nlohmann::json& time) { return std::to_string(time.get<int>() / 1000); };
  const auto text = [](const nlohmann::json& value) { return value.get<std::string>(); };
  std::string summary;
  for (const nlohmann::json& event : trace.at("traceEvents")) {
    const std::string phase = text(event.at("ph"));
    const std::string name = text(event.at("name"));
    if (name == "process_name") summary += text(event.at("args").at("name")) + "\n";
    if (phase == "M") continue;
    summary += " " + (phase == "X" ? std::to_string(event.at("tid").get<int>()) : phase) + " " +
               text(event.at("cat")) + " " + name + " " + ms(event.at("ts"));
    if (phase == "X") summary += "+" + ms(event.at("dur"));
    if (phase != "b" && event.contains("args") && event.at("args").contains("outcome")) {
      summary += " " + text(event.at("args").at("outcome"));
    }
    summary += "\n";
  }
  return summary;
}

bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

struct Trace : Fixture {};

TEST_F(Trace, has_a_row_for_each_lane_with_queue_time_children_outcomes_and_states) {
  const solo::TraceRecorder recorder(loop);
  shop->add("stock", [](Context ctx) -> Task<> {
    start_child(ctx, "count", sleeping(10ms));
    start_child(ctx, "order", sleeping(20ms));
    co_await solo::sleep(15ms);
    start_child(ctx, "shelve", sleeping(15ms));
    ctx.emit("stocked");
    ctx.log("full");
  });
  const solo::Job<> sale = shop->add("sale", sleeping(1s));
  shop->add("late", sleeping(1s));
  shop->deliver("north",
                [](Context) -> Task<> {
                  co_await solo::sleep(5ms);
                  throw support::Boom("flat tyre");
                })
      .ignore_failure();
  loop.advance(40ms);
  shop->close();
  loop.run();
  shop->add("never", sleeping(1s));

  EXPECT_EQ(summary_of(recorder),
            "Shop\n"
            " 1 state open 0+15\n"
            " 1 state stocked 15+25\n"
            " 3 done Job(stock) 0+30 Done()\n"
            " 4 done Job(count) 0+10 Done()\n"
            " 5 done Job(order) 0+20 Done()\n"
            " 4 done Job(shelve) 15+15 Done()\n"
            " 3 cancelled Job(sale) 30+10 Cancelled(closed)\n"
            " b queue queued Job(sale) 0\n"
            " e queue queued Job(sale) 30\n"
            " b queue queued Job(late) 0\n"
            " e queue queued Job(late) 40\n"
            " i log full 15\n"
            " i close closing 40\n"
            " i cancel Cancelled(closed) 40\n"
            " i close closed 40\n"
            " i cancelled Job(never) 40 Cancelled(closed)\n"
            "Shop / vans\n"
            " 3 failed Job(north) 0+5 Failed(flat tyre)\n"
            " i error flat tyre 5\n");

  const std::string page = without_places(html_of(recorder));
  EXPECT_TRUE(contains(page, "<h2>Shop / vans</h2>"));
  EXPECT_TRUE(contains(page, R"(<div class="done child" style="top:60px;left:0.00000%;)"));
  EXPECT_TRUE(contains(page,
                       R"(<div class="cancelled" style="top:40px;left:75.00000%;)"
                       R"(width:25.00000%" title="Job(sale)&#10;Cancelled(closed)&#10;)"
                       R"(queued for 30 ms&#10;ran for 10 ms from 30 ms&#10;made at @">sale<)"));
}

TEST_F(Trace, children_lie_directly_below_their_own_root) {
  const solo::TraceRecorder recorder(loop);
  for (const char* van : {"north", "south"}) {
    shop->deliver(van, [van](Context ctx) -> Task<> {
      co_await solo::sleep(1ms);
      start_child(ctx, van, sleeping(1ms));
    });
  }
  loop.run();
  EXPECT_TRUE(summary_of(recorder).ends_with(
      " 3 done Job(north) 0+2 Done()\n 5 done Job(south) 0+2 Done()\n"
      " 4 done Job(north) 1+1 Done()\n 6 done Job(south) 1+1 Done()\n"));
}

TEST_F(Trace, takes_in_jobs_under_way_and_shows_those_unfinished) {
  shop->add("stock", sleeping(1s));
  shop->add("sale", sleeping(1s));
  loop.advance(5ms);
  const solo::TraceRecorder recorder(loop);
  const auto twin = solo::make<Shop>(loop);
  solo::spawn(loop, [](solo::JobContext) { return 42; });
  loop.advance(7ms);
  EXPECT_EQ(summary_of(recorder),
            "Shop #1\n"
            " 1 state open 0+7\n"
            " 3 unfinished Job(stock) 0+7\n"
            " b queue queued Job(sale) 0\n"
            " e queue queued Job(sale) 7\n"
            "Shop #2\n"
            " 1 state open 0+7\n"
            "No controller\n"
            " 3 done Job() 0+0 Done(42)\n");
}

TEST_F(Trace, keeps_only_the_newest_events) {
  const solo::TraceRecorder recorder(loop, {.capacity = 2});
  for (int index = 1; index <= 1000; ++index) shop->add(std::to_string(index), sleeping(1ms));
  loop.run();
  EXPECT_EQ(recorder.size(), 2U);
  EXPECT_EQ(recorder.dropped(), 999U);
  EXPECT_EQ(json_of(recorder).at("otherData").at("dropped").get<int>(), 999);
  EXPECT_TRUE(summary_of(recorder).starts_with(
      "Shop\n 3 done Job(999) 998+1 Done()\n 3 done Job(1000) 999+1 Done()\n b"));
  EXPECT_TRUE(contains(html_of(recorder), "without 999 older events"));
}

TEST_F(Trace, cuts_long_text_between_characters_and_mends_broken_text) {
  const solo::TraceRecorder recorder(loop, {.max_text = 8});
  for (const char* state : {"12345678", "123456789", "\xC3\xA9\xC3\xA9\xC3\xA9\xC3\xA9!", "a\xFFz",
                            "\xC0\xAF", "\xE2\x82", "\xED\xA0\x80"}) {
    shop->set(state);
  }
  EXPECT_EQ(summary_of(recorder),
            "Shop\n 1 state open 0+0\n 1 state 12345678 0+0\n 1 state 12345... 0+0\n"
            " 1 state \u00E9\u00E9... 0+0\n 1 state a\uFFFDz 0+0\n 1 state \uFFFD\uFFFD 0+0\n"
            " 1 state \uFFFD\uFFFD 0+0\n 1 state \uFFFD... 0+0\n");
}

TEST_F(Trace, keys_and_messages_stay_text) {
  const solo::TraceRecorder recorder(loop);
  const std::string text = "</div><b id=\"x\" a='y'>&amp;\\\t\x01";
  shop->add(text,
            [&text](Context ctx) -> Task<> {
              ctx.emit(text);
              ctx.log(text);
              throw std::runtime_error(text);
              co_return;
            })
      .ignore_failure();
  loop.run();

  EXPECT_EQ(summary_of(recorder), "Shop\n 1 state open 0+0\n 1 state " + text +
                                      " 0+0\n 3 failed Job(" + text + ") 0+0 Failed(" + text +
                                      ")\n i log " + text + " 0\n i error " + text + " 0\n");
  const std::string page = html_of(recorder);
  EXPECT_TRUE(contains(page, ">&#60;/div&#62;&#60;b id=&#34;x&#34; a=&#39;y&#39;&#62;&#38;amp;"));
  EXPECT_FALSE(contains(page, "<b "));
  EXPECT_FALSE(contains(page, "\"x\""));
}

TEST_F(Trace, outlasts_its_loop_and_shares_one_with_others) {
  std::optional<solo::TraceRecorder> recorder;
  {
    solo::testing::TestLoop inner;
    std::optional<solo::TraceRecorder> earlier(std::in_place, inner);
    recorder.emplace(inner);
    EXPECT_EQ(summary_of(*recorder), "");
    solo::spawn(inner, [](solo::JobContext) { return solo::sleep(1s); });
    earlier.reset();
    inner.advance(3ms);
  }
  EXPECT_EQ(summary_of(*recorder),
            "No controller\n 3 cancelled Job() 0+3 Cancelled(shutdown)\n"
            " i cancel Cancelled(shutdown) 3\n");
}

TEST_F(Trace, saves_by_the_name_of_the_file_and_reports_one_that_cannot_be_written) {
  const solo::TraceRecorder recorder(loop);
  const std::filesystem::path stem = std::filesystem::temp_directory_path() /
                                     ("solo-trace-" + std::to_string(std::random_device()()));
  const auto first_line = [&](const char* extension) {
    const std::string file = stem.string() + extension;
    recorder.save(file);
    std::string line;
    std::getline(std::ifstream(file), line);
    std::filesystem::remove(file);
    return line;
  };
  EXPECT_EQ(first_line(".html"), "<!DOCTYPE html>");
  EXPECT_TRUE(first_line(".trace").starts_with("{"));
  EXPECT_THROW(recorder.save(stem / "absent.json"), std::system_error);
}

TEST_F(Trace, refuses_limits_that_leave_no_room) {
  EXPECT_THROW(solo::TraceRecorder(loop, {.capacity = 0}), solo::ArgumentError);
  EXPECT_THROW(solo::TraceRecorder(loop, {.max_text = 3}), solo::ArgumentError);
}

}  // namespace diagnostics::trace_test
