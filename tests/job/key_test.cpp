#include "job/fixture.hpp"

namespace key_test {

using namespace job_fixture;
using Keys = JobTest;

enum class Op { sync, upload };
enum class Other { sync };

struct Point {
  int x;
  bool operator==(const Point&) const = default;
};

bool same(const Key& a, const Key& b) { return a == b && a.hash() == b.hash(); }

TEST_F(Keys, D_13_text_compares_by_content_and_integers_by_value) {
  EXPECT_TRUE(same("a", std::string("a")) && same("a", std::string_view("ab", 1)));
  EXPECT_TRUE(same(7, std::uint8_t{7}) && same(-1, -1LL));
  EXPECT_FALSE(Key(-1) == Key(~0ULL) || Key(1) == Key(true) || Key("1") == Key(1));
  EXPECT_FALSE(Key(Op::sync) == Key(Other::sync) || Key(Op::sync) == Key(0) || Key(0) == Key());
}

TEST_F(Keys, D_13_any_value_with_equality_is_a_key_and_so_is_a_list_of_them) {
  EXPECT_TRUE(same(Point{1}, Point{1}) && Key(Point{1}) != Key(Point{2}));
  EXPECT_TRUE(same({Op::sync, 7}, std::pair(Op::sync, 7L)));
  EXPECT_FALSE(Key({1, 2}) == Key({2, 1}) || Key({1, 2}) == Key({1, 2, 0}));
  EXPECT_TRUE(Key({1, "a"}).parts().back() == Key("a"));
}

TEST_F(Keys, D_13_a_key_owns_its_text_and_prints_for_people) {
  std::string text = "before";
  const Key key = text.c_str();
  text = "after!";
  expect_text(to_string(Key({key, Op::upload, static_cast<Op>(9), -3, Point{1}})),
              "(before, Op::upload, Op(9), -3, Point)");
}

}  // namespace key_test
