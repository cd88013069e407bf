#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "testing/plan.hpp"

namespace solo::detail {

/// SplitMix64, so that a seed means the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) noexcept : state_(seed) {}

  std::size_t below(std::size_t bound) noexcept {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return static_cast<std::size_t>((bits ^ (bits >> 31U)) % bound);
  }

 private:
  std::uint64_t state_;
};

using MoveKinds = std::bitset<Move::kinds>;

/// Decides one run's interventions, and notes the chances that it lets pass.
class Chooser {
 public:
  explicit Chooser(MoveKinds allowed) noexcept : allowed_(allowed) {}

  /// The next run makes those of these moves for which a chance comes.
  void follow(const Plan& plan) {
    reset();
    plan_ = plan;
  }
  /// The next run takes about `moves` of every `chances` that come.
  void gamble(Dice& dice, std::size_t moves, std::size_t chances) noexcept {
    reset();
    dice_ = &dice;
    odds_for_ = moves;
    odds_among_ = chances;
  }

  bool allows(Move::Kind kind) const noexcept { return allowed_[static_cast<std::size_t>(kind)]; }

  /// The variant to make, or zero for none.
  std::uint32_t choose(const Move& chance) {
    seen_.set(static_cast<std::size_t>(chance.kind));
    if (!allows(chance.kind)) return 0;
    const std::uint32_t variant = pick(chance);
    if (variant == 0) {
      passed_.push_back(chance);
    } else {
      made_.emplace_back(chance).variant = variant;
      passed_before_last_move_ = passed_.size();
    }
    return variant;
  }

  const Plan& made() const noexcept { return made_; }
  const std::vector<Move>& passed() const noexcept { return passed_; }
  std::size_t passed_before_last_move() const noexcept { return passed_before_last_move_; }
  MoveKinds allowed() const noexcept { return allowed_; }
  /// The kinds for which any run so far has had a chance, allowed or not.
  MoveKinds seen() const noexcept { return seen_; }

 private:
  void reset() noexcept {
    plan_.clear();
    made_.clear();
    passed_.clear();
    passed_before_last_move_ = 0;
    dice_ = nullptr;
  }

  std::uint32_t pick(const Move& chance) noexcept {
    if (dice_ != nullptr && dice_->below(odds_among_) < odds_for_) {
      return 1 + static_cast<std::uint32_t>(dice_->below(chance.variant));
    }
    for (const Move& move : plan_) {
      if (move.chance != chance.chance || !move.has_subject_of(chance)) continue;
      if (move.variant <= chance.variant) return move.variant;
    }
    return 0;
  }

  MoveKinds allowed_;
  MoveKinds seen_;
  Plan plan_;
  Plan made_;
  std::vector<Move> passed_;
  std::size_t passed_before_last_move_ = 0;
  Dice* dice_ = nullptr;
  std::size_t odds_for_ = 0;
  std::size_t odds_among_ = 1;
};

}  // namespace solo::detail
