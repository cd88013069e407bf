#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace support {

/// What happened, in order, as one line: `EXPECT_EQ(log.take(), "start, cleanup")`.
class Log {
 public:
  /// A callback that adds `event` to the log, whatever it is passed.
  struct Note {
    template <class... Ignored>
    void operator()(const Ignored&... /*ignored*/) const {
      (*log)(event);
    }
    Log* log;
    const char* event;
  };

  void operator()(std::string_view event) { text_.append(text_.empty() ? "" : ", ").append(event); }
  Note note(const char* event) { return {this, event}; }

  /// The events since the last call, with commas between.
  std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
};

}  // namespace support
