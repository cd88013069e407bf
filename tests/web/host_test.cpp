#ifdef __EMSCRIPTEN__

#include <emscripten.h>
#include <emscripten/eventloop.h>

#include <memory>
#include <solo/web.hpp>
#include <utility>

#include "conformance/host.hpp"

namespace conformance {
namespace {

class WebHost final : public Host {
 public:
  solo::Loop& loop() override { return loop_; }
  void run() override {
    while (!is_stopped_ && (timers_ != 0 || !loop_.is_idle())) emscripten_sleep(1);
  }
  void stop() override { is_stopped_ = true; }
  void after(std::chrono::milliseconds delay, std::function<void()> action) override {
    using Action = std::function<void()>;
    ++timers_;
    auto* const counted = new Action([this, action = std::move(action)] {
      --timers_;
      action();
    });
    const auto call = [](void* erased) {
      (*std::unique_ptr<Action>(static_cast<Action*>(erased)))();
    };
    emscripten_set_timeout(call, static_cast<double>(delay.count()), counted);
  }

 private:
  solo::WebLoop loop_;
  int timers_ = 0;
  bool is_stopped_ = false;
};

INSTANTIATE_TEST_SUITE_P(Web, Conformance, testing::Values(kind_of<WebHost>("web")));

}  // namespace
}  // namespace conformance

#endif
