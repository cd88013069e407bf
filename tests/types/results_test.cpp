// Results and states whose types are wrong, or say nothing, about whether they can be copied.

#include <any>
#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <variant>
#include <vector>

#include "job/fixture.hpp"
#include "solo/solo.hpp"

namespace results_test {

using namespace job_fixture;
using Results = JobTest;
using Items = std::vector<std::unique_ptr<int>>;

struct Batch {
  Items items;
  std::size_t size() const { return items.size(); }
  void grow() { items.push_back(std::make_unique<int>()); }
};

/// A container of pairs that hold itself, as `boost::property_tree::ptree` is.
class Tree {
 public:
  using value_type = std::pair<const std::string, Tree>;
  auto begin() const { return children_.begin(); }
  std::size_t size() const { return children_.size(); }
  void grow() { children_.emplace_back(); }

 private:
  std::vector<Tree> children_;
};

/// Its move may throw, so a growing vector would copy it.
struct Backlog {
  std::deque<std::unique_ptr<int>> items;
};

/// It claims that it can be copied, and nobody can see otherwise.
class Sealed {
 public:
  std::size_t size() const { return items_.size(); }

 private:
  Items items_{2};
};

struct Needed {
  explicit Needed(int /*unused*/) {}
};
struct Greedy {
  template <class T>
  constexpr Greedy(const T& sized) : size(sized.size()) {}
  std::size_t size;
};
struct Node {
  std::string name;
  std::vector<Node> children;
};
template <class T>
struct Pointer {
  using value_type = T;
  std::shared_ptr<T> target;
};
template <class Member>
struct Record {
  std::string name;
  int numbers[3];
  Needed needed;
  std::any extra;
  std::function<void()> callback;
  Member member;
  std::optional<std::string> note;
};
struct Derived : Batch {
  int more = 0;
};

template <class... T>
constexpr bool all_copy = ((detail::Copyable<T> && detail::Copyable<Record<T>>) && ...);
template <class... T>
constexpr bool none_copies = ((!detail::Copyable<T> && !detail::Copyable<Record<T>>) && ...);

static_assert(
    all_copy<int, Greedy, Node, Tree, Pointer<Batch>, Batch&, const Batch&, std::optional<Node>,
             std::variant<int, Node>, std::map<int, Node>, Outcome<Batch>, Job<Batch>>);
static_assert(none_copies<Items, Batch, Backlog, Derived, std::optional<Batch>, std::tuple<Batch>,
                          std::variant<int, Batch>, std::variant<Batch>, std::map<int, Batch>,
                          std::array<Batch, 2>, std::queue<Batch>>);

template <class T>
T one() {
  T made;
  made.grow();
  return made;
}

template <class T>
class Holder : public Controller<T> {
 public:
  using Controller<T>::Controller;

  Job<T> grow() {
    return this->enqueue([](typename Holder::template Context<> ctx) {
      ctx.update([](T& state) { state.grow(); });
      return one<T>();
    });
  }
};

/// Has a `T` delivered in each way, and gives the sizes that arrive.
template <class T>
std::string sizes_delivered(solo::testing::TestLoop& loop) {
  std::string sizes;
  const auto note = [&](const T& value) { sizes += std::to_string(value.size()); };
  const auto body = [](Ctx) { return one<T>(); };
  const auto task = []() -> Task<T> { co_return one<T>(); };

  const auto holder = solo::make<Holder<T>>(loop, T());
  note(loop.run(holder->grow()));
  note(*holder->current_state());
  note(loop.run(holder->remote().call(&Holder<T>::grow)));
  note(loop.run(spawn(loop, body).shared()));
  loop.run(spawn(loop, body).then([&](Ctx, T value) { note(value); }));
  loop.run(spawn(loop, [&](Ctx ctx) -> Task<> {
    const auto job = spawn(loop, body);
    note(co_await job);
    const Outcome<T> outcome = co_await spawn(loop, body).done();
    note(outcome.value());
    note(co_await ctx.run(ctx.child(body)));
    note(std::get<1>(co_await ctx.run_all(ctx.child(body), ctx.child(body))));
    note(co_await ctx.race(ctx.child(body), ctx.child(body)));
    note(*co_await with_timeout(1s, task));
  }));
  return sizes;
}

TEST_F(Results, D_9_a_struct_of_move_only_elements_is_a_result_and_a_state) {
  expect_text(sizes_delivered<Batch>(loop), "11111111111");
}

TEST_F(Results, D_9_a_container_that_holds_itself_is_a_result_and_a_state) {
  expect_text(sizes_delivered<Tree>(loop), "11111111111");
}

TEST_F(Results, D_9_a_group_delivers_values_that_have_no_copy_and_a_throwing_move) {
  const auto job = spawn(loop, [](Ctx ctx) -> Task<std::size_t> {
    const std::vector children{ctx.child([](Ctx) { return Backlog(); })};
    co_return (co_await ctx.run_all(children)).size();
  });
  EXPECT_EQ(loop.run(job), 1U);
}

TEST_F(Results, D_9_no_copy_is_compiled_for_a_result_that_is_read_in_place) {
  const auto job = spawn(loop, [](Ctx) -> Task<Sealed> { co_return Sealed(); });
  loop.run();
  EXPECT_EQ(job.outcome()->value().size(), 2U);
}

}  // namespace results_test
