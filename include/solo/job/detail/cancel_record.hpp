#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <source_location>
#include <string>

#include "solo/loop/detail/ref.hpp"

namespace solo {

class CancelReason;

namespace detail {

/// What a `Cancelled` says. Jobs cancelled together share one.
struct CancelFacts {
  std::shared_ptr<const CancelReason> reason;
  /// If `wraps_child`, the child's name alone: the rest is the reason's cause, printed on demand.
  std::string description;
  std::source_location where;
  bool started = true;
  bool wraps_child = false;
  /// On a child's outcome: the id of its parent, and its own name.
  std::uint32_t child_of = 0;
  std::string child_name;
};

class CancelRecord final : public CancelFacts, public Pooled, Pinned {
 public:
  explicit CancelRecord(CancelFacts facts) noexcept : CancelFacts(std::move(facts)) {}

  void retain() noexcept {
    if (unstarted_twin == nullptr) refs_.fetch_add(1, std::memory_order_relaxed);
  }
  void release() noexcept {
    if (unstarted_twin != nullptr) return;
    if (is_unique() || refs_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
  }
  bool is_unique() const noexcept { return refs_.load(std::memory_order_acquire) == 1; }

  /// Set on records that last as long as the process, which need no count.
  CancelRecord* unstarted_twin = nullptr;

 private:
  void destroy() noexcept;

  std::atomic<std::uint32_t> refs_ = 1;
  CancelRecord* next_doomed_ = nullptr;
};

}  // namespace detail
}  // namespace solo
