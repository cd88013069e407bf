// A short session with a simulated camera: an impatient user, a fault and a shutdown.

#include <iostream>
#include <string_view>

#include "camera.hpp"
#include "simulated_device.hpp"

namespace {

solo::Task<> session(camera::Camera& camera, camera::SimulatedDevice& device) {
  co_await camera.init();

  std::cout << "Three zooms and two presses of the shutter, all at once\n";
  for (const double zoom : {2, 3, 4}) camera.set_zoom(zoom);
  camera.shoot();
  const camera::Photo photo = co_await camera.shoot();
  std::cout << "  photo " << photo.number << " at zoom " << photo.zoom << '\n';

  std::cout << "A fault while the lens is moving\n";
  const solo::Job<> focus = camera.set_focus(2.5);
  co_await solo::sleep(std::chrono::milliseconds(1));
  device.signal_fault("overheated");
  const solo::Outcome<> outcome = co_await focus.done();
  std::cout << "  " << focus << " ended " << outcome << '\n';
  co_await camera.reopen();

  std::cout << "Shutting down\n";
  co_await camera.dispose();
  co_await camera.close();
}

}  // namespace

int main() {
  camera::SimulatedDevice device(
      [](std::string_view name) { std::cout << "  device: " << name << '\n'; });
  solo::EventLoop loop;
  const auto camera = solo::make<camera::Camera>(loop, device);
  const auto subscription = camera->subscribe(
      [](const camera::State& state) { std::cout << "  state: " << to_string(state) << '\n'; });

  std::cout << "Opening\n";
  loop.run(session(*camera, device));
}
