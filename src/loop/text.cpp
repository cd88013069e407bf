#include "solo/loop/detail/text.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <sstream>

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

/// One of the values in a signature that ends `Values = {a, b}]` or `Values = <a, b>]`.
std::string_view spelled_value(std::string_view signature, long long index) noexcept {
  constexpr std::string_view opening = "Values = ";
  const std::string_view values = signature.substr(signature.find(opening) + opening.size() + 1);
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    depth += nesting(values[i]);
    if (depth < 0 || (depth == 0 && values[i] == ',')) {
      if (index-- == 0) return values.substr(start, i - start);
      start = i + 2;
    }
  }
  return {};
}

}  // namespace

std::string full_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

std::string short_name(const std::type_info& type) {
  return std::string(unqualified(full_name(type)));
}

std::string threw_text(std::string_view part) {
  return "<" + std::string(part) + " threw " + full_name(*abi::__cxa_current_exception_type()) +
         ">";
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
