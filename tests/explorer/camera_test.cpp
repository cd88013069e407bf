// The camera example under the explorer.

#include <chrono>
#include <solo/testing/gtest.hpp>
#include <string>
#include <variant>

#include "camera.hpp"

namespace camera_test {

using namespace std::chrono_literals;
using namespace solo::testing;
using solo::Task;

/// An operation that fails changes nothing.
class FakeDevice final : public camera::Device {
 public:
  Task<> open() override {
    co_await operate("open", !is_open);
    is_open = true;
    zoom = focus = 1;
  }
  Task<> close() override {
    co_await operate("close", true);
    is_open = false;
  }
  Task<> set_zoom(double wanted) override {
    co_await operate("zoom", is_open);
    zoom = wanted;
  }
  Task<> set_focus(double wanted) override {
    co_await operate("focus", is_open);
    focus = wanted;
  }
  Task<camera::Photo> capture() override {
    co_await operate("capture", is_open);
    co_return camera::Photo{.zoom = zoom};
  }
  void on_fault(solo::Callback<void(std::string)> added) override { listener = std::move(added); }

  void fault() const {
    if (const auto hearer = listener) hearer("overheated");
  }

  solo::Callback<void(std::string)> listener;
  double zoom = 1;
  double focus = 1;
  bool is_open = false;
  bool is_misused = false;

 private:
  Task<> operate(const char* name, bool is_allowed) {
    is_misused = is_misused || !is_allowed || is_busy_;
    is_busy_ = true;
    try {
      co_await operation(name, 10ms);
    } catch (...) {
      is_busy_ = false;
      throw;
    }
    is_busy_ = false;
  }

  bool is_busy_ = false;
};

struct Rig {
  explicit Rig(TestLoop& its_loop) : loop(its_loop) {
    loop.on_unanswered([](const solo::AnyJob&, const solo::Failed& failure) {
      if (!failure.is<InjectedFailure>()) failure.rethrow();
    });
    invariant(loop, "the device is used by its rules", [this] { return !device.is_misused; });
  }

  /// Runs the loop, and checks that the state then tells the truth about the device.
  void settle() const {
    loop.run();
    const auto state = camera->current_state();
    EXPECT_FALSE(std::holds_alternative<camera::Preparing>(*state));
    if (const auto* ready = std::get_if<camera::Ready>(&*state)) {
      EXPECT_TRUE(device.is_open);
      EXPECT_EQ(ready->zoom, device.zoom);
      EXPECT_EQ(ready->focus, device.focus);
    }
    if (std::holds_alternative<camera::Disposed>(*state)) {
      EXPECT_FALSE(device.is_open);
    }
  }

  TestLoop& loop;
  FakeDevice device;
  solo::Owned<camera::Camera> camera = solo::make<camera::Camera>(loop, device);
};

const ExploreOptions everything{.close = true, .failures = true, .races = true, .max_runs = 4000};

TEST(Camera, its_state_matches_the_device_whatever_interrupts_its_commands) {
  const auto scenario = [](TestLoop& loop) {
    Rig rig(loop);
    rig.camera->init();
    rig.camera->set_zoom(2);
    rig.camera->set_focus(3);
    rig.camera->reopen();
    rig.camera->shoot();
    race(loop, "a fault", [&] { rig.device.fault(); });
    rig.settle();
  };
  EXPECT_TRUE(ExploresCleanly(scenario, everything));
}

TEST(Camera, a_dispose_at_any_moment_leaves_the_device_closed) {
  const auto scenario = [](TestLoop& loop) {
    Rig rig(loop);
    solo::Job<> disposal;
    rig.camera->init();
    rig.camera->shoot();
    race(loop, "a reopen", [&] { rig.camera->reopen(); });
    race(loop, "a fault", [&] { rig.device.fault(); });
    race(loop, "the dispose", [&] { disposal = rig.camera->dispose(); });
    rig.settle();
    if (disposal.outcome()->is_done()) {
      EXPECT_TRUE(std::holds_alternative<camera::Disposed>(*rig.camera->current_state()));
    } else {
      EXPECT_TRUE(disposal.outcome()->is_failed() || rig.camera->is_closed())
          << disposal.outcome_text();
    }
  };
  EXPECT_TRUE(ExploresCleanly(scenario, everything));
}

TEST(Camera, leaves_no_listener_on_the_device_when_it_is_dropped) {
  const auto scenario = [](TestLoop& loop) {
    Rig rig(loop);
    may_drop(rig.camera);
    rig.camera->init();
    rig.camera->shoot();
    race(loop, "a fault", [&] { rig.device.fault(); });
    loop.run();
    EXPECT_EQ(static_cast<bool>(rig.device.listener), static_cast<bool>(rig.camera));
  };
  EXPECT_TRUE(ExploresCleanly(scenario, {.drop = true, .races = true}));
}

}  // namespace camera_test
