#pragma once

#include <chrono>
#include <vector>

#include "solo/solo.hpp"

namespace model {

struct Actor;

/// A rate limiter, and when it has given its tokens.
struct Tap {
  static constexpr std::chrono::milliseconds interval{2};
  static constexpr int burst = 2;

  const solo::RateLimiter limiter{1, interval, burst};
  std::vector<solo::TimePoint> given;
};

// Steps.
solo::Task<> take_token(const Actor& actor);
solo::Task<> follow_ticks(const Actor& actor);
solo::Task<> supervise(const Actor& actor);

}  // namespace model
