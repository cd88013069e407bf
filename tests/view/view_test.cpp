#include <cmath>
#include <solo/view.hpp>
#include <string_view>
#include <thread>

#include "job/fixture.hpp"
#include "support/brittle.hpp"

namespace view_test {

using namespace job_fixture;

struct Weather {
  int degrees = 0;
  bool is_raining = false;
};

class Station : public Controller<Weather> {
 public:
  Station(Init init, Log& log, int degrees = 0) : Controller(init, {degrees}), log_(log) {}

  void set(int degrees, bool is_raining = false) {
    external_set_state(Weather{degrees, is_raining});
  }
  void set_later(int degrees) {
    enqueue([=](Context<> ctx) { ctx.emit(Weather{degrees}); });
  }
  using Controller::has_listeners;
  bool reporter_throws = false;

 private:
  void on_listener_error(const Failed& failure) override {
    log_("reported " + failure.message());
    if (reporter_throws) throw Boom("reporter");
  }
  Log& log_;
};

class Ui : public JobTest {
 public:
  Callback<void(int)> show(const char* prefix = "") {
    return [this, prefix](int value) { log(prefix + std::to_string(value)); };
  }
  Callback<void(const Weather&)> draw() {
    return [this](const Weather& now) { log(std::to_string(now.degrees)); };
  }
  /// A reaction that takes a second, and fails for 13.
  Callback<Task<>(Ctx, const Weather&)> react() {
    return [this](Ctx ctx, const Weather& then) -> Task<> {
      log("begin " + std::to_string(then.degrees));
      ctx.on_cancel([this](const Cancelled& why) { log(why.reason().name()); });
      ctx.on_discard(slowly(100ms, "tidied"));
      co_await sleep(1s);
      if (then.degrees == 13) throw Boom();
      log("end " + std::to_string(then.degrees));
    };
  }
  /// What a reactor does with 1, and then with 2 and 3 while it reacts to that.
  std::string reactions(ReactionMode mode) {
    const Reactor<Weather> reactor(*station, {.mode = mode}, react());
    station->set(1);
    loop.advance(1ms);
    station->set(2);
    station->set(3);
    loop.run();
    return log.take();
  }

  Owned<Station> station = solo::make<Station>(loop, log);
  Owned<Station> other = solo::make<Station>(loop, log, 50);
};

TEST_F(Ui, UI_1_listeners_hear_every_write_and_their_errors_are_reported) {
  const auto first = station->subscribe(throws("listener"));
  const auto second = station->subscribe(draw());
  station->set(0);
  expect_log("reported listener, 0");
  station->reporter_throws = true;
  station->set(1);
  expect_log("reported listener, uncaught listener, uncaught reporter, 1");
}

TEST_F(Ui, UI_2_a_view_draws_every_change_of_its_present_controller) {
  {
    View view(*station, draw());
    station->set(0);
    view.set_source(*station);
    view.set_source(*other);
    station->set(1);
    other->set(51);
    expect_log("0, 0, 50, 51");
  }
  EXPECT_FALSE(other->has_listeners());
}

TEST_F(Ui, UI_2_a_view_of_a_closed_controller_draws_its_final_state) {
  loop.run(other->close());
  const View view(*other, draw());
  expect_log("50");
}

TEST_F(Ui, UI_3_a_selection_tells_only_of_changes) {
  // [select]
  auto degrees = solo::select(*station, &Weather::degrees);
  auto subscription = degrees.subscribe([&](int value) { log(std::to_string(value)); });
  station->set(0, /*is_raining=*/true);  // Not heard.
  station->set(5);
  // [/select]
  expect_log("5");
}

TEST_F(Ui, UI_3_changed_compares_with_the_value_last_accepted) {
  const auto far = [](int accepted, int fresh) { return std::abs(fresh - accepted) >= 5; };
  const auto degrees = select(*station, &Weather::degrees, far);
  const auto subscription = degrees.subscribe(show());
  for (const int value : {3, 6, 9}) station->set(value);
  expect_log("6");
  EXPECT_EQ(degrees.value(), 6);
}

TEST_F(Ui, UI_4_a_selection_listens_only_while_it_has_listeners) {
  int selections = 0;
  const auto degrees =
      select(*station, [&](const Weather& now) { return ++selections, now.degrees; });
  station->set(1);
  EXPECT_EQ(selections, 0);
  EXPECT_EQ(degrees.value() + degrees.value(), 2);
  EXPECT_EQ(selections, 2);

  auto first = degrees.subscribe(show("a"));
  auto second = degrees.subscribe(show("b"));
  selections = 0;
  station->set(2);
  EXPECT_EQ(degrees.value(), 2);
  EXPECT_EQ(selections, 1);
  expect_log("a2, b2");

  first.cancel();
  EXPECT_TRUE(station->has_listeners());
  second.cancel();
  EXPECT_FALSE(station->has_listeners());

  first = degrees.subscribe(show());
  loop.run(station->close());
  EXPECT_FALSE(first.is_active());
  EXPECT_FALSE(degrees.subscribe(show()).is_active());
  EXPECT_EQ(degrees.value(), 2);
  station.reset();
  EXPECT_THROW(degrees.value(), StateError);
}

TEST_F(Ui, F_7_a_selections_listener_may_replace_itself_or_drop_the_controller) {
  const auto degrees = select(*station, &Weather::degrees);
  Subscription subscription;
  subscription = degrees.subscribe([&] {
    subscription.cancel();
    subscription = degrees.subscribe([&](int value) {
      station.reset();
      log(std::to_string(value));
    });
  });
  station->set(1);
  station->set_later(2);
  expect_run("2");
  EXPECT_FALSE(subscription.is_active());
}

TEST_F(Ui, UI_5_a_selector_that_throws_is_reported_and_the_write_stands) {
  const auto picky = [](const Weather& now) {
    return now.degrees == 1 ? throw Boom() : now.degrees;
  };
  const auto subscription = select(*station, picky).subscribe(show());
  station->set(1);
  EXPECT_EQ(station->current_state()->degrees, 1);
  station->set(2);
  expect_log("reported boom, 2");
}

TEST_F(Ui, UI_6_a_selector_view_takes_new_functions_without_resubscribing) {
  SelectorView view(*station, &Weather::degrees, show("view "));
  const auto later = station->subscribe(draw());
  station->set(0, true);
  view.set_selector([](const Weather& now) { return now.degrees * 2; });
  expect_log("view 0, 0");
  view.set_selector([](const Weather& now) { return now.degrees + 10; });
  station->set(1);
  expect_log("view 10, view 11, 1");
}

TEST_F(Ui, UI_7_a_set_cancels_its_members_and_later_ones) {
  SubscriptionSet set;
  set.add(station->subscribe(draw()));
  set.add(select(*station, &Weather::degrees).subscribe(show()));
  station->set(1);
  set.cancel();
  set.cancel();
  set.add(station->subscribe(draw()));
  station->set(2);
  expect_log("1, 1");
}

TEST_F(Ui, UI_8_a_reactor_runs_later_with_the_state_of_each_wanted_change) {
  // [reactor]
  const auto rain_began = [](const Weather& before, const Weather& now) {
    return now.is_raining && !before.is_raining;
  };
  solo::Reactor warning(*station, {.mode = solo::ReactionMode::restart, .listen_when = rain_began},
                        [&](solo::JobContext, const Weather& then) -> solo::Task<> {
                          log("rain at " + std::to_string(then.degrees));
                          co_await solo::sleep(3s);
                          log("hide");
                        });
  // [/reactor]
  expect_run("");
  station->set(4, true);
  station->set(5, true);
  expect_log("");
  expect_run("rain at 4, hide");
}

TEST_F(Ui, UI_9_the_mode_decides_what_becomes_of_changes_during_a_reaction) {
  using enum ReactionMode;
  EXPECT_EQ(reactions(concurrent), "begin 1, begin 2, begin 3, end 1, end 2, end 3");
  EXPECT_EQ(reactions(sequential), "begin 1, end 1, begin 2, end 2, begin 3, end 3");
  EXPECT_EQ(reactions(droppable), "begin 1, end 1");
  EXPECT_EQ(reactions(keep_latest), "begin 1, end 1, begin 3, end 3");
}

TEST_F(Ui, UI_10_restart_cancels_and_waits_for_the_end) {
  EXPECT_EQ(reactions(ReactionMode::restart), "begin 1, replaced, tidied, begin 3, end 3");
}

TEST_F(Ui, UI_11_swapping_or_destroying_a_reactor_drops_and_cancels) {
  std::optional<Reactor<Weather>> reactor;
  reactor.emplace(*station, ReactorOptions<Weather>{ReactionMode::sequential}, react());
  station->set(1);
  station->set(2);
  expect_after(1ms, "begin 1");
  reactor->set_source(*station);
  reactor->set_source(*other);
  station->set(3);
  other->set(51);
  other->set(52);
  expect_after(500ms, "manual, tidied, begin 51");
  reactor.reset();
  expect_run("manual, tidied");
}

TEST_F(Ui, UI_11_errors_are_reported_and_later_changes_still_react) {
  const auto picky = [](const Weather&, const Weather& now) {
    return now.degrees != 7 || (throw Boom("when"), false);
  };
  const Reactor reactor(*station, {ReactionMode::sequential, picky}, react());
  for (const int value : {7, 13, 1}) station->set(value);
  expect_run("reported when, begin 13, reported boom, tidied, begin 1, end 1");
}

TEST_F(Ui, UI_12_views_close_nothing_and_hear_writes_until_closing_finishes) {
  {
    const View passing(*station, [](const Weather&) {});
  }
  EXPECT_FALSE(station->is_closed());
  const View view(*station, draw());
  station->set_later(1);
  station->close(CloseMode::drain);
  expect_run("0, 1");
  EXPECT_FALSE(station->has_listeners());
  station.reset();
  view.redraw();
}

template <class S>
struct Holder : Controller<S> {
  using Controller<S>::Controller;
  using Controller<S>::external_set_state;
};

TEST_F(Ui, UI_3_a_listener_hears_each_value_though_an_earlier_one_has_written_over_it) {
  const auto again = station->subscribe([&](const Weather& now) {
    if (now.degrees == 1) station->set(2);
  });
  const auto subscription = select(*station, &Weather::degrees).subscribe(show());
  const View view(*station, draw());
  station->set(1);
  expect_log("0, 1, 1, 2, 2");
}

TEST_F(Ui, UI_13_a_selected_value_may_point_into_the_state) {
  const auto text = solo::make<Holder<std::string>>(loop, std::string(40, 'a'));
  const auto initial = [](const std::string& all) { return std::string_view(all).substr(0, 1); };
  const auto show_text = [&](std::string_view shown) { log(shown); };
  const auto by_equality = select(*text, initial);
  const auto by_test = select(*text, initial, std::not_equal_to());
  const auto first = by_equality.subscribe(show_text);
  const auto second = by_test.subscribe(show_text);
  const SelectorView view(*text, initial, show_text);
  for (int write = 0; write < 4; ++write) text->external_set_state(std::string(40, 'a'));
  const std::vector<std::string> reuse_of_memory(8, std::string(40, 'z'));
  EXPECT_TRUE(by_equality.value() == "a" && by_test.value() == "a");
  text->external_set_state(std::string(40, 'b'));
  expect_log("a, b, b, b");
}

TEST_F(Ui, UI_5_after_a_copy_that_throws_each_view_is_right_by_the_next_write) {
  sweep_throws([&](auto light) {
    const auto text = solo::make<Holder<std::string>>(loop, "a");
    int errors = 0;
    loop.on_uncaught([&](const Failed&) { ++errors; });
    const auto brittle = [](const std::string& all) { return Brittle(all); };
    const auto selection = select(*text, brittle);
    const auto combined = combine(std::identity(), selection);
    std::string heard = "a", heard_combined = "a", drawn;
    const auto first = selection.subscribe([&](const Brittle& now) { heard = now.text; });
    const auto second = combined.subscribe([&](const Brittle& now) { heard_combined = now.text; });
    const SelectorView view(*text, brittle, [&](const Brittle& now) { drawn = now.text; });
    light();
    text->external_set_state("b");
    const bool has_blown = Fuse::put_out();
    EXPECT_EQ(errors, has_blown ? 1 : 0);
    EXPECT_EQ(selection.value().text + combined.value().text, heard + heard_combined);
    text->external_set_state("b");
    EXPECT_EQ(heard + heard_combined + drawn, "bbb");
    return has_blown;
  });
}

TEST_F(Ui, UI_11_a_reaction_whose_copy_of_the_state_throws_holds_up_no_other) {
  sweep_throws([&](auto light) {
    const auto text = solo::make<Holder<Brittle>>(loop, Brittle("-"));
    std::size_t ended = 0;
    loop.on_uncaught([&](const Failed&) { ++ended; });
    const Reactor reactor(*text, {.mode = ReactionMode::sequential},
                          [&](Ctx, Brittle then) -> Task<> {
                            co_await sleep(1ms);
                            ended += then.text.size();
                          });
    for (const char* letter : {"a", "b", "c"}) text->external_set_state(Brittle(letter));
    light();
    loop.run();
    EXPECT_EQ(ended, 3U);
    return Fuse::put_out();
  });
}

TEST_F(Ui, UI_11_a_reactor_may_be_destroyed_by_its_own_test_or_on_another_thread) {
  std::optional<Reactor<Weather>> reactor;
  const auto destroy = [&](const Weather&, const Weather&) { return reactor.reset(), true; };
  reactor.emplace(*station, ReactorOptions<Weather>{.listen_when = destroy}, react());
  station->set(1);
  expect_run("");

  reactor.emplace(*station, react());
  station->set(2);
  expect_after(1ms, "begin 2");
  std::jthread([&] { reactor.reset(); }).join();
  expect_run("manual, tidied");
  EXPECT_FALSE(station->has_listeners());
}

TEST_F(Ui, D_9_a_view_that_was_moved_from_says_so) {
  View view(*station, draw());
  SelectorView part(*station, &Weather::degrees, show());
  const auto taken = std::pair(std::move(view), std::move(part));
  // NOLINTBEGIN(bugprone-use-after-move)
  EXPECT_THROW(view.redraw(), StateError);
  EXPECT_THROW(view.set_source(*other), StateError);
  EXPECT_THROW(part.set_selector(&Weather::degrees), StateError);
  // NOLINTEND(bugprone-use-after-move)
  station->set(1);
  expect_log("0, 0, 1, 1");
}

class Combined : public Ui {
 public:
  static Selection<int> degrees_at(const Owned<Station>& at) {
    return select(*at, &Weather::degrees);
  }
  static std::string both(int a, int b) { return std::to_string(a) + "/" + std::to_string(b); }
  Subscription hear(const Selection<std::string>& selection) {
    return selection.subscribe([this](const std::string& text) { log(text); });
  }
};

TEST_F(Combined, UI_14_two_parts_of_one_write_change_together_also_when_nested) {
  const auto degrees = degrees_at(station);
  const auto doubled = combine([](int value) { return 2 * value; }, degrees);
  const auto pair = combine(both, degrees, doubled);
  const auto early =
      degrees.subscribe([&] { log("read " + combine(both, degrees, doubled).value()); });
  const auto heard = hear(pair);
  const auto late = doubled.subscribe(show());
  station->set(1);
  expect_log("read 1/2, 1/2, 2");
}

TEST_F(Combined, UI_14_writes_that_follow_from_one_write_are_heard_as_one) {
  const auto source = solo::make<Station>(loop, log);
  const auto heard = hear(combine(both, degrees_at(station), degrees_at(other)));
  const auto first = source->subscribe([&](const Weather& now) { station->set(now.degrees); });
  const auto second = source->subscribe([&](const Weather& now) { other->set(now.degrees); });
  source->set(1);
  expect_log("1/1");
  other->set(2);
  expect_log("1/2");
}

TEST_F(Combined, UI_14_a_listener_that_writes_gives_all_another_round) {
  const auto pair = combine(both, degrees_at(station), degrees_at(other));
  const auto mirror = pair.subscribe([&] { other->set(station->current_state()->degrees); });
  const auto heard = hear(pair);
  station->set(1);
  expect_log("1/50, 1/1");
}

TEST_F(Combined, UI_14_a_listener_that_spins_the_loop_does_not_hold_it_up) {
  const auto heard = hear(combine(both, degrees_at(station), degrees_at(other)));
  const auto dialog = station->subscribe([&] {
    loop.poll();
    log("closed");
  });
  station->set(1);
  expect_log("1/50, closed");
}

TEST_F(Combined, UI_15_the_function_runs_only_for_a_change_of_an_input) {
  const auto logged = [&](int a, int b) { return log("run"), both(a, b); };
  auto heard = hear(combine(logged, degrees_at(station), degrees_at(other)));
  station->set(0, true);
  expect_log("run");
  heard.cancel();
  EXPECT_FALSE(station->has_listeners() || other->has_listeners());

  solo::testing::TestLoop elsewhere;
  const auto stranger = solo::make<Station>(elsewhere, log);
  EXPECT_THROW(combine(both, degrees_at(station), degrees_at(stranger)), ArgumentError);
}

TEST_F(Combined, UI_15_it_outlasts_the_closing_of_one_controller_but_not_its_deletion) {
  const auto pair = combine(both, degrees_at(station), degrees_at(other));
  const auto heard = hear(pair);
  loop.run(station->close());
  other->set(1);
  station.reset();
  other->set(2);
  expect_log("0/1");
  EXPECT_FALSE(heard.is_active() || other->has_listeners());
  EXPECT_THROW(pair.value(), StateError);
}

}  // namespace view_test
