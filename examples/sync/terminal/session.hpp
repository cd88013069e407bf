#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <solo/solo.hpp>

#include "controller/sync_controller.hpp"
#include "terminal/display.hpp"
#include "terminal/ending.hpp"
#include "terminal/keyboard.hpp"
#include "terminal/output.hpp"

namespace solo_sync {

/// One sync at a terminal, on any loop: it shows the progress, pauses on `p` and stops on Ctrl-C.
/// Make it on the loop's thread before any other thread exists, and then run the loop.
class Session {
 public:
  Session(solo::Loop& loop, std::filesystem::path source, std::unique_ptr<Transport> transport,
          std::size_t concurrency);

  SyncController& controller() const { return *controller_; }

  /// Once the loop has run: prints the totals. Throws if the source was unreadable.
  Ending conclude();

 private:
  solo::Task<> run(solo::JobContext ctx, std::filesystem::path source);

  Output output_;
  Display display_;
  solo::Owned<SyncController> controller_;
  solo::Subscription subscription_;
  solo::Job<> job_;
  std::atomic<int> signal_ = 0;
  Keyboard keyboard_;
};

}  // namespace solo_sync
