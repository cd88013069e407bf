// Controllers in front of a device.

#include <memory>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "scenarios/scenario.hpp"

namespace recorder {

using namespace scenario;

enum class State { idle, recording };

class Recorder : public solo::Controller<State> {
 public:
  Recorder(const solo::Init& init, Remote& device, support::Log& log)
      : Controller(init, State::idle), device_(device), log_(log) {}

  Job<> record() {
    return enqueue([this](Context<> ctx) -> Task<> {
      co_await ctx.join(device_.call("start"));
      ctx.emit(State::recording);
      co_await ctx.join(device_.call("arm meter"));
    });
  }

 private:
  void on_change(const solo::Transition<State>& /*change*/) override { log_("own hook"); }

  Remote& device_;
  support::Log& log_;
};

struct BrokenAnalytics : solo::Observer {
  void on_change(const solo::AnyController& /*from*/,
                 const solo::AnyTransition& /*change*/) override {
    throw std::runtime_error("analytics");
  }
};

TEST_F(Scenario, S_2_an_observer_that_throws_reaches_only_the_uncaught_handler) {
  loop.set_observer(std::make_shared<BrokenAnalytics>());
  loop.on_uncaught([&](const solo::Failed& failure) { log("uncaught " + failure.message()); });
  const auto recorder = solo::make<Recorder>(loop, remote, log);
  const auto job = recorder->record();
  EXPECT_EQ(run(), "start, uncaught analytics, own hook, arm meter");
  EXPECT_EQ(*recorder->current_state(), State::recording);
  EXPECT_EQ(job.outcome_text(), "Done()");
}

}  // namespace recorder

namespace player {

using namespace scenario;

struct Deck {
  Task<> seek(int position, std::stop_token stop) {
    const std::stop_callback on_stop(stop, log.note("told to stop"));
    co_await remote.call("seek " + std::to_string(position));
    log("returned");
  }

  Remote& remote;
  support::Log& log;
};

/// The state is the position.
class Player : public solo::Controller<int> {
 public:
  Player(const solo::Init& init, Deck& deck) : Controller(init, 0), deck_(deck) {}

  Job<> play() { return command("play"); }
  Job<> pause() { return command("pause"); }
  Job<> seek(int position) {
    return enqueue({.key = "seek", .policy = Policy::restart},
                   [this, position](Context<> ctx) -> Task<> {
                     co_await ctx.join(deck_.seek(position, ctx.stop_token()));
                     ctx.emit(position);
                   });
  }

 private:
  Job<> command(const char* name) {
    return enqueue([this, name](Context<> ctx) { return ctx.join(deck_.remote.call(name)); });
  }

  Deck& deck_;
};

TEST_F(Scenario, S_5_only_the_newest_seek_of_a_burst_reaches_the_device) {
  Deck deck{remote, log};
  const auto player = solo::make<Player>(loop, deck);
  player->play();
  const std::vector superseded{player->seek(1), player->seek(2)};
  player->seek(3);
  player->pause();
  EXPECT_EQ(run(), "play, seek 3, returned, pause");
  for (const auto& seek : superseded) EXPECT_EQ(seek.outcome_text(), "Cancelled(replaced)");
}

TEST_F(Scenario, S_5_a_seek_in_progress_is_told_to_stop_and_returns_before_the_next) {
  Deck deck{remote, log};
  const auto player = solo::make<Player>(loop, deck);
  const auto first = player->seek(1);
  loop.advance(5ms);
  player->seek(2);
  EXPECT_EQ(log.take(), "seek 1, told to stop");
  EXPECT_EQ(run(), "returned, seek 2, returned");
  EXPECT_EQ(first.outcome_text(), "Cancelled(replaced)");
  EXPECT_EQ(*player->current_state(), 2);
}

}  // namespace player

namespace map_view {

using namespace scenario;

struct State {
  int position = 0;
  int zoom = 1;
};

class Map : public solo::Controller<State> {
 public:
  Map(const solo::Init& init, Remote& view) : Controller(init, {}), view_(view) {}

  Job<> move_to(int position) { return animate("move", &State::position, position); }
  Job<> zoom_to(int zoom) { return animate("zoom", &State::zoom, zoom); }

 private:
  Job<> animate(const std::string& name, int State::* member, int target) {
    return enqueue({.key = name, .policy = Policy::restart}, [=, this](Context<> ctx) -> Task<> {
      co_await view_.call(name + " " + std::to_string(target));
      ctx.update([&](State& state) { state.*member = target; });
    });
  }

  Remote& view_;
};

TEST_F(Scenario, S_6_a_new_move_stops_the_one_under_way_and_leaves_the_zoom_alone) {
  const auto map = solo::make<Map>(loop, remote);
  map->move_to(1);
  loop.advance(5ms);
  map->move_to(2);
  map->move_to(3);
  map->zoom_to(4);
  EXPECT_EQ(run(), "move 1, move 3, zoom 4");
  EXPECT_EQ(loop.elapsed(), 25ms);
  EXPECT_EQ(map->current_state()->position, 3);
  EXPECT_EQ(map->current_state()->zoom, 4);
}

}  // namespace map_view

namespace bluetooth {

using namespace scenario;

struct Disconnected {};
struct Connected {};

class Headset : public solo::Controller<std::variant<Disconnected, Connected>> {
 public:
  Headset(const solo::Init& init, Remote& device)
      : Controller(init, Disconnected{}), device_(device) {}

  Job<> connect() {
    return enqueue({.cancellable = false}, [this](Context<Disconnected> ctx) -> Task<> {
      co_await device_.call("connect");
      ctx.emit(Connected{});
    });
  }
  Job<> read_battery() {
    return enqueue({.key = "battery"},
                   [this](Context<Connected> ctx) { return ctx.join(device_.call("read")); });
  }
  Job<> rename() {
    return enqueue({.cancellable = false},
                   [this](Context<Connected>) { return device_.call("rename"); });
  }
  Job<> disconnect() {
    queue().remove_where(solo::has_key("battery"));
    return enqueue({.cancellable = false}, [this](Context<Connected> ctx) -> Task<> {
      co_await device_.call("disconnect");
      ctx.emit(Disconnected{});
    });
  }

 private:
  Remote& device_;
};

TEST_F(Scenario, S_7_a_disconnect_drops_the_queued_read_for_good_and_keeps_the_rename) {
  const auto headset = solo::make<Headset>(loop, remote);
  headset->connect();
  const auto read = headset->read_battery();
  headset->rename();
  headset->disconnect();
  const auto late_read = headset->read_battery();
  headset->connect();
  EXPECT_EQ(run(), "connect, rename, disconnect, connect");
  EXPECT_EQ(read.outcome_text(), "Cancelled(manual)");
  EXPECT_EQ(late_read.outcome_text(), "Cancelled(rules: is not Connected)");
}

TEST_F(Scenario, S_7_a_read_that_is_running_ends_normally) {
  const auto headset = solo::make<Headset>(loop, remote);
  headset->connect();
  const auto read = headset->read_battery();
  loop.advance(15ms);
  headset->disconnect();
  EXPECT_EQ(run(), "connect, read, disconnect");
  EXPECT_EQ(read.outcome_text(), "Done()");
}

TEST_F(Scenario, S_7_an_unforced_cancel_all_spares_all_but_the_read) {
  const auto headset = solo::make<Headset>(loop, remote);
  headset->connect();
  headset->rename();
  headset->disconnect();
  const auto read = headset->read_battery();
  headset->cancel_all();
  EXPECT_EQ(run(), "connect, rename, disconnect");
  EXPECT_EQ(read.outcome_text(), "Cancelled(manual)");
}

}  // namespace bluetooth

namespace firmware {

using namespace scenario;

struct Working {
  int last_chunk = -1;
};
struct Broken {};

class Updater : public solo::Controller<std::variant<Working, Broken>> {
 public:
  Updater(const solo::Init& init, Remote& device) : Controller(init, Working{}), device_(device) {}

  Job<> flash(int first, int last) {
    return enqueue({.key = "flash", .policy = Policy::restart},
                   [=, this](Context<Working> ctx) -> Task<> {
                     for (int chunk = first; chunk <= last; ++chunk) {
                       co_await ctx.join(device_.call(std::to_string(chunk)));
                       ctx.emit(Working{chunk});
                     }
                   });
  }
  void device_broke() { external_set_state(Broken{}); }

 private:
  Remote& device_;
};

TEST_F(Scenario, S_10_a_new_image_takes_over_between_two_writes) {
  const auto updater = solo::make<Updater>(loop, remote);
  const auto old = updater->flash(0, 5);
  loop.advance(15ms);
  updater->flash(100, 105);
  EXPECT_EQ(run(), "0, 1, 100, 101, 102, 103, 104, 105");
  EXPECT_EQ(loop.elapsed(), 80ms);
  EXPECT_EQ(old.outcome_text(), "Cancelled(replaced)");
}

TEST_F(Scenario, S_10_a_device_that_breaks_gets_no_further_write_and_stays_broken) {
  const auto updater = solo::make<Updater>(loop, remote);
  const auto job = updater->flash(0, 5);
  loop.advance(25ms);
  updater->device_broke();
  EXPECT_EQ(run(), "0, 1, 2");
  EXPECT_EQ(job.outcome_text(), "Cancelled(rules: is not Working)");
  EXPECT_TRUE(std::holds_alternative<Broken>(*updater->current_state()));
}

}  // namespace firmware

namespace preview {

using namespace scenario;

struct Buffer {
  std::string clip;
};

/// Decoding cannot be stopped, and clip 1 is the slow one.
struct Decoder {
  Task<Buffer> open(std::string clip) {
    log("open " + clip);
    co_await solo::sleep(clip == "1" ? 50ms : 10ms);
    log(clip + " ready");
    co_return Buffer{clip};
  }
  std::string sample(const Buffer& buffer) {
    log(buffer.clip + " sampled");
    return "waveform " + buffer.clip;
  }
  void release(const Buffer& buffer) { log(buffer.clip + " released"); }

  support::Log& log;
};

class Preview : public solo::Controller<std::string> {
 public:
  Preview(const solo::Init& init, Decoder& decoder) : Controller(init, ""), decoder_(decoder) {}

  Job<> show(const std::string& clip) {
    return enqueue({.key = "show", .policy = Policy::restart},
                   [this, clip](Context<> ctx) -> Task<> {
                     const Buffer& buffer = co_await ctx.abandonable(
                         decoder_.open(clip),
                         solo::dispose([this](Buffer& opened) { decoder_.release(opened); }));
                     ctx.emit(decoder_.sample(buffer));
                   });
  }

 private:
  Decoder& decoder_;
};

TEST_F(Scenario, S_11_only_the_newest_clip_is_shown_and_each_buffer_is_released_once) {
  Decoder decoder{log};
  const auto preview = solo::make<Preview>(loop, decoder);
  preview->show("1");
  loop.advance(5ms);
  preview->show("2");
  EXPECT_EQ(run(), "open 1, open 2, 2 ready, 2 sampled, 2 released, 1 ready, 1 released");
  EXPECT_EQ(*preview->current_state(), "waveform 2");
}

TEST_F(Scenario, S_11_a_buffer_that_arrives_after_the_close_and_the_owners_end_is_released) {
  Decoder decoder{log};
  auto preview = solo::make<Preview>(loop, decoder);
  preview->show("1");
  loop.advance(5ms);
  loop.run(preview->close());
  preview.reset();
  EXPECT_EQ(log.take(), "open 1");
  EXPECT_EQ(run(), "1 ready, 1 released");
}

}  // namespace preview
