#include "camera.hpp"

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/scenario.hpp"
#include "simulated_device.hpp"

namespace camera_test {

using namespace scenario;

/// The device's operations and the camera's states go to one log.
class CameraScenario : public ::testing::Test {
 public:
  std::string run() {
    loop.run();
    return log.take();
  }
  void make_ready() {
    camera->init();
    run();
  }

  support::Log log;
  camera::SimulatedDevice device{[this](std::string_view operation) { log(operation); }};
  solo::testing::TestLoop loop;
  solo::Owned<camera::Camera> camera = solo::make<camera::Camera>(loop, device);
  solo::Subscription states =
      camera->subscribe([this](const camera::State& state) { log(to_string(state)); });
};

TEST_F(CameraScenario, C_1_the_device_opens_once_however_often_init_is_called) {
  const auto first = camera->init();
  loop.advance(5ms);
  EXPECT_EQ(camera->init(), first);
  EXPECT_EQ(run(), "Preparing, open, Ready(zoom 1, focus 1)");
  const auto late = camera->init();
  EXPECT_EQ(run(), "");
  EXPECT_EQ(late.outcome_text(), "Cancelled(rules: is not Initial or Preparing)");
}

TEST_F(CameraScenario, C_1_a_failed_opening_leaves_broken) {
  device.fail_next();
  EXPECT_TRUE(loop.run(camera->init().done()).is_failed());
  EXPECT_EQ(run(), "Preparing, open, Broken(Failed(open failed))");
}

TEST_F(CameraScenario, C_1_a_cancelled_opening_leaves_broken) {
  const auto opening = camera->init();
  loop.advance(5ms);
  opening.cancel();
  EXPECT_EQ(run(), "Preparing, open, Broken(Cancelled(manual))");
}

TEST_F(CameraScenario, C_2_a_fault_while_opening_shows_at_once_and_ready_never_follows) {
  const auto opening = camera->init();
  loop.advance(5ms);
  device.signal_fault("cable");
  EXPECT_EQ(log.take(), "Preparing, open, Broken(cable)");
  EXPECT_EQ(run(), "");
  EXPECT_EQ(opening.outcome_text(), "Cancelled(rules: is not Initial or Preparing)");
}

TEST_F(CameraScenario, C_2_reopen_restores_the_zoom_from_ready_and_resets_it_from_broken) {
  const auto too_early = camera->reopen();
  make_ready();
  EXPECT_EQ(too_early.outcome_text(), "Cancelled(rules: can_start)");
  camera->set_zoom(3);
  run();
  camera->reopen();
  EXPECT_EQ(run(), "Preparing, close, open, zoom 3, Ready(zoom 3, focus 1)");
  device.signal_fault("cable");
  camera->reopen();
  EXPECT_EQ(run(), "Broken(cable), Preparing, close, open, zoom 1, Ready(zoom 1, focus 1)");
}

TEST_F(CameraScenario, C_2_a_fault_stops_reopen_only_after_its_closing_step) {
  make_ready();
  const auto reopen_with_fault_at = [&](solo::Duration time) {
    camera->reopen();
    loop.advance(time);
    device.signal_fault("cable");
    return run();
  };
  EXPECT_EQ(reopen_with_fault_at(5ms),
            "Preparing, close, Broken(cable), Preparing, open, zoom 1, Ready(zoom 1, focus 1)");
  EXPECT_EQ(reopen_with_fault_at(15ms), "Preparing, close, open, Broken(cable)");
  EXPECT_EQ(reopen_with_fault_at(25ms), "Preparing, close, open, zoom 1, Broken(cable)");
}

TEST_F(CameraScenario, C_3_a_burst_of_zooms_moves_the_lens_once) {
  make_ready();
  const std::vector superseded{camera->set_zoom(2), camera->set_zoom(3)};
  camera->set_zoom(4);
  EXPECT_EQ(run(), "zoom 4, Ready(zoom 4, focus 1)");
  for (const auto& zoom : superseded) EXPECT_EQ(zoom.outcome_text(), "Cancelled(replaced)");
}

TEST_F(CameraScenario, C_3_a_zoom_under_way_completes_and_the_newest_follows) {
  make_ready();
  camera->set_zoom(2);
  loop.advance(5ms);
  camera->set_zoom(3);
  camera->set_zoom(4);
  EXPECT_EQ(run(), "zoom 2, Ready(zoom 2, focus 1), zoom 4, Ready(zoom 4, focus 1)");
}

TEST_F(CameraScenario, C_3_a_paused_camera_refuses_zooms_and_shots) {
  make_ready();
  camera->set_paused(true);
  const std::vector<solo::AnyJob> refused{camera->set_zoom(2), camera->shoot()};
  camera->set_paused(false);
  camera->set_focus(2);
  EXPECT_EQ(
      run(),
      "Ready(zoom 1, focus 1, paused), Ready(zoom 1, focus 1), focus 2, Ready(zoom 1, focus 2)");
  for (const auto& job : refused) EXPECT_EQ(job.outcome_text(), "Cancelled(rules: can_start)");
}

TEST_F(CameraScenario, C_4_presses_share_a_photo_and_commands_made_meanwhile_are_dropped) {
  make_ready();
  const auto first = camera->shoot();
  loop.advance(5ms);
  const auto second = camera->shoot();
  const auto zoom = camera->set_zoom(2);
  loop.advance(24ms);
  EXPECT_TRUE(zoom.is_queued());
  EXPECT_EQ(run(), "capture");
  EXPECT_EQ(loop.run(first).number, 1);
  EXPECT_EQ(loop.run(second).number, 1);
  EXPECT_EQ(zoom.outcome_text(), "Cancelled(manual)");
}

TEST_F(CameraScenario, C_4_a_disposal_queued_during_a_shot_is_exempt) {
  make_ready();
  const auto shot = camera->shoot();
  loop.advance(5ms);
  camera->dispose();
  EXPECT_EQ(run(), "capture, close, Disposed");
  EXPECT_EQ(loop.run(shot).number, 1);
}

TEST_F(CameraScenario, C_5_dispose_drops_other_work_and_closes_once_the_lens_has_stopped) {
  make_ready();
  const std::vector<solo::AnyJob> dropped{camera->set_zoom(2), camera->shoot()};
  loop.advance(5ms);
  const auto disposal = camera->dispose();
  EXPECT_EQ(camera->dispose(), disposal);
  device.signal_fault("cable");
  loop.advance(4ms);
  EXPECT_EQ(log.take(), "zoom 2");
  loop.advance(5ms);
  disposal.cancel();
  EXPECT_EQ(run(), "close, Disposed");
  for (const auto& job : dropped) EXPECT_EQ(job.outcome_text(), "Cancelled(manual)");

  const auto again = camera->dispose();
  EXPECT_EQ(run(), "");
  EXPECT_EQ(again.outcome_text(), "Done()");
}

TEST_F(CameraScenario, C_5_a_device_that_never_opened_is_not_closed) {
  camera->dispose();
  EXPECT_EQ(run(), "Disposed");
}

TEST_F(CameraScenario, C_6_a_disposal_that_fails_leaves_the_state_and_can_be_retried) {
  make_ready();
  device.fail_next();
  EXPECT_THROW(loop.run(camera->dispose()), std::runtime_error);
  EXPECT_EQ(run(), "close");
  loop.run(camera->dispose());
  camera->close();
  EXPECT_EQ(run(), "close, Disposed");
  EXPECT_FALSE(device.is_open());
}

TEST_F(CameraScenario, C_6_a_plain_close_drops_the_disposal_and_leaves_the_device_open) {
  make_ready();
  const auto disposal = camera->dispose();
  camera->close();
  EXPECT_EQ(run(), "");
  EXPECT_EQ(disposal.outcome_text(), "Cancelled(closed)");
  EXPECT_TRUE(device.is_open());
}

TEST_F(CameraScenario, C_6_a_drain_runs_the_disposal) {
  make_ready();
  camera->dispose();
  camera->close(solo::CloseMode::drain);
  EXPECT_EQ(run(), "close, Disposed");
}

}  // namespace camera_test
