// The source of every choice that a program makes.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace model {

/// SplitMix64, so that a seed gives the same program with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) { state_ = next(); }

  /// From 0 to `bound - 1`.
  int below(int bound) { return static_cast<int>(next() % static_cast<std::uint64_t>(bound)); }
  std::size_t index_below(std::size_t bound) { return static_cast<std::size_t>(next() % bound); }
  bool one_in(int times) { return below(times) == 0; }
  /// Spans are short, so that timers often fall due together.
  std::chrono::milliseconds span(int least = 0) {
    return std::chrono::milliseconds(least + below(4));
  }

 private:
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t state_;
};

/// One program's taste among some choices. It leaves some of them out and favours a few, which
/// reaches rare combinations far sooner than an even mix does.
class Taste {
 public:
  template <class Choice>
  Taste(Dice& dice, std::span<const Choice> choices) {
    const int quarters_left_out = dice.below(4);
    for (std::size_t index = 0; index < choices.size(); ++index) {
      if (index != 0 && dice.below(4) < quarters_left_out) continue;
      const int tickets = choices[index].weight * (dice.one_in(6) ? 5 : 1);
      tickets_.insert(tickets_.end(), static_cast<std::size_t>(tickets), index);
    }
  }

  std::size_t pick(Dice& dice) const { return tickets_[dice.index_below(tickets_.size())]; }

 private:
  std::vector<std::size_t> tickets_;
};

}  // namespace model
