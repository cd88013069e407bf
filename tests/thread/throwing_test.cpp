// Wherever a copy or move throws on a value's way between threads, that error arrives in its place.

#include <optional>
#include <string>

#include "job/fixture.hpp"
#include "support/brittle.hpp"

namespace throwing_test {

using namespace job_fixture;

struct Echo : Controller<int> {
  explicit Echo(Init init) : Controller(init, 0) {}
  Brittle at_once(Brittle value) { return value; }
  Job<Brittle> later(const Brittle& value) {
    return enqueue([text = value.text](Context<>) { return Brittle(text); });
  }
};

class Throwing : public JobTest {
 public:
  /// `trip` gives the text that arrived. It must be whole, or else the throw must come out, once.
  void sweep(const Callback<std::string()>& trip) {
    sweep_throws([&](auto light) {
      std::string text;
      light();
      const std::string thrown = thrown_by([&] { text = trip(); });
      const bool has_blown = Fuse::put_out();
      EXPECT_EQ(thrown, has_blown ? "brittle" : "nothing");
      EXPECT_EQ(text, has_blown ? "" : "whole");
      expect_run("");
      return has_blown;
    });
  }

  const Brittle value{"whole"};
  Owned<Echo> echo = solo::make<Echo>(loop);
  Remote<Echo> remote = echo.remote();
};

TEST_F(Throwing, THR_10_a_call_which_also_gives_its_room_back) {
  remote.set_call_limit(1);
  sweep([&] {
    const auto job = remote.call(&Echo::at_once, value);
    loop.run();
    return job.get().text;
  });
}

TEST_F(Throwing, THR_10_a_job_that_is_awaited_or_read_through_a_future) {
  sweep([&] { return loop.run(remote.call(&Echo::later, value)).text; });
  sweep([&] {
    auto future = remote.call(&Echo::later, value).future();
    loop.run();
    return future.get().text;
  });
}

TEST_F(Throwing, THR_10_offloaded_work) {
  sweep([&] { return loop.run(offload([copy = value] { return copy; })).text; });
}

TEST_F(Throwing, THR_10_a_callback) {
  const auto answer = [&](const Completer<Brittle>& done) { done(value); };
  sweep([&] { return loop.run(from_callback<Brittle>(answer)).text; });
}

}  // namespace throwing_test
