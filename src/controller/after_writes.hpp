#pragma once

#include <cstdint>

#include "solo/loop/detail/list.hpp"

namespace solo::detail {

class AfterWrites;

/// The writes that are running inside each other on this thread, to any controllers.
struct WritesInProgress {
  void enter() noexcept { ++depth; }
  /// After the outermost, this runs the actions that have waited for it.
  void leave() noexcept {
    if (--depth == 0 && !waiting.empty()) run_waiting();
  }
  void run_waiting() noexcept;

  std::uint32_t depth = 0;
  Stack<AfterWrites> waiting;
};

extern constinit thread_local WritesInProgress writes_in_progress;

}  // namespace solo::detail
