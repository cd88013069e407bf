// References into the state, updates that would lose something, and copies that throw.

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/brittle.hpp"
#include "support/logged_test.hpp"

namespace {

using namespace solo;
using namespace support;
using namespace std::chrono_literals;
using solo::sleep;

template <class S>
struct Open : Controller<S> {
  using Controller<S>::Controller;
  using Controller<S>::accumulate, Controller<S>::collect, Controller<S>::enqueue;
  using Controller<S>::external_set_state, Controller<S>::external_update, Controller<S>::pool;
};

class SafetyTest : public LoggedTest<SafetyTest> {
 public:
  SafetyTest() {
    loop.on_uncaught([this](const Failed& failure) { log("uncaught " + failure.message()); });
  }
  solo::testing::TestLoop loop;
};

/// Every one has a number of its own, by which a test can ask whether it still exists.
struct Page {
  Page() { existing.insert(number); }
  Page(const Page& other) : rows(other.rows) { existing.insert(number); }
  ~Page() { existing.erase(number); }

  int number = ++made;
  std::vector<int> rows{1, 2, 3};
  static inline int made = 0;
  static inline std::set<int> existing;
};
using Book = std::variant<Page, std::monostate>;
using PageCtx = StateContext<Book, Page>;

struct Shelf : Open<Page> {
  using Open::Open;
  const Page& page() const { return *current_state(); }
  void write() {
    external_update([](Page&) {});
  }
};

class References : public SafetyTest {
 public:
  /// Writes and waits a few times, and logs whether the page has lasted.
  Task<> hold(const Page& page) {
    const int number = page.number;
    for (int step = 0; step < 3; ++step) {
      write();
      co_await sleep(1ms);
    }
    note(number);
  }
  void note(int number) { log(Page::existing.contains(number) ? "kept" : "GONE"); }
  void write() const {
    shelf->write();
    book->external_set_state(Page());
  }

  Owned<Shelf> shelf = solo::make<Shelf>(loop, Page());
  Owned<Open<Book>> book = solo::make<Open<Book>>(loop, Page());
};

TEST_F(References, STA_27_D_17_a_loop_over_the_state_survives_writes_and_waits) {
  const auto sum = book->enqueue([](PageCtx ctx) -> Task<int> {
    int total = 0;
    for (const int& row : ctx.state()->rows) {
      ctx.update([](Page& page) { page.rows.assign(3, -1); });
      co_await sleep(1ms);
      total += row + ctx.state()->rows.front();
    }
    co_return total;
  });
  EXPECT_EQ(loop.run(sum), 3);
}

TEST_F(References, STA_27_every_way_to_read_keeps_its_state_until_the_job_ends) {
  book->enqueue([&](PageCtx ctx) -> Task<> {
    const Page& own = *ctx.state();
    co_await hold(own);
    const Page& narrowed = *ctx.state_as<Page>();
    co_await hold(narrowed);
    const Page& foreign = *shelf->current_state();
    co_await hold(foreign);
    const Page& awaited = *co_await ctx.until([](const Page&) { return true; });
    co_await hold(awaited);
  });
  expect_run("kept, kept, kept, kept");
  EXPECT_EQ(Page::existing.size(), 2U);
}

TEST_F(References, STA_27_a_job_that_reads_in_a_loop_keeps_its_first_state_and_its_latest) {
  const auto job = shelf->enqueue([&](StateContext<Page> ctx) -> Task<> {
    const int first = ctx.state()->number;
    for (int round = 0; round < 100; ++round) {
      shelf->write();
      EXPECT_NE(ctx.state()->number, first);
      co_await yield();
    }
    note(first);
    // The book's, the first and the present one, and one for each copy of an optimised loop.
    EXPECT_LE(Page::existing.size(), 6U);
  });
  expect_run("kept");
  EXPECT_EQ(Page::existing.size(), 2U);
}

TEST_F(References, STA_27_what_the_destructor_of_a_capture_reads_goes_with_the_job) {
  const auto read = [&](void* /*null*/) { note(shelf->current_state()->number); };
  spawn(loop, [&](JobContext ctx) {
    ctx.start(ctx.child([guard = std::shared_ptr<void>(nullptr, read)](JobContext) {}));
  });
  expect_run("kept");
  write();
  EXPECT_EQ(Page::existing.size(), 2U);
}

TEST_F(References, STA_27_a_task_may_borrow_what_the_callable_that_made_it_has_read) {
  const auto borrow = [&] { return hold(*shelf->current_state()); };
  book->enqueue([&](PageCtx ctx) {
    ctx.on_dispose(borrow);
    ctx.unattended(borrow);
    ctx.unattended(borrow);
    return hold(*ctx.state());
  });
  expect_run("kept, kept, kept, kept");
  EXPECT_EQ(Page::existing.size(), 2U);
}

TEST_F(References, STA_27_one_line_may_be_in_use_in_several_jobs_tasks_and_streams) {
  std::function<Task<>(int)> recurse = [&](int depth) -> Task<> {
    const Page& page = shelf->page();
    const int number = page.number;
    co_await sleep(1ms);
    write();
    if (depth != 0) co_await recurse(depth - 1);
    note(number);
  };
  for (int job = 0; job < 2; ++job) spawn(loop, [&](JobContext) { return recurse(1); });
  expect_run("kept, kept, kept, kept");

  const auto numbers = [&]() -> Stream<int> {
    const Page& page = *shelf->current_state();
    for (const int number = page.number;;) co_yield number;
  };
  const std::vector<Stream<int>> streams{numbers(), numbers()};
  std::vector<int> first_read;
  for (const Stream<int>& stream : streams) {
    first_read.push_back(*loop.run(stream.next()));
    write();
  }
  for (const int number : first_read) note(number);
  expect_log("kept, kept");
}

TEST_F(References, STA_27_a_task_may_return_a_pointer_into_the_state) {
  const auto find = [&]() -> Task<const Page*> { co_return &*shelf->current_state(); };
  spawn(loop, [&](JobContext) -> Task<> {
    const Page* const page = co_await find();
    co_await hold(*page);
  });
  expect_run("kept");
}

TEST_F(References, STA_27_outside_a_job_it_survives_recursion_accessors_and_runs_of_the_loop) {
  std::function<void(int)> recurse = [&](int depth) {
    const int number = shelf->page().number;
    write();
    if (depth != 0) recurse(depth - 1);
    EXPECT_NE(shelf->page().number, number);
    loop.run(shelf->enqueue([](StateContext<Page> ctx) { ctx.emit(Page()); }));
    note(number);
  };
  recurse(2);
  expect_log("kept, kept, kept");
  shelf.reset();
  EXPECT_EQ(Page::existing.size(), 1U);
}

TEST_F(References, STA_27_another_thread_keeps_what_it_read_until_it_ends) {
  const Remote<Shelf> remote = shelf.remote();
  const auto reader = spawn(loop, [&](JobContext ctx) -> Task<> {
    co_await ctx.offload([&] {
      std::jthread([&] {
        const int number = remote.current_state()->number;
        remote.call(&Shelf::write).wait();
        note(number);
      }).join();
    });
  });
  loop.run(reader);
  expect_log("kept");
  EXPECT_EQ(Page::existing.size(), 2U);
}

TEST_F(References, STA_27_neither_memory_nor_copies_grow_with_the_reads) {
  constexpr int rounds = 300;
  std::size_t most = 0;
  const auto step = [&](PageCtx ctx) -> Task<> {
    if (!ctx.state()->rows.empty()) ctx.update([](Page&) {});
    co_await yield();
  };
  book->enqueue([&](PageCtx ctx) -> Task<> {
    for (int round = 0; round < rounds; ++round) {
      if (!ctx.state()->rows.empty()) ctx.update([](Page&) {});
      co_await with_timeout(1s, step(ctx));
      most = std::max(most, Page::existing.size());
    }
  });
  const int made_before = Page::made;
  loop.run();
  for (int round = 0; round < rounds; ++round) {
    if (!shelf->page().rows.empty()) shelf->write();
    most = std::max(most, Page::existing.size());
  }
  EXPECT_EQ(Page::made - made_before, 3 * rounds);
  EXPECT_LE(most, 12U);
}

using Box = std::unique_ptr<int>;

class Updates : public SafetyTest {
 public:
  Owned<Open<Box>> box = solo::make<Open<Box>>(loop, std::make_unique<int>(0));
  Owned<Open<int>> number = solo::make<Open<int>>(loop, 0);
};

TEST_F(Updates, STA_27_a_read_does_not_rule_out_a_change_in_place) {
  loop.run(box->enqueue([](StateContext<Box> ctx) {
    while (**ctx.state() < 3) ctx.update([](auto& value) { ++*value; });
  }));
  EXPECT_EQ(**box->current_state(), 3);
  box->external_update([](auto&& value) { ++*value; });
  EXPECT_EQ(**box->current_state(), 4);
}

TEST_F(Updates, STA_28_a_write_during_the_callable_stands_and_the_update_is_refused) {
  number->enqueue([&](StateContext<int> ctx) {
    log(thrown_by([&] { ctx.update([&](int& value) { value = 1, ctx.emit(2); }); }));
  });
  expect_run("StateError");
  EXPECT_EQ(*number->current_state(), 2);

  const auto replace = [&](Box&) { box->external_set_state(std::make_unique<int>(7)); };
  EXPECT_THROW(box->external_update(replace), StateError);
  EXPECT_THROW(box->external_update([&](Box& value) { replace(value), throw Boom(); }), Boom);
  EXPECT_EQ(**box->current_state(), 7);

  EXPECT_THROW(number->external_update([&](int&) { number.reset(); }), StateError);
}

TEST_F(Updates, STA_29_a_state_that_is_changed_in_place_has_no_previous) {
  struct Watcher final : Observer {
    void on_change(const AnyController&, const AnyTransition& change) override {
      texts.push_back(change.previous.get_if<Box>() != nullptr ? "a box" : change.previous.text());
    }
    std::vector<std::string> texts;
  };
  const auto watcher = std::make_shared<Watcher>();
  loop.set_observer(watcher);
  loop.on_uncaught([&](const Failed& failure) { log(failure.is<StateError>() ? "told" : "?"); });
  const auto pair =
      box->subscribe([&](const Box& previous, const Box&) { log(std::to_string(*previous)); });
  const auto whole = box->subscribe([&](const Transition<Box>& change) {
    log(change.previous != nullptr ? std::to_string(**change.previous) : "none");
  });
  box->external_update([](Box& value) { *value = 1; });
  box->external_set_state(std::make_unique<int>(2));
  expect_log("told, none, 1, 1");
  EXPECT_EQ(watcher->texts, (std::vector<std::string>{"(changed in place)", "a box"}));
}

template <class Handle, class F>
void expect_worded_after_move(Handle handle, F use) {
  const Handle taken = std::move(handle);
  try {
    use(handle);  // NOLINT(bugprone-use-after-move)
    ADD_FAILURE() << "no error from " << typeid(Handle).name();
  } catch (const StateError& error) {
    EXPECT_NE(std::string(error.what()).find("moved from"), std::string::npos) << error.what();
  }
}

TEST_F(Updates, D_9_a_handle_that_was_moved_from_says_so) {
  const auto ignore = [](StateContext<int>, const std::vector<int>&) {};
  const Lane<int> lane = number->pool("pool", 2);
  expect_worded_after_move(lane, [](auto& moved) { moved.name(); });
  expect_worded_after_move(lane, [](auto& moved) { moved.pending(); });
  expect_worded_after_move(lane, [](auto& moved) { moved.enqueue([](StateContext<int>) {}); });
  expect_worded_after_move(lane.queue(), [](auto& moved) { moved.length(); });
  expect_worded_after_move(lane.collect<int>(ignore), [](auto& moved) { moved.add(1); });
  expect_worded_after_move(number->subscribe([] {}), [](auto& moved) { moved.detach(); });
  expect_worded_after_move(select(*number, std::negate()), [](auto& moved) { moved.value(); });

  auto snapshot = number->current_state();
  const auto taken = std::move(snapshot);
  EXPECT_EQ(*snapshot, *taken);  // NOLINT(bugprone-use-after-move): a snapshot is only copied.
  expect_worded_after_move(std::move(number), [](auto& moved) { moved->close(); });
}

struct UniqueBrittle : Brittle {
  using Brittle::Brittle;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  UniqueBrittle(UniqueBrittle&&) = default;
};

class Throws : public SafetyTest {
 public:
  /// Adds five events to what `make` gives. The body must get exactly those that were accepted.
  template <class E, class Make>
  void sweep_accumulator(Make make) {
    sweep_throws([&](auto light) {
      const auto owner = solo::make<Open<int>>(loop, 0);
      const auto accumulator = make(*owner);
      std::string accepted;
      light();
      for (const char* letter : {"a", "b", "c", "d", "e"}) {
        if (thrown_by([&] { accumulator.add(E(letter)); }) == "nothing") accepted += letter;
      }
      const bool has_blown = Fuse::put_out();
      loop.run();
      EXPECT_EQ(std::exchange(served, {}), accepted);
      return has_blown;
    });
  }
  template <class E>
  void sweep_both_kinds() {
    sweep_accumulator<E>([&](Open<int>& owner) {
      return owner.accumulate<E>(
          [](const E& so_far, E incoming) { return E(so_far.text + incoming.text); },
          [&](StateContext<int>, const E& all) { served += all.text; });
    });
    sweep_accumulator<E>([&](Open<int>& owner) {
      return owner.collect<E>([&](StateContext<int>, const std::vector<E>& events) {
        for (const E& event : events) served += event.text;
      });
    });
  }

  std::string served;
};

TEST_F(Throws, ACC_5_a_copy_or_move_that_throws_loses_only_its_own_event) {
  sweep_both_kinds<Brittle>();
  sweep_both_kinds<UniqueBrittle>();
}

TEST_F(Throws, STA_1_a_write_whose_copy_throws_reaches_nobody_and_the_others_reach_all) {
  using Ctx = StateContext<Brittle>;
  sweep_throws([&](auto light) {
    const auto owner = solo::make<Open<Brittle>>(loop, Brittle("-"));
    std::string written, heard, streamed;
    int errors = 0;
    loop.on_uncaught([&](const Failed&) { ++errors; });
    const auto listener = owner->subscribe([&](const Brittle& now) { heard += now.text; });
    each(loop, owner->states(),
         [&](JobContext, const Snapshot<Brittle>& then) { streamed += then->text; });
    const auto attempt = [&](const char* letter, const auto& write) {
      thrown_by(write) == "nothing" ? void(written += letter) : void(++errors);
    };
    light();
    attempt("a", [&] { owner->external_set_state(Brittle("a")); });
    attempt("b", [&] { owner->external_update([](Brittle& now) { now.text = "b"; }); });
    const auto leave_e = [](const Brittle&, const Cancelled&) { return Brittle("e"); };
    owner->enqueue({.if_cancelled = leave_e}, [&](Ctx ctx) {
      attempt("c", [&] { ctx.emit(Brittle("c")); });
      attempt("d", [&] { ctx.update([](Brittle& now) { now.text = "d"; }); });
      ctx.job().cancel();
    });
    loop.run(owner->close(CloseMode::drain));
    const bool has_blown = Fuse::put_out();
    EXPECT_EQ(errors, has_blown ? 1 : 0);
    EXPECT_EQ(heard.size(), has_blown ? 4U : 5U);
    EXPECT_TRUE(heard.starts_with(written)) << heard << " after " << written;
    EXPECT_EQ(streamed, heard);
    EXPECT_EQ(owner->current_state()->text.back(), heard.back());
    return has_blown;
  });
}

}  // namespace
