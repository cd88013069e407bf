#include <algorithm>
#include <random>
#include <vector>

#include "support/brittle.hpp"
#include "view/shop.hpp"

namespace optimistic_test {

using namespace shop_fixture;

class Edits : public ShopTest {
 public:
  Optimistic<std::string> title{shop->state_part(&Goods::title)};
  Optimistic<Stock> rows{shop->state_part(&Goods::stock)};
  Subscription heard_title = title.shown().subscribe([this](const auto& now) { log("=" + now); });
  Subscription heard_rows = rows.shown().subscribe([this](const Stock& now) { log(text(now)); });
};

TEST_F(Edits, OPT_1_an_edit_shows_at_once_and_is_written_before_anybody_goes_on) {
  const auto job = title.edit(shop->enqueue(succeeds(1s)), append("x"));
  shop->enqueue([&](StateContext<Goods> ctx) { log("next sees " + ctx.state()->title); });
  spawn(loop, [&](JobContext) -> Task<> {
    co_await job;
    log("waiter sees " + shop->current_state()->title);
  });
  expect_log("=x");
  EXPECT_EQ(shop->current_state()->title, "");
  expect_run("next sees x, waiter sees x");
  EXPECT_EQ(title.pending(), 0U);

  title.edit(job, append("y"));
  expect_log("=xy");
}

TEST_F(Edits, OPT_2_it_is_taken_back_however_else_the_job_ends) {
  const auto refuses = [](const Goods&) { return false; };
  title.edit(shop->enqueue(fails_after(1s)), append("f"));
  title.edit(shop->enqueue({.timeout = 1s}, succeeds(2s)), append("t"));
  title.edit(shop->enqueue({.can_start = refuses}, succeeds(1s)), append("r"));
  const auto removed = title.edit(shop->enqueue(succeeds(1s)), append("q"));
  expect_log("=f, =ft, =ftr, =ftrq");
  shop->queue().remove(removed);
  title.edit(removed, append("never"));
  expect_run("=ftr, =tr, =r, =");
  EXPECT_EQ(shop->revision(), 0U);
}

TEST_F(Edits, OPT_3_taking_one_back_keeps_the_other_edits_and_writes) {
  rows.edit(start(fails_after(1s)), 1, append("F"));
  rows.edit(start(succeeds(2s)), 1, append("S"));
  write([](Goods& goods) {
    goods.stock.update(1, append("w"));
    goods.stock.insert(0, 3, "c");
  });
  expect_log("1aF 2b, 1aFS 2b, 3c 1awFS 2b");
  expect_after(1s, "3c 1awS 2b");
  loop.run();
  log.take();
  EXPECT_EQ(stock(), "3c 1awS 2b");
}

TEST_F(Edits, OPT_4_an_edit_that_throws_is_reported_and_does_not_show) {
  title.edit(start(succeeds(2s)), append("x"));
  title.edit(start(fails_after(1s)), [](std::string& value) { value += "half", throw Boom(); });
  expect_run("=x, uncaught boom");
  title.edit(start(succeeds(1s)), [](std::string& value) { value += "half", throw Boom(); });
  expect_run("uncaught boom, uncaught boom");
  EXPECT_EQ(title.value() + shop->current_state()->title, "xx");
}

TEST_F(Edits, OPT_4_a_copy_that_throws_leaves_no_edit_pending_and_none_made_twice) {
  struct Holder : Controller<Brittle> {
    using Controller::Controller, Controller::enqueue, Controller::state_part;
  };
  sweep_throws([&](auto light) {
    loop.on_uncaught([](const Failed&) {});
    const auto holder = solo::make<Holder>(loop, Brittle(""));
    const Optimistic edits(holder->state_part());
    const auto heard = edits.shown().subscribe([] {});
    light();
    for (const char* letter : {"a", "b"}) {
      thrown_by([&] {
        edits.edit(holder->enqueue([](StateContext<Brittle>) {}),
                   [letter](Brittle& value) { value.text += letter; });
      });
    }
    loop.run();
    const bool has_blown = Fuse::put_out();
    const std::string written = holder->current_state()->text;
    EXPECT_TRUE(written == "ab" || (has_blown && (written == "a" || written == "b"))) << written;
    EXPECT_EQ(edits.pending(), 0U);
    EXPECT_EQ(edits.value().text, written);
    return has_blown;
  });
}

TEST_F(Edits, OPT_5_once_the_owner_has_gone_nobody_is_told) {
  title.edit(start(succeeds(1s)), append("x"));
  title.shown().subscribe(log.note("detached")).detach();
  expect_after(1ms, "=x");
  shop.reset();
  expect_run("");
  EXPECT_FALSE(heard_title.is_active());
  EXPECT_EQ(title.pending(), 0U);
  EXPECT_THROW(title.value(), StateError);
}

TEST_F(Edits, OPT_6_many_edits_of_rows_are_each_made_a_few_times) {
  constexpr int count = 300;
  heard_rows = rows.shown().subscribe([] {});
  write([](Goods& goods) {
    for (int id = 0; id < count; ++id) goods.stock.set(id, "");
  });
  int calls = 0;
  const auto counted = [&calls](std::string&) { ++calls; };
  for (int id = 0; id < count; ++id) {
    rows.edit(shop->enqueue(id % 3 == 0 ? fails_after(1ms) : succeeds(1ms)), id, counted);
    shop->enqueue([](StateContext<Goods> ctx) {
      ctx.update([](Goods& goods) { goods.stock.set(-1, "unrelated"); });
    });
  }
  for (int again = 0; again < count; ++again) rows.edit(shop->enqueue(succeeds(1ms)), 1, counted);
  loop.run();
  EXPECT_LE(calls, 4 * count);
}

TEST_F(Edits, OPT_3_what_shows_is_always_the_state_with_the_pending_edits) {
  using Change = Callback<void(Stock&)>;
  std::mt19937 dice(1);
  std::vector<std::pair<Job<>, Change>> made;
  Stock heard = rows.value();
  heard_rows = rows.shown().subscribe([&](const Stock& now) { heard = now; });
  for (int step = 0; step < 1500 && !HasFailure(); ++step) {
    const int id = static_cast<int>(dice() % 6);
    const auto mark = [step](std::string& row) {
      row = row.substr(row.size() / 2) += std::to_string(step);
    };
    const Change of_row = [id, mark](Stock& stock) { stock.update(id, mark); };
    const Change of_table = [id, step](Stock& stock) {
      if (step % 2 == 0 && stock.move(id, 0)) return;
      if (!stock.erase(id)) stock.insert(0, id, "new");
    };
    const auto span = std::chrono::milliseconds(dice() % 8);
    const auto job = [&] { return start(dice() % 3 == 0 ? fails_after(span) : succeeds(span)); };
    if (const auto roll = dice() % 20; roll < 8) {
      made.emplace_back(rows.edit(job(), id, mark), of_row);
    } else if (roll == 8) {
      made.emplace_back(rows.edit(job(), of_table), of_table);
    } else if (roll < 13) {
      write([&](Goods& goods) { (roll < 11 ? of_row : of_table)(goods.stock); });
    } else {
      loop.advance(1ms);
    }
    std::erase_if(made, [](const auto& edit) { return edit.first.is_finished(); });
    Stock expected = shop->current_state()->stock;
    for (const auto& edit : made) edit.second(expected);
    EXPECT_EQ(text(heard), text(expected)) << "at step " << step;
  }
  heard_rows.cancel();
}

}  // namespace optimistic_test
