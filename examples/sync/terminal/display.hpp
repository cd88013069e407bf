#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "controller/state.hpp"
#include "terminal/output.hpp"

namespace solo_sync {

/// Escapes control characters, so that a file's name cannot break a line or command a terminal.
std::string printable(std::string_view text);

/// `PROGRAM: MESSAGE`, printable and with a line break.
std::string error_line(const std::string& message);

/// Shows a sync: as a progress bar on a terminal, and as a line per file anywhere else.
class Display {
 public:
  enum class Style { bar, lines };

  /// Failures go to standard error in either style.
  Display(Output& output, Style style) : output_(output), style_(style) {}

  void show(const State& state);
  void report(const Entry& copied);
  void summarise(const Totals& totals);

 private:
  void draw_bar(const State& state);
  void erase_bar();
  void send();

  Output& output_;
  std::string unsent_;
  Style style_;
  bool paused_ = false;
  bool bar_drawn_ = false;
  std::string current_;
  std::chrono::steady_clock::time_point next_frame_;
};

}  // namespace solo_sync
