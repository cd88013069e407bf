#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <solo/view/table.hpp>
#include <string>
#include <thread>
#include <vector>

#include "support/brittle.hpp"

namespace table_test {

using solo::Table;
using solo::TableChange;
using Kind = TableChange::Kind;

static_assert(std::ranges::forward_range<Table<int, int>>);

template <class T>
std::string steps_text(const T& before, const T& after) {
  std::string text;
  for (const TableChange& step : after.changes_since(before)) {
    text += (text.empty() ? "" : ", ") + to_string(step);
  }
  return text;
}

template <class T = Table<int, int>>
T numbered(int count) {
  T table;
  for (int id = 0; id < count; ++id) table.set(id, 0);
  return table;
}

TEST(Tables, TAB_1_rows_keep_their_order_and_copies_are_independent) {
  // [table]
  solo::Table<int, std::string> names{{7, "Ada"}, {3, "Grace"}};
  const auto before = names;  // Copies nothing.

  names.set(9, "Edsger");  // A new id goes to the end.
  names.update(3, [](std::string& name) { name += " Hopper"; });
  names.erase(7);

  std::string line;
  for (const auto& [id, name] : names) line += name + "; ";
  for (const solo::TableChange& step : names.changes_since(before)) line += to_string(step) + "; ";
  EXPECT_EQ(line, "Grace Hopper; Edsger; removed 0; inserted 1; changed 0; ");
  // [/table]
  EXPECT_EQ(*before.find(3), "Grace");
  EXPECT_EQ(before.find(9), nullptr);
}

TEST(Tables, TAB_2_a_bad_position_or_a_taken_id_is_refused_and_changes_nothing) {
  auto table = numbered(3);
  const auto before = table;
  EXPECT_THROW(table.at(3), solo::ArgumentError);
  EXPECT_THROW(table.insert(4, 9, 0), solo::ArgumentError);
  EXPECT_THROW(table.insert(0, 2, 0), solo::ArgumentError);
  EXPECT_THROW(table.move(0, 3), solo::ArgumentError);
  EXPECT_THROW(table.apply({Kind::removed, 1, 3}, before), solo::ArgumentError);
  EXPECT_THROW(table.apply({Kind::changed, 0}, {{5, 5}}), solo::ArgumentError);
  EXPECT_FALSE(table.erase(9) || table.move(9, 0) || table.update(9, [](int&) {}));
  EXPECT_TRUE(table.is_same_as(before));

  const auto taken = std::move(table);
  table.set(1, 1);  // NOLINT(bugprone-use-after-move): it is empty.
  EXPECT_EQ(table.size() + taken.size(), 4U);
}

TEST(Tables, TAB_2_an_edit_whose_copy_or_move_throws_changes_nothing) {
  using support::Brittle;
  support::sweep_throws([](auto light) {
    Table<int, Brittle> table{{1, Brittle("a")}};
    const auto attempt = [&](auto edit) {
      const auto before = table;
      const bool has_thrown = support::thrown_by(edit) != "nothing";
      EXPECT_EQ(table.is_same_as(before), has_thrown);
    };
    light();
    attempt([&] { table.set(2, Brittle("b")); });
    attempt([&] { table.update(1, [](Brittle& row) { row.text += "c"; }); });
    EXPECT_EQ(table.find(1)->text.front(), 'a');
    return support::Fuse::put_out();
  });
}

TEST(Tables, TAB_3_one_edit_is_one_step_and_neighbours_share_one) {
  const auto before = numbered(5000);
  const auto after = [&](auto edit) {
    auto edited = before;
    edit(edited);
    return steps_text(before, edited);
  };
  using Rows = Table<int, int>;
  EXPECT_EQ(after([](Rows&) {}), "");
  EXPECT_EQ(after([](Rows& rows) { rows.set(4321, 0); }), "changed 4321");
  EXPECT_EQ(after([](Rows& rows) { rows.move(10, 4000); }), "moved 10 to 4000");
  EXPECT_EQ(after([](Rows& rows) { rows.move(12, 9); }), "moved 12 to 9");
  EXPECT_EQ(after([](Rows& rows) { rows.move(10, 4000), rows.move(10, 10); }), "");
  EXPECT_EQ(after([](Rows& rows) { rows.clear(); }), "removed 0-4999");
  EXPECT_EQ(after([](Rows& rows) {
              for (int id = 100; id < 200; ++id) rows.erase(id), rows.insert(2000, -id, 0);
              rows.erase(4999);
            }),
            "removed 4999, removed 100-199, inserted 1901-2000");
}

/// An id that counts how often it is compared.
struct CountedId {
  CountedId(int its_value) : value(its_value) {}
  bool operator==(const CountedId& other) const { return ++comparisons, value == other.value; }
  struct Hash {
    std::size_t operator()(const CountedId& id) const { return std::hash<int>()(id.value); }
  };
  int value;
  static inline int comparisons = 0;
};

TEST(Tables, TAB_4_an_edit_and_its_listing_compare_only_the_ids_that_were_written) {
  const auto before = numbered<Table<CountedId, int, CountedId::Hash>>(5000);
  auto after = before;
  CountedId::comparisons = 0;
  for (const int id : {1, 2500, 4999}) after.set(id, 1);
  EXPECT_EQ(steps_text(before, after), "changed 1, changed 2500, changed 4999");
  EXPECT_EQ(CountedId::comparisons, 6);
}

TEST(Tables, TAB_5_filtering_and_sorting_share_the_rows_even_if_they_cannot_be_copied) {
  Table<int, std::unique_ptr<int>> table;
  for (int id = 0; id < 6; ++id) table.set(id, std::make_unique<int>(id == 0 ? 1 : 0));
  EXPECT_EQ(steps_text(table, table.filtered([](const auto& entry) { return entry.id > 1; })),
            "removed 0-1");
  EXPECT_EQ(steps_text(table, table.sorted([](auto& a, auto& b) { return *a.row < *b.row; })),
            "moved 0 to 5");

  const auto by_parity = numbered(100).sorted([](auto& a, auto& b) { return a.id % 2 < b.id % 2; });
  int at = 0;
  for (const auto& entry : by_parity) {
    EXPECT_EQ(entry.id, at % 50 * 2 + at / 50);
    ++at;
  }
}

TEST(Tables, TAB_6_equality_compares_rows_that_can_be_compared) {
  auto table = numbered(100);
  EXPECT_TRUE(table == numbered(100) && !table.is_same_as(numbered(100)));
  table.move(0, 1);
  EXPECT_FALSE(table == numbered(100));

  struct Opaque {};
  const Table<int, std::vector<Opaque>> opaque{{1, {}}};
  auto rewritten = opaque;
  EXPECT_TRUE(rewritten == opaque);
  rewritten.set(1, {});
  EXPECT_FALSE(rewritten == opaque);
}

TEST(Tables, TAB_1_copies_may_be_edited_on_different_threads) {
  const auto edit = [](Table<int, int> own, int mark) {
    for (int id = 0; id < 300; ++id) id % 2 == 0 ? own.set(id, mark) : void(own.erase(id));
    EXPECT_EQ(std::ranges::count(own, mark, &Table<int, int>::Entry::row), 150);
  };
  auto table = numbered(300);
  const std::jthread other(edit, table, 1);
  edit(std::move(table), 2);
}

/// A table beside the vector that it must behave as. Every write gives its row a new value.
template <class Hash>
struct Twin {
  using Rows = std::vector<std::pair<int, int>>;
  using Subject = Table<int, int, Hash>;

  static Rows rows_of(const Subject& subject) {
    Rows all;
    for (const auto& [id, row] : subject) all.emplace_back(id, row);
    return all;
  }

  void edit(std::mt19937& dice, unsigned growth, int& last_value) {
    const auto roll = [&](std::size_t sides) {
      return static_cast<std::ptrdiff_t>(dice() % sides);
    };
    const auto as_size = [](std::ptrdiff_t position) { return static_cast<std::size_t>(position); };
    const int value = ++last_value;
    if (rows.empty() || dice() % 100 < growth) {
      const std::ptrdiff_t position = roll(3) == 0 ? std::ssize(rows) : roll(rows.size() + 1);
      table.insert(as_size(position), value, value);
      rows.emplace(rows.begin() + position, value, value);
      return;
    }
    const auto chosen = rows.begin() + roll(rows.size());
    const auto [id, row] = *chosen;
    ASSERT_EQ(table.position_of(id), as_size(chosen - rows.begin()));
    ASSERT_EQ(table.at(as_size(chosen - rows.begin())).row, row);
    const std::ptrdiff_t kind = roll(4);
    if (kind == 0) {
      table.set(id, chosen->second = value);
      return;
    }
    rows.erase(chosen);
    if (kind != 1) {
      ASSERT_TRUE(table.erase(id) && !table.contains(id));
      return;
    }
    const std::ptrdiff_t position = roll(rows.size() + 1);
    table.move(id, as_size(position));
    rows.emplace(rows.begin() + position, id, row);
  }

  /// The steps must lead both a vector and a table here, and name no row that needs none.
  void expect_steps_from(Twin other) const {
    const std::vector<TableChange> steps = table.changes_since(other.table);
    EXPECT_TRUE(std::ranges::is_sorted(steps, {}, &TableChange::kind));
    EXPECT_EQ(steps.empty(), rows == other.rows);
    EXPECT_EQ(steps.empty(), table.is_same_as(other.table));
    for (const TableChange& step : steps) {
      const auto offset = static_cast<std::ptrdiff_t>(step.position);
      const auto count = static_cast<std::ptrdiff_t>(step.count);
      const auto first = other.rows.begin() + offset;
      if (step.kind == Kind::removed) {
        for (auto row = first; row != first + count; ++row)
          ASSERT_FALSE(table.contains(row->first));
        other.rows.erase(first, first + count);
      } else if (step.kind == Kind::moved) {
        const auto row = *first;
        other.rows.erase(first);
        other.rows.insert(other.rows.begin() + static_cast<std::ptrdiff_t>(step.to), row);
      } else if (step.kind == Kind::inserted) {
        other.rows.insert(first, rows.begin() + offset, rows.begin() + offset + count);
      } else {
        for (std::ptrdiff_t row = 0; row < count; ++row) {
          const int value = rows.begin()[offset + row].second;
          ASSERT_NE(std::exchange(first[row].second, value), value);
        }
      }
      other.table.apply(step, table);
    }
    ASSERT_TRUE(other.rows == rows);
    ASSERT_TRUE(other.table.is_same_as(table));
  }

  Subject table;
  Rows rows;
};

/// Grows a table to `peak` rows and shrinks it to none, comparing versions on the way.
template <class Hash>
void check_against_a_vector(unsigned seed, std::size_t peak) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  std::mt19937 dice(seed);
  int last_value = 0;
  Twin<Hash> twin;
  for (const bool grows : {true, false}) {
    while ((grows ? twin.rows.size() < peak : !twin.rows.empty()) && !testing::Test::HasFailure()) {
      const Twin<Hash> earlier = twin;
      Twin<Hash> branch = twin;
      const std::size_t edits = 1 + dice() % (dice() % 4 == 0 ? peak / 4 : 4);
      for (std::size_t done = 0; done < edits; ++done) twin.edit(dice, grows ? 75 : 5, last_value);
      for (std::size_t done = 0; done < 3; ++done) branch.edit(dice, 30, last_value);
      if (dice() % 16 == 0) twin.table = twin.table.filtered([](const auto&) { return true; });
      ASSERT_TRUE(twin.rows_of(twin.table) == twin.rows);
      ASSERT_TRUE(twin.rows_of(earlier.table) == earlier.rows);
      twin.expect_steps_from(earlier);
      branch.expect_steps_from(twin);
    }
  }
}

struct PoorHash {
  std::size_t operator()(int id) const { return static_cast<std::size_t>(id % 7); }
};

TEST(Tables, TAB_1_TAB_3_random_edits_agree_with_a_vector) {
  for (unsigned seed = 0; seed < 12; ++seed) check_against_a_vector<std::hash<int>>(seed, 60);
  check_against_a_vector<PoorHash>(100, 300);
  check_against_a_vector<std::hash<int>>(101, 3000);
}

}  // namespace table_test
