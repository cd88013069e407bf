#pragma once

#include "device.hpp"
#include "solo/solo.hpp"
#include "state.hpp"

namespace camera {

/// Drives a `Device`, which must outlive it. Any method may be called at any time.
class Camera : public solo::Controller<State> {
 public:
  Camera(const solo::Init& init, Device& device);

  /// Opens the device, from `Initial`. Calls made meanwhile share the job.
  solo::Job<> init();
  /// Closes and opens it, from `Ready` or `Broken`, and restores the zoom.
  solo::Job<> reopen();

  /// Only the newest of the requests that are waiting moves the lens.
  solo::Job<> set_zoom(double zoom);
  solo::Job<> set_focus(double distance);
  /// A paused camera refuses to move the lens or shoot.
  solo::Job<> set_paused(bool paused);

  /// Presses made meanwhile share the photo, and other commands made meanwhile are dropped.
  solo::Job<Photo> shoot();

  /// Drops all other work but a capture under way, and closes the device. Await it, or drain,
  /// before closing the controller.
  solo::Job<> dispose();

 private:
  void on_close() override;
  solo::Task<> move_lens(Context<Ready> ctx, solo::Task<> move, double Ready::* setting,
                         double value);

  Device& device_;
};

}  // namespace camera
