#include "plugin.hpp"

#include <array>
#include <chrono>
#include <optional>

using namespace std::chrono_literals;

namespace {

enum class PrivateOp { save };

class Implementation final : public Plugin {
 public:
  explicit Implementation(std::vector<solo::Key> (*local_keys)()) : local_keys_(local_keys) {}

  std::vector<solo::Key> shared_keys() override {
    using Nested = std::optional<std::vector<std::array<ZipFile, 12>>>;
    return {Op::save, ZipFile{"a.zip"}, Nested(), "text", 7, {Op::save, "text"}};
  }
  std::vector<solo::Key> private_keys() override {
    std::vector<solo::Key> keys = local_keys_();
    keys.emplace_back(PrivateOp::save);
    return keys;
  }
  solo::Cancelled unplugged() override { return solo::Cancelled(UsbUnplugged()); }
  solo::detail::Vector<int> block(int value) override { return {value}; }
  solo::Task<int> answer_slowly() override {
    co_await solo::sleep(1ms);
    const bool was_in_time = co_await solo::with_timeout(1ms, solo::sleep(1h));
    const int answer = co_await solo::offload([] { return 42; });
    co_return was_in_time ? 0 : answer;
  }
  int saves_alone() override {
    solo::EventLoop loop;
    const auto editor = solo::make<Editor>(loop);
    return loop.run(editor->save()).saves;
  }

  solo::Job<Document> save(Editor& editor) override { return editor.save(); }
  solo::Job<> give_up(solo::Loop& loop) override {
    return solo::spawn(loop, [this](solo::JobContext) { throw unplugged(); });
  }
  solo::Job<> fail(solo::Loop& loop) override {
    return solo::spawn(loop, [](solo::JobContext) { throw DiskFull("no room"); });
  }
  solo::Job<bool> catches_cancellation_of(solo::Loop& loop, solo::Job<> job) override {
    return solo::spawn(loop, [job](solo::JobContext) -> solo::Task<bool> {
      try {
        co_await job;
      } catch (const solo::Cancelled& cancellation) {
        co_return cancellation.is<solo::ManualCancelReason>();
      }
      co_return false;
    });
  }
  bool catches_state_error() override {
    try {
      return solo::AnyJob().is_finished();
    } catch (const solo::StateError&) {
      return true;
    }
  }
  solo::RemoteJob<Document> save_remotely(
      const solo::Remote<solo::Controller<Document>>& editor) override {
    return editor.call(&Editor::save);
  }
  void wait_for(const solo::RemoteJob<Document>& job) override { job.wait(); }
  void edit(const solo::History& history, Editor& editor) override {
    history.update(editor.document(), {.merge_key = Op::save},
                   [](Document& document) { ++document.saves; });
  }
  void save_in(const solo::Nursery& nursery) override {
    nursery.start([](Editor::Context<> ctx) { ctx.emit(Document{1}); });
  }
  bool has_value(const solo::JobLocal<Document>& local) override { return local.get() != nullptr; }
  bool disowns(const solo::JobContext& context, Document& document) override {
    return context.disown(document).has_value();
  }
  bool is_document(const solo::LogMessage& message) override {
    return message.get_if<Document>() != nullptr;
  }
  bool is_document(const solo::AnyState& state) override {
    return state.get_if<Document>() != nullptr;
  }

 private:
  std::vector<solo::Key> (*local_keys_)();
};

}  // namespace

/// Every plugin has a function of this name, so the types inside it have one name too.
extern "C" [[gnu::visibility("default")]] Plugin* the_plugin() {
  enum class Step { first };
  static Implementation plugin(
      []() -> std::vector<solo::Key> { return {Step::first, std::optional(Step::first)}; });
  return &plugin;
}
