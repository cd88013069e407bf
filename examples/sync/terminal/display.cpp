#include "terminal/display.hpp"

#include <unistd.h>

#include <cerrno>
#include <iomanip>
#include <sstream>
#include <utility>

namespace solo_sync {
namespace {

using namespace std::chrono_literals;

constexpr auto frame_time = 50ms;
constexpr std::size_t bar_width = 24;
constexpr std::string_view erase_line = "\r\033[K";
constexpr std::string_view wrap_off = "\033[?7l";
constexpr std::string_view wrap_on = "\033[?7h";

}  // namespace

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  // U+0080 to U+009F are control characters too.
  const auto starts_c1 = [&](std::size_t i) {
    return i + 1 < text.size() && byte(i) == 0xc2 && byte(i + 1) >= 0x80 && byte(i + 1) < 0xa0;
  };
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (byte(i) < 0x20 || byte(i) == 0x7f || starts_c1(i) || (i > 0 && starts_c1(i - 1))) {
      result += {'\\', 'x', digits[byte(i) / 16U], digits[byte(i) % 16U]};
    } else {
      result += text[i];
    }
  }
  return result;
}

std::string error_line(const std::string& message) {
  return printable(::program_invocation_short_name + (": " + message)) + '\n';
}

void Display::show(const State& state) {
  const bool pause_changed = std::exchange(paused_, state.paused) != state.paused;
  if (const auto& file = state.changed) {
    if (file->phase == Phase::copying) current_ = file->entry->path;
    if (file->phase == Phase::failed) {
      erase_bar();
      send();
      output_.write(STDERR_FILENO, error_line(file->entry->path + ": " + file->error));
    }
  }

  // The state changes far more often than anyone can read, so most changes are not drawn.
  const auto now = std::chrono::steady_clock::now();
  if (now < next_frame_ && !pause_changed && (bar_drawn_ || style_ == Style::lines)) return;
  next_frame_ = now + frame_time;
  if (output_.is_behind() && !pause_changed) return;
  if (style_ == Style::bar) draw_bar(state);
  send();
}

void Display::report(const Entry& copied) {
  if (style_ == Style::lines) unsent_ += "copied " + printable(copied.path) + '\n';
}

void Display::summarise(const Totals& totals) {
  erase_bar();
  unsent_ += std::to_string(totals.copied) + " copied, " + std::to_string(totals.failed) +
             " failed, " + std::to_string(totals.cancelled) + " cancelled\n";
  send();
}

void Display::draw_bar(const State& state) {
  const Totals& totals = state.totals;
  std::string bar(static_cast<std::size_t>(totals.fraction() * bar_width), '#');
  bar.resize(bar_width, '-');

  std::ostringstream line;
  line << '[' << bar << "] " << std::setw(3) << static_cast<int>(totals.fraction() * 100) << "% "
       << totals.files - totals.files_left() << '/' << totals.files
       << (state.paused ? "  PAUSED, p resumes  " : "  p pauses  ") << printable(current_);
  // With wrapping off, the terminal cuts the line to its own width.
  unsent_.append(erase_line).append(wrap_off).append(line.view()).append(wrap_on);
  bar_drawn_ = true;
}

void Display::erase_bar() {
  if (std::exchange(bar_drawn_, false)) unsent_ += erase_line;
}

void Display::send() {
  if (!unsent_.empty()) output_.write(STDOUT_FILENO, std::exchange(unsent_, {}));
}

}  // namespace solo_sync
