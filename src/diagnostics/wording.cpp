#include "diagnostics/wording.hpp"

#include <array>
#include <bit>
#include <cstdio>
#include <string_view>

#include "job/latch.hpp"

namespace solo::detail {
namespace {

/// The length of the UTF-8 sequence that the text begins with, or zero if that is not valid.
std::size_t utf8_length(std::string_view text) noexcept {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if ((byte & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

}  // namespace

std::string fixed_text(double number, int decimals) {
  std::array<char, 48> digits{};
  // `std::to_chars` of a double is missing before macOS 13.
  std::snprintf(digits.data(), digits.size(), "%.*f", decimals, number);
  std::string text = digits.data();
  // The locale has chosen the point, which may be several bytes long.
  const std::size_t point = text.find_first_not_of("-0123456789");
  const std::size_t fraction = text.find_first_of("0123456789", point);
  return fraction == std::string::npos ? text : text.substr(0, point) + '.' + text.substr(fraction);
}

std::string clipped_text(std::string_view text, std::size_t max_bytes) {
  constexpr std::string_view ellipsis = "...";
  std::string clipped;
  std::size_t cut = 0;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    clipped += length != 0 ? text.substr(0, length) : "\xEF\xBF\xBD";
    text.remove_prefix(length != 0 ? length : 1);
    if (clipped.size() > max_bytes) return clipped.substr(0, cut).append(ellipsis);
    if (clipped.size() + ellipsis.size() <= max_bytes) cut = clipped.size();
  }
  return clipped;
}

std::string duration_text(Duration span) {
  auto amount = static_cast<double>(std::chrono::nanoseconds(span).count());
  if (amount == 0) return "0 ms";
  constexpr std::array units{" ns", " us", " ms", " s"};
  std::size_t unit = 0;
  for (; amount >= 1000 && unit + 1 < units.size(); ++unit) amount /= 1000;

  std::string text = fixed_text(amount, amount < 10 ? 2 : 1);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + units[unit];
}

std::string place_text(std::source_location place) {
  return std::string(place.file_name()) + ":" + std::to_string(place.line());
}

bool is_in_library(std::source_location place) noexcept {
  constexpr std::string_view this_file = __FILE__;
  constexpr std::string_view sources = this_file.substr(0, this_file.rfind("diagnostics"));
  const std::string_view file = place.file_name();
  return place.line() == 0 || file.find("include/solo/") != std::string_view::npos ||
         (!sources.empty() && file.starts_with(sources));
}

bool is_suspended(const Fiber& fiber) noexcept {
  return fiber.state == Fiber::State::suspended && fiber.wait != nullptr;
}

std::string wait_text(const Fiber& fiber) {
  const JobCore* const awaited = fiber.wait->awaited();
  if (awaited == nullptr) return fiber.wait->what();
  if (kind_of(*awaited) == Kind::latch) return static_cast<const Latch*>(awaited)->call();
  return awaited->name() +
         (awaited->phase() == Phase::created ? " (which nobody has started)" : "");
}

std::vector<std::source_location> wait_places(const Fiber& fiber) {
  std::vector<std::source_location> places;
  for (const Frame* frame = fiber.top; frame != nullptr; frame = frame->caller) {
    if (!is_in_library(frame->where)) places.push_back(frame->where);
  }
  return places;
}

}  // namespace solo::detail
