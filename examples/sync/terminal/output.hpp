#pragma once

#include <memory>
#include <string>

namespace solo_sync {

/// Writes to descriptors, in order, on a thread of its own. So a reader that has stopped holds up
/// neither the loop nor a signal. What cannot be written is dropped. All calls are thread-safe.
class Output {
 public:
  Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Waits as `flush` does.
  ~Output();

  /// The thread starts at the first call, and inherits the caller's blocked signals.
  void write(int descriptor, std::string text);
  /// Whether earlier text is still waiting for its turn.
  bool is_behind() const;
  /// Blocks until all has been written, or for a moment after `hurry`.
  void flush();
  void hurry();

 private:
  struct Queue;
  /// The thread shares it, since nothing can end a write that is blocked.
  std::shared_ptr<Queue> queue_;
};

}  // namespace solo_sync
