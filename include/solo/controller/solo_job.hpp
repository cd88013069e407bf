#pragma once

#include <string>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/job.hpp"

namespace solo {

/// Names a lane or pool, and compares by identity. Empty for the controller's own queue. It belongs
/// to the loop's thread.
class SOLO_API LaneId {
 public:
  LaneId() = default;

  explicit operator bool() const noexcept { return static_cast<bool>(core_); }
  /// Empty if the id is.
  const std::string& name() const noexcept;

  friend bool operator==(const LaneId&, const LaneId&) = default;

 private:
  friend struct detail::Access;
  explicit LaneId(detail::Ref<detail::Scope> core) noexcept : core_(std::move(core)) {}

  detail::Ref<detail::Scope> core_;
};

/// The lane that a job, or the root above it, was enqueued in. Empty if that is the controller's
/// own queue, or if there is none.
SOLO_API LaneId lane_of(const AnyJob& job);

/// A job made by a controller. Until it is used it may become a root or a child.
template <class T = void>
class SoloJob : public ChildJob<T> {
 public:
  SoloJob() = default;

  /// As `lane_of` gives it.
  LaneId lane() const { return lane_of(*this); }

 private:
  friend struct detail::Access;
  explicit SoloJob(detail::Ref<detail::JobCore> core) noexcept : ChildJob<T>(std::move(core)) {}
};

}  // namespace solo
