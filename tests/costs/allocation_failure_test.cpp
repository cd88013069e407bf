// A call that runs out of memory throws, and leaves the controller as it was.

#include <new>

#include "controller/fixture.hpp"
#include "heap.hpp"

namespace allocation_failure_test {

using namespace controller_fixture;

class OutOfMemory : public ControllerTest {
 public:
  /// All that can be seen of the controller.
  std::string picture() const {
    std::string seen = text(*c->current_state()) + " " + to_string(c->pending());
    for (const AnyJob& queued : c->queue().jobs()) seen += " " + to_string(queued);
    return seen + " " + std::to_string(calls);
  }

  /// Makes the call with memory for no request, then for one, and so on until it succeeds. Each
  /// failure must change nothing.
  void squeeze(const Callback<void()>& call, Where where = Where::current()) {
    const std::string before = picture();
    for (int allowed = 0;; ++allowed) {
      try {
        const heap::Shortage shortage(allowed);
        call();
        return expect(allowed > 0, where);
      } catch (const std::bad_alloc&) {
        expect_text(picture(), before, where);
      }
    }
  }

  /// Callbacks count here, since the log needs memory.
  int calls = 0;
};

// It comes first, as each shortage takes longer the more blocks have been recycled.
TEST_F(OutOfMemory, TAB_2_edits_of_a_table_that_split_and_join_its_nodes) {
  constexpr int rows = 18;
  Table<int, int> table;
  const auto edit = [&](const Callback<void()>& change) {
    const auto before = table;
    for (int allowed = 0;; ++allowed) {
      try {
        const heap::Shortage shortage(allowed);
        return change();
      } catch (const std::bad_alloc&) {
        ASSERT_TRUE(table.is_same_as(before));
      }
    }
  };
  for (int id = 0; id < rows; ++id) edit([&] { table.insert(table.size() / 2, id, id); });
  for (int id = 0; id < rows; id += 9) edit([&] { table.move(id, 0); });
  for (int id = 0; id < rows; ++id) {
    ASSERT_EQ(*table.find(id), id);
    edit([&] { table.erase(id); });
  }
  expect(table.empty());
}

TEST_F(OutOfMemory, enqueue_with_no_options) {
  const Body body = works();
  squeeze([&] { c->enqueue(body); });
  expect_run("+, -");
}

TEST_F(OutOfMemory, enqueue_with_every_option_and_a_key_table_that_grows) {
  for (int count = 0; count < 9; ++count) {
    squeeze([&] {
      add<Ready>({.key = {"a key that is too long to be stored in place", count},
                  .policy = Policy::restart,
                  .first = true,
                  .describe = [] { return "label"; },
                  .timeout = 1s,
                  .can_start = below(1),
                  .keep_while = below(1),
                  .if_failed = gives(Off{}),
                  .if_cancelled = gives(Off{}),
                  .is_expected_error = is_boom},
                 [&](ReadyCtx) { ++calls; });
    });
  }
  expect_run("");
  expect(calls == 9);
}

TEST_F(OutOfMemory, enqueue_under_a_policy_evicts_all_or_nothing) {
  const auto root = running({.key = "k"});
  const auto firm = add({.key = "k", .cancellable = false});
  for (const Policy policy : {Policy::droppable, Policy::replace, Policy::restart}) {
    for (int count = 0; count < 3; ++count) add({.key = "k"}).when_cancelled([&] { ++calls; });
    squeeze([&] { add({.key = "k", .policy = policy}); });
  }
  expect(calls == 9 && root.is_cancelled() && firm.is_queued());
  expect_run("+k, -k, +k, -k");
}

TEST_F(OutOfMemory, a_job_takes_a_priority_or_stays_as_it_was) {
  const auto plain = add({});
  const auto keyed = job({.key = "k"}, works());
  squeeze([&] { c->enqueue_job(keyed, {.priority = -1}); });
  squeeze([&] { c->queue().promote(plain, 1); });
  squeeze([&] { add({.key = "k", .policy = Policy::droppable, .priority = 2}); });
  expect_run("+k, -k, +, -");
}

TEST_F(OutOfMemory, enqueue_job_leaves_the_job_usable) {
  const auto first = job({.key = "k"}, works());
  const auto second = job({.key = "k"}, works());
  squeeze([&] { c->enqueue_job(first, {.policy = Policy::droppable}); });
  squeeze([&] { c->enqueue_job(second, {.policy = Policy::replace}); });
  expect_outcome(first, "Cancelled(replaced)");
  expect_run("+k, -k");
}

TEST_F(OutOfMemory, a_write_reaches_every_listener_and_rule_or_none) {
  const auto listener = c->subscribe([&] { ++calls; });
  const auto typed = job<Ready>({}, sleeps());
  const auto ruled = job({.keep_while = below(2)}, sleeps());
  add({}, lends());
  expect_after(0ms, "");
  for (const auto& child : {typed, ruled}) {
    kept->start(child);
    child.when_cancelled([&] { ++calls; });
  }
  squeeze([&] { kept->emit(Ready{1}); });
  squeeze([&] { kept->update([](State& state) { state = Ready{2}; }); });
  expect(ruled.is_cancelled() && !typed.is_cancelled());
  squeeze([&] { set(Off{}); });
  expect(typed.is_cancelled() && calls == 5);
}

TEST_F(OutOfMemory, a_write_from_a_listener) {
  const auto a = listen_once("A", [&] { squeeze([&] { set(2); }); });
  const auto b = listen("B");
  set(1);
  expect_log("A 1, B 1, A 2, B 2");
}

TEST_F(OutOfMemory, a_write_reaches_every_reader_of_the_stream_or_none) {
  for (int reader = 0; reader < 2; ++reader) {
    each(loop, c->states(), [&](JobContext, const Snapshot<State>& state) { log(text(*state)); });
  }
  squeeze([&] { set(1); });
  expect_run("1, 1");
  const auto a = listen_once("A", [&] {
    squeeze([&] { set(3); });
    squeeze([&] { set(4); });
  });
  set(2);
  expect_run("A 2, A 3, A 4, 2, 3, 4, 2, 3, 4");
}

TEST_F(OutOfMemory, subscribe_close_and_cancel_all) {
  Subscription listener;
  squeeze([&] { listener = c->subscribe([&] { ++calls; }); });
  running({.key = "a"});
  add({.key = "b"});
  add({.key = "firm", .cancellable = false});
  squeeze([&] { c->cancel_all(); });
  expect_queue("firm");
  squeeze([&] { c->close(); });
  expect_run("");
  expect(c->is_finished());
}

}  // namespace allocation_failure_test
