#pragma once

#include <functional>

namespace solo_sync {

/// How a program ends.
struct Ending {
  enum Status { success = 0, some_failed = 1, refused = 2 };

  Status status = success;
  int signal = 0;               ///< The one that stopped it, if any.
  const char* last_words = "";  ///< For standard output, once there is nothing left to tidy up.
};

Ending show_usage(const char* usage, bool was_asked_for);

/// For `main`. It prints what `program` throws, and if a signal stopped that, dies of the signal.
int exit_status_of(const std::function<Ending()>& program);

}  // namespace solo_sync
