#pragma once

#include <string>

#include "solo/solo.hpp"

namespace camera {

struct Photo {
  int number = 0;
  double zoom = 1;
};

/// The hardware. It takes one operation at a time, and none may be abandoned halfway.
class Device {
 public:
  virtual ~Device() = default;

  virtual solo::Task<> open() = 0;
  virtual solo::Task<> close() = 0;
  virtual solo::Task<> set_zoom(double zoom) = 0;
  virtual solo::Task<> set_focus(double distance) = 0;
  virtual solo::Task<Photo> capture() = 0;

  /// Sets who hears of faults, which may come at any time. Null is nobody.
  virtual void on_fault(solo::Callback<void(std::string)> listener) = 0;
};

}  // namespace camera
