#pragma once

#include <cstddef>

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

/// The places of a nursery that has a limit, and the line of children that wait for one. Its turn
/// on the loop starts those that have room.
class Places final : Work, public Pooled, Pinned {
 public:
  Places(JobCore& block, std::size_t limit);
  ~Places();

  /// Starts the child, or puts it at the end of the line. Throws what its start rules throw.
  void take(JobCore& child);
  bool has_line() const noexcept { return !line_.empty(); }

 private:
  friend class PlaceWait;
  class Claim;

  Claim* next_in_line() const noexcept;
  void run() noexcept override;
  void start(Claim& claim);
  void start_from_line(Claim& claim) noexcept;
  void drop_line() noexcept;
  void review() noexcept;

  JobCore& block_;
  List<Claim> line_;
  std::size_t free_;
};

}  // namespace solo::detail
