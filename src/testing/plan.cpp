// A token is `run`, then `-`, a letter and three numbers for each move: `run-c0.2.1-f17.0.1`.

#include "testing/plan.hpp"

#include <charconv>

#include "solo/loop/errors.hpp"

namespace solo::detail {
namespace {

constexpr std::string_view token_prefix = "run";
constexpr std::string_view move_letters = "ctxdflr";
static_assert(move_letters.size() == Move::kinds);

bool take_text(std::string_view& rest, std::string_view expected) noexcept {
  if (!rest.starts_with(expected)) return false;
  rest.remove_prefix(expected.size());
  return true;
}

bool take_number(std::string_view& rest, std::uint32_t& number) noexcept {
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  return error == std::errc();
}

bool take_move(std::string_view& rest, Move& move) noexcept {
  if (!take_text(rest, "-") || rest.empty()) return false;
  const std::size_t kind = move_letters.find(rest.front());
  if (kind == std::string_view::npos) return false;
  move.kind = static_cast<Move::Kind>(kind);
  rest.remove_prefix(1);
  return take_number(rest, move.subject) && take_text(rest, ".") &&
         take_number(rest, move.chance) && take_text(rest, ".") &&
         take_number(rest, move.variant) && move.variant != 0;
}

}  // namespace

std::string token_of(const Plan& plan) {
  std::string token(token_prefix);
  for (const Move& move : plan) {
    token.append({'-', move_letters[static_cast<std::size_t>(move.kind)]});
    token += std::to_string(move.subject) + "." + std::to_string(move.chance) + "." +
             std::to_string(move.variant);
  }
  return token;
}

Plan plan_of(std::string_view token) {
  std::string_view rest = token;
  Plan plan;
  bool is_valid = take_text(rest, token_prefix);
  while (is_valid && !rest.empty()) is_valid = take_move(rest, plan.emplace_back());
  if (!is_valid) throw ArgumentError("\"" + std::string(token) + "\" is not a token from explore");
  return plan;
}

}  // namespace solo::detail
