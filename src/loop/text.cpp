#include "solo/loop/detail/text.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "platform/abi.hpp"

namespace solo::detail {
namespace {

/// How many brackets a character opens.
int nesting(char c) noexcept {
  if (c == '<' || c == '(' || c == '{') return 1;
  return c == '>' || c == ')' || c == '}' ? -1 : 0;
}

/// What follows the last `::` outside brackets.
std::string_view unqualified(std::string_view name) noexcept {
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    depth += nesting(name[i]);
    if (depth == 0 && name[i] == ':') start = i + 1;
  }
  return name.substr(start);
}

/// What follows the bracket in `Values = {a, b}]` or `Values = <a, b>]`, or in MSVC's
/// `spell_values<a,b>(void)`.
std::string_view spelled_values(std::string_view signature) noexcept {
  constexpr std::string_view opening = "Values = ";
  const std::size_t found = signature.find(opening);
  return signature.substr(
      (found != std::string_view::npos ? found + opening.size() : signature.find('<')) + 1);
}

std::string_view spelled_value(std::string_view signature, long long index) noexcept {
  const std::string_view values = spelled_values(signature);
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    depth += nesting(values[i]);
    if (depth < 0 || (depth == 0 && values[i] == ',')) {
      if (index-- == 0) return values.substr(start, i - start);
      start = i + 1;
    }
  }
  return {};
}

}  // namespace

std::string without_type_keywords(std::string_view name) {
  constexpr std::array<std::string_view, 4> keywords{"class ", "struct ", "union ", "enum "};
  std::string plain;
  while (!name.empty()) {
    const bool starts_word =
        plain.empty() || std::string_view("<(, ").find(plain.back()) != std::string_view::npos;
    const auto found = std::ranges::find_if(
        keywords, [&](std::string_view word) { return name.starts_with(word); });
    if (starts_word && found != keywords.end()) {
      name.remove_prefix(found->size());
    } else {
      plain += name.front();
      name.remove_prefix(1);
    }
  }
  return plain;
}

std::string short_name(const std::type_info& type) {
  return std::string(unqualified(full_name(type)));
}

std::string threw_text(std::string_view part) {
  return "<" + std::string(part) + " threw " + current_exception_name() + ">";
}

std::string streamed_text(void (*write)(std::ostream&, const void*), const void* value) {
  std::ostringstream out;
  write(out, value);
  return std::move(out).str();
}

std::string enumerator_text(const std::type_info& type, std::string_view spelled, long long value) {
  if (value >= first_named && value < first_named + named_count) {
    // A value that has no name is spelled as a cast or a number, with no qualifier of its own.
    const std::string_view qualified = spelled_value(spelled, value - first_named);
    const std::string_view name = unqualified(qualified);
    if (name.size() != qualified.size()) return short_name(type) + "::" + std::string(name);
  }
  return short_name(type) + "(" + std::to_string(value) + ")";
}

}  // namespace solo::detail
