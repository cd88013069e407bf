#include "simulated_device.hpp"

#include <chrono>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace camera {
namespace {

constexpr std::chrono::milliseconds operation_time{10};
constexpr std::chrono::milliseconds capture_time{30};

std::string command(const char* name, double argument) {
  std::ostringstream text;
  text << name << ' ' << argument;
  return text.str();
}

}  // namespace

SimulatedDevice::SimulatedDevice(solo::Callback<void(std::string_view)> report)
    : report_(std::move(report)) {}

solo::Task<> SimulatedDevice::operate(std::string name, solo::Duration span) {
  if (std::exchange(is_busy_, true)) throw std::logic_error(name + " overlaps another operation");
  report_(name);
  co_await solo::sleep(span);
  is_busy_ = false;
  if (std::exchange(fails_next_, false)) throw std::runtime_error(name + " failed");
}

solo::Task<> SimulatedDevice::open() {
  co_await operate("open", operation_time);
  is_open_ = true;
  zoom_ = 1;
}

solo::Task<> SimulatedDevice::close() {
  co_await operate("close", operation_time);
  is_open_ = false;
}

solo::Task<> SimulatedDevice::set_zoom(double zoom) {
  co_await operate(command("zoom", zoom), operation_time);
  zoom_ = zoom;
}

solo::Task<> SimulatedDevice::set_focus(double distance) {
  return operate(command("focus", distance), operation_time);
}

solo::Task<Photo> SimulatedDevice::capture() {
  co_await operate("capture", capture_time);
  co_return Photo{.number = ++photos_, .zoom = zoom_};
}

void SimulatedDevice::on_fault(solo::Callback<void(std::string)> listener) {
  fault_listener_ = std::move(listener);
}

void SimulatedDevice::signal_fault(std::string reason) const {
  // A copy, since the listener may replace itself.
  if (const auto listener = fault_listener_) listener(std::move(reason));
}

}  // namespace camera
