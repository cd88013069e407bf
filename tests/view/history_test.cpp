#include <random>
#include <vector>

#include "view/shop.hpp"

namespace history_test {

using namespace shop_fixture;

class Undo : public ShopTest {
 public:
  void type(const char* letters, Key merge_key = {}) const {
    history.update(shop->state_part(&Goods::title), {letters, std::move(merge_key)},
                   append(letters));
  }
  void edit(const Callback<void(Stock&)>& change, Key merge_key = {}) const {
    history.update(shop->state_part(&Goods::stock), {.merge_key = std::move(merge_key)}, change);
  }
  std::string title() const { return shop->current_state()->title; }
  /// The steps, with `|` at the position and `*` where it is clean.
  std::string steps() const {
    const HistoryState state = history.state().value();
    std::string line;
    for (std::size_t at = 0; at <= state.texts.size(); ++at) {
      if (state.clean_position == at) line += "*";
      if (state.position == at) line += "|";
      if (at < state.texts.size()) line += state.texts[at];
    }
    return line;
  }

  History history{*shop};
};

TEST_F(Undo, HIS_1_only_chosen_writes_are_steps_and_a_new_one_drops_those_to_redo) {
  const auto menu = history.state().subscribe(
      [&](const HistoryState& now) { log(now.undo_text() + "<>" + now.redo_text()); });
  type("a");
  write([](Goods& goods) { goods.note = "kept"; });
  type("b");
  EXPECT_TRUE(history.undo() && history.undo() && !history.undo());
  EXPECT_EQ(title() + shop->current_state()->note, "kept");
  EXPECT_TRUE(history.redo());
  type("c");
  EXPECT_FALSE(history.redo());
  EXPECT_EQ(title() + " " + steps(), "ac *ac|");
  expect_log("a<>, b<>, a<>b, <>a, a<>b, c<>");
  history.go_to(0);
  EXPECT_EQ(title(), "");
  EXPECT_THROW(history.go_to(3), ArgumentError);
  expect_log("a<>c, <>a");
}

TEST_F(Undo, HIS_2_the_oldest_step_is_forgotten_and_the_clean_position_follows) {
  EXPECT_THROW(History(*shop, {.limit = 0}), ArgumentError);
  history = History(*shop, {.limit = 2});
  type("a");
  history.mark_clean();
  type("b");
  EXPECT_EQ(steps(), "a*b|");
  type("c");
  EXPECT_EQ(steps(), "*bc|");
  type("d");
  EXPECT_EQ(steps(), "cd|");
  history.mark_clean();
  history.undo();
  type("e");
  EXPECT_EQ(steps(), "ce|");
  history.mark_clean();
  history.clear();
  EXPECT_EQ(steps(), "*|");
}

TEST_F(Undo, HIS_3_neighbours_merge_by_key_unless_something_has_come_between) {
  history = History(*shop, {.merge_within = 1s});
  type("a", "typing");
  loop.advance(1s);
  type("b", "typing");
  loop.advance(1001ms);
  type("c", "typing");
  history.seal();
  type("d", "typing");
  type("e", "other");
  history.undo();
  type("f", "typing");
  history.update(shop->state_part(&Goods::note), {"n", "typing"}, append("n"));
  EXPECT_EQ(steps(), "*acdfn|");
  history.go_to(1);
  EXPECT_EQ(title(), "ab");
  history.undo();
  EXPECT_EQ(title(), "");
}

TEST_F(Undo, HIS_4_undoing_a_write_of_a_table_leaves_the_other_rows_alone) {
  edit([](Stock& stock) { stock.update(1, append("x")); }, "drag");
  write([](Goods& goods) { goods.stock.insert(0, 3, "c"); });
  edit([](Stock& stock) { stock.erase(2), stock.set(4, "d"); }, "drag");
  write([](Goods& goods) { goods.stock.update(3, append("w")), goods.stock.insert(0, 5, "e"); });
  EXPECT_EQ(stock(), "5e 3cw 1ax 4d");
  history.undo();
  EXPECT_EQ(stock() + " " + steps(), "5e 3cw 1a 2b *|");
  history.redo();
  EXPECT_EQ(stock(), "5e 3cw 1ax 4d");
}

TEST_F(Undo, HIS_4_random_steps_are_undone_exactly_beside_a_row_that_others_write) {
  std::mt19937 dice(2);
  const auto own_rows = [&] {
    return text(shop->current_state()->stock.filtered([](const auto& row) { return row.id != 1; }));
  };
  std::vector<std::string> versions{own_rows()};
  for (int step = 0; step < 80; ++step) {
    for (int part = 0; part < 2; ++part) {
      edit(
          [&](Stock& stock) {
            for (int count = 0; count < 3; ++count) {
              const int id = 2 + static_cast<int>(dice() % 12);
              const auto roll = dice() % 4;
              roll == 0 ? void(stock.erase(id)) : stock.set(id, "v" + std::to_string(step));
              // Row 1 stays first, and so is no part of a step.
              if (roll == 1) stock.move(id, 1 + dice() % (stock.size() - 1));
            }
          },
          step);
      write([](Goods& goods) { goods.stock.update(1, append("w")); });
    }
    versions.push_back(own_rows());
  }
  for (int jump = 0; jump < 30; ++jump) {
    const std::size_t position = dice() % versions.size();
    history.go_to(position);
    ASSERT_EQ(own_rows(), versions[position]);
    ASSERT_EQ(shop->current_state()->stock.find(1)->size(), 161U);
  }
}

TEST_F(Undo, HIS_5_a_recorded_step_may_call_the_method_that_records) {
  std::function<void(const std::string&)> rename = [&](const std::string& name) {
    history.record({"r", "name"}, [&, old = title()] { rename(old); }, [&, name] { rename(name); });
    write([&](Goods& goods) { goods.title = name; });
  };
  rename("a");
  rename("b");
  history.undo();
  EXPECT_EQ(title() + steps(), "*|r");
  history.redo();
  EXPECT_EQ(title() + steps(), "b*r|");
}

TEST_F(Undo, HIS_6_a_step_that_throws_or_reenters_leaves_the_position) {
  EXPECT_THROW(edit([](Stock&) { throw Boom(); }), Boom);
  EXPECT_THROW(edit([&](Stock&) { write([](Goods&) {}); }), StateError);
  history.record({"t"}, throws("undo"), [] {});
  EXPECT_THROW(history.undo(), Boom);
  history.record({"r"}, [&] { history.clear(); }, [] {});
  EXPECT_THROW(history.undo(), StateError);
  EXPECT_EQ(steps(), "*tr|");
}

TEST_F(Undo, HIS_6_no_step_runs_once_the_controller_has_finished_closing) {
  history.record({}, log.note("undone"), [] {});
  const auto menu = history.state().subscribe([] {});
  loop.run(shop->close());
  EXPECT_FALSE(history.undo() || menu.is_active());
  const auto part = shop->state_part();
  shop.reset();
  EXPECT_FALSE(history.undo());
  EXPECT_THROW(part.get(), StateError);
}

}  // namespace history_test
