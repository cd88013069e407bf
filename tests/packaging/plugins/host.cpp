// usage: host one-copy|several-copies FIRST_PLUGIN SECOND_PLUGIN SEALED_PLUGIN
// It does without GoogleTest, of which Debian has no build for libc++.

#include <dlfcn.h>

#include <algorithm>
#include <future>
#include <iostream>
#include <memory>
#include <string_view>
#include <thread>

#include "plugin.hpp"

namespace {

int failures = 0;

void check(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  ++failures;
  std::cerr << where.file_name() << ':' << where.line() << ": " << where.function_name() << '\n';
}

class Loaded {
 public:
  explicit Loaded(const char* path) : library_(dlopen(path, RTLD_NOW | RTLD_LOCAL), &dlclose) {
    if (!library_) throw std::runtime_error(dlerror());
  }
  Plugin& operator*() const {
    return *reinterpret_cast<Plugin* (*)()>(dlsym(library_.get(), "the_plugin"))();
  }

 private:
  std::unique_ptr<void, int (*)(void*)> library_;
};

struct Fixture {
  Plugin& first;
  Plugin& second;
  solo::EventLoop loop{};
  solo::Owned<Editor> editor = solo::make<Editor>(loop);
};

void LNK_1_keys_of_two_plugins_are_equal(Fixture& f) {
  const std::vector<solo::Key> ours = f.first.shared_keys();
  const std::vector<solo::Key> theirs = f.second.shared_keys();
  check(ours == theirs);
  check(std::ranges::equal(ours, theirs, {}, &solo::Key::hash, &solo::Key::hash));
  check(ours.front() == Op::save);
  check(ours.back().parts().size() == 2);
}

void LNK_2_private_types_of_two_plugins_are_distinct(Fixture& f) {
  const std::vector<solo::Key> ours = f.first.private_keys();
  const std::vector<solo::Key> theirs = f.second.private_keys();
  check(ours.size() == 3 && ours == f.first.private_keys());
  check(std::ranges::find_first_of(ours, theirs) == ours.end());
}

void LNK_1_a_reason_keeps_its_type(Fixture& f) {
  const solo::Cancelled cancellation = f.first.unplugged();
  check(cancellation.is<UsbUnplugged>());
  check(cancellation.is<Unplugged>());
  check(!cancellation.is<solo::ManualCancelReason>());
}

void LNK_1_a_task_of_a_plugin_runs(Fixture& f) { check(f.loop.run(f.first.answer_slowly()) == 42); }

void LNK_1_droppable_runs_once(Fixture& f) {
  const solo::Job<Document> job = f.first.save(*f.editor);
  check(f.second.save(*f.editor) == job);
  f.loop.run();
  check(f.editor->current_state()->saves == 1);
}

void LNK_1_a_thrown_cancellation_cancels(Fixture& f) {
  const solo::Job<> job = f.first.give_up(f.loop);
  f.loop.run();
  check(job.outcome()->is_cancelled() && job.outcome()->cancelled().is<Unplugged>());
}

void LNK_1_a_failure_keeps_its_type(Fixture& f) {
  const solo::Job<> job = f.first.fail(f.loop);
  job.ignore_failure();
  f.loop.run();
  check(job.outcome()->failed().is<DiskFull>());
  check(job.outcome()->failed().is<DiskError>());
  check(!job.outcome()->failed().is<std::logic_error>());
}

void LNK_1_a_plugin_catches_what_solo_throws(Fixture& f) {
  const solo::Job<> cancelled = f.editor->enqueue([](Editor::Context<>) {});
  cancelled.cancel();
  check(f.loop.run(f.first.catches_cancellation_of(f.loop, cancelled)));
  check(f.first.catches_state_error());
}

void LNK_1_a_remote_call_finds_the_class(Fixture& f) {
  check(f.loop.run(f.first.save_remotely(f.editor->remote())).saves == 1);
}

void LNK_1_steps_of_two_plugins_merge(Fixture& f) {
  const solo::History history(*f.editor);
  f.first.edit(history, *f.editor);
  f.second.edit(history, *f.editor);
  check(history.undo() && f.editor->current_state()->saves == 0);
}

void LNK_1_a_nursery_knows_the_state(Fixture& f) {
  f.loop.run(f.editor->enqueue([&f](Editor::Context<> ctx) {
    return ctx.nursery([&f](solo::Nursery nursery) { f.first.save_in(nursery); });
  }));
  check(f.editor->current_state()->saves == 1);
}

void LNK_1_locals_and_owned_values_keep_their_types(Fixture& f) {
  static const solo::JobLocal<Document> local;
  f.loop.run(solo::spawn(f.loop, [&f](solo::JobContext ctx) -> solo::Task<> {
    local.set(ctx, Document());
    check(f.first.has_value(local));
    Document& owned = co_await ctx.join([] { return Document(); }, solo::dispose([](Document&) {}));
    check(f.first.disowns(ctx, owned));
  }));
}

void LNK_1_an_observer_knows_states_and_messages(Fixture& f) {
  struct Asker final : solo::Observer {
    explicit Asker(Plugin& asked) : plugin(asked) {}
    void on_change(const solo::AnyController&, const solo::AnyTransition& change) override {
      knew_state = plugin.is_document(change.current);
    }
    Plugin& plugin;
    bool knew_state = false;
  };
  const auto asker = std::make_shared<Asker>(f.first);
  f.loop.set_observer(asker);
  f.loop.run(f.editor->save());
  check(asker->knew_state);
  check(f.first.is_document(solo::LogMessage(Document())));
}

template <class F>
bool tells_of_two_copies(F call) {
  try {
    call();
  } catch (const std::logic_error& error) {
    return std::string_view(error.what()).starts_with("there are two copies of solo");
  }
  return false;
}

void LNK_4_another_copy_is_refused_in_words(Fixture& f) {
  check(tells_of_two_copies([&] { f.first.save(*f.editor); }));
  check(tells_of_two_copies([&] { f.first.give_up(f.loop); }));
  check(tells_of_two_copies([&] { f.loop.run(f.first.save_remotely(f.editor->remote())); }));
  const solo::RemoteJob<Document> saving = f.editor->save().remote();
  check(tells_of_two_copies([&] { f.first.wait_for(saving); }));
  check(f.loop.run(saving).saves == 1);
}

void LNK_4_each_copy_works_alone(Fixture& f) {
  check(f.first.saves_alone() == 1 && f.second.saves_alone() == 1);
}

void LNK_4_a_call_to_a_loop_that_is_gone_is_cancelled(Fixture& f) {
  solo::Remote<solo::Controller<Document>> remote;
  {
    solo::EventLoop gone;
    remote = solo::make<Editor>(gone)->remote();
  }
  const solo::RemoteJob<Document> job = f.first.save_remotely(remote);
  check(job.is_finished() && job.wait().is_cancelled());
}

/// One thread frees the plugin's blocks while another has the plugin take from the same slabs.
void LNK_5_a_block_may_be_freed_by_another_copy(Fixture& f) {
  const auto churn = [&f] {
    constexpr int count = 100'000;
    std::vector<solo::detail::Vector<int>> blocks;
    for (int value = 0; value < count; ++value) blocks.push_back(f.first.block(value));
    int expected = 0;
    return std::ranges::all_of(blocks, [&](const auto& block) { return block[0] == expected++; });
  };
  for (int round = 0; round < 4; ++round) {
    auto theirs = std::async(std::launch::async, churn);
    check(churn());
    check(theirs.get());
  }
}

/// Only a thread that has ended used the plugin, so nothing keeps it loaded. The block goes back
/// to its slab as the outer thread ends.
void LNK_5_a_block_outlives_the_copy_that_made_it(const char* path) {
  std::thread([path] {
    solo::detail::Vector<int> block;
    {
      const Loaded plugin(path);
      std::thread([&] { block = (*plugin).block(7); }).join();
    }
    check(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr);
    check(block[0] == 7);
  }).join();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const bool has_one_copy = std::string_view(argv[1]) == "one-copy";
  LNK_5_a_block_outlives_the_copy_that_made_it(argv[4]);

  std::vector<void (*)(Fixture&)> tests{LNK_1_keys_of_two_plugins_are_equal,
                                        LNK_2_private_types_of_two_plugins_are_distinct,
                                        LNK_1_a_reason_keeps_its_type,
                                        LNK_1_a_task_of_a_plugin_runs,
                                        LNK_4_each_copy_works_alone,
                                        LNK_4_a_call_to_a_loop_that_is_gone_is_cancelled,
                                        LNK_5_a_block_may_be_freed_by_another_copy};
  if (has_one_copy) {
    tests.insert(tests.end(),
                 {LNK_1_droppable_runs_once, LNK_1_a_thrown_cancellation_cancels,
                  LNK_1_a_failure_keeps_its_type, LNK_1_a_plugin_catches_what_solo_throws,
                  LNK_1_a_remote_call_finds_the_class, LNK_1_steps_of_two_plugins_merge,
                  LNK_1_a_nursery_knows_the_state, LNK_1_locals_and_owned_values_keep_their_types,
                  LNK_1_an_observer_knows_states_and_messages});
  } else {
    tests.push_back(LNK_4_another_copy_is_refused_in_words);
  }

  const Loaded first(argv[2]);
  const Loaded second(argv[3]);
  for (std::size_t index = 0; index < tests.size(); ++index) {
    try {
      Fixture fixture{*first, *second};
      tests[index](fixture);
    } catch (...) {
      ++failures;
      std::cerr << "test " << index << " threw " << solo::Failed(std::current_exception()) << '\n';
    }
  }
  return failures == 0 ? 0 : 1;
}
