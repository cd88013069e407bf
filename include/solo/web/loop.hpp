#pragma once

#include <memory>

#include "solo/export.hpp"
#include "solo/loop/loop.hpp"

namespace solo {

/// A loop on the JavaScript event loop of the thread that makes it: a page's, a worker's or
/// Node.js's. Each batch is a task of its own, so the page is drawn and hears input between them.
///
/// It runs only while that thread is back in JavaScript, so it must outlive `main`: make it a
/// static, or a member of an object that does. While it has work, a timer or a wait that another
/// thread will end, it keeps Emscripten's runtime and Node.js running. Destroy it on its thread,
/// outside its own work.
class SOLO_VISIBLE WebLoop final : public Loop {
 public:
  WebLoop();
  ~WebLoop() override;

 private:
  class Pump;

  void wake() noexcept override;

  std::unique_ptr<Pump> pump_;
};

}  // namespace solo
