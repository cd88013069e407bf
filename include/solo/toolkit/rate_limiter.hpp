#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/delay.hpp"
#include "solo/job/wait_queue.hpp"

namespace solo {

/// A token bucket on the loop's clock. It begins full, and jobs get tokens in the order in which
/// they asked. Copies refer to the same bucket, which belongs to one loop's thread. Using one that
/// was moved from is a state error.
class SOLO_API RateLimiter {
  struct Bucket;

 public:
  /// What `acquire` gives: a `Waitable`.
  class [[nodiscard]] SOLO_API Acquiring {
   public:
    static const char* what() noexcept { return "a rate limiter's token"; }
    bool ready(Waker& waker);
    void take() noexcept;

   private:
    friend class RateLimiter;
    explicit Acquiring(std::shared_ptr<Bucket> bucket) noexcept : bucket_(std::move(bucket)) {}

    std::shared_ptr<Bucket> bucket_;
    WaitQueue::Place place_;
    TimePoint ready_at_;
  };

  /// It gains `count` tokens in each `period`, evenly, and holds at most `burst`, which is `count`
  /// by default. Each must be above zero, or it is an argument error.
  RateLimiter(std::int64_t count, Delay period, std::optional<std::int64_t> burst = {});

  /// Awaiting it takes a token. A job that is cancelled first takes none.
  Acquiring acquire() const { return Acquiring(bucket_); }
  /// Takes a token if there is one at `now`, which is the loop's, and no job waits.
  [[nodiscard]] bool try_acquire(TimePoint now) const;

 private:
  std::shared_ptr<Bucket> bucket_;
};

}  // namespace solo
