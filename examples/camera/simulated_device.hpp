#pragma once

#include <string>
#include <string_view>

#include "device.hpp"

namespace camera {

/// A device made of timers: an operation takes 10 ms and a capture 30 ms. It throws if two overlap.
class SimulatedDevice final : public Device {
 public:
  /// `report` hears each operation as it begins.
  explicit SimulatedDevice(solo::Callback<void(std::string_view)> report);

  solo::Task<> open() override;
  solo::Task<> close() override;
  solo::Task<> set_zoom(double zoom) override;
  solo::Task<> set_focus(double distance) override;
  solo::Task<Photo> capture() override;
  void on_fault(solo::Callback<void(std::string)> listener) override;

  void signal_fault(std::string reason) const;
  /// Makes the next operation to end throw.
  void fail_next() { fails_next_ = true; }
  bool is_open() const { return is_open_; }

 private:
  solo::Task<> operate(std::string name, solo::Duration span);

  solo::Callback<void(std::string_view)> report_;
  solo::Callback<void(std::string)> fault_listener_;
  double zoom_ = 1;
  int photos_ = 0;
  bool is_open_ = false;
  bool is_busy_ = false;
  bool fails_next_ = false;
};

}  // namespace camera
