#pragma once

#include <cstdint>
#include <memory>
#include <source_location>
#include <string>

#include "solo/export.hpp"
#include "solo/loop/detail/ref.hpp"

namespace solo {

class CancelReason;

namespace detail {

/// What a `Cancelled` says. Jobs cancelled together share one.
struct CancelFacts {
  CancelFacts(std::shared_ptr<const CancelReason>&& why, std::source_location asked_at,
              bool has_started) noexcept
      : reason(std::move(why)), where(asked_at), started(has_started) {}

  std::shared_ptr<const CancelReason> reason;
  /// If `wraps_child`, the child's name alone: the rest is the reason's cause, printed on demand.
  std::string description;
  std::source_location where;
  bool started;
  bool wraps_child = false;
  /// On a child's outcome: the id of its parent, and its own name.
  std::uint32_t child_of = 0;
  std::string child_name;
};

class SOLO_API CancelRecord final : public SharedCounted, public CancelFacts {
 public:
  explicit CancelRecord(const CancelFacts& facts) : CancelFacts(facts) {}
  CancelRecord(std::shared_ptr<const CancelReason> why, std::source_location asked_at,
               bool has_started) noexcept
      : CancelFacts(std::move(why), asked_at, has_started) {}

 private:
  void destroy() const noexcept override;

  mutable const CancelRecord* next_doomed_ = nullptr;
};

}  // namespace detail
}  // namespace solo
