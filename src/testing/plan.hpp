#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace solo::detail {

/// One intervention. It is named by its subject and not by its place in the run, so that it keeps
/// its meaning as far as possible when another is taken away.
struct Move {
  enum class Kind : std::uint8_t { cancel, timer_order, close, drop, failure, latency, race };
  static constexpr std::size_t kinds = 7;

  bool has_subject_of(const Move& other) const noexcept {
    return kind == other.kind && subject == other.subject;
  }

  Kind kind;
  /// Which job, controller, operation or action, and which of the chances that it gave.
  std::uint32_t subject;
  std::uint32_t chance;
  /// From 1. Where a `Move` stands for a chance that was not taken, this is how many there were.
  std::uint32_t variant;
};

using Plan = std::vector<Move>;

std::string token_of(const Plan& plan);

/// An argument error if it is no token.
Plan plan_of(std::string_view token);

}  // namespace solo::detail
