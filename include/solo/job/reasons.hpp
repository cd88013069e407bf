#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/cancelled.hpp"
#include "solo/loop/time.hpp"

namespace solo {

/// The default of `cancel()`.
struct SOLO_VISIBLE ManualCancelReason final : CancelReason {
  std::string name() const override { return "manual"; }
};

/// A reason that follows from another cancellation.
struct SOLO_VISIBLE CausedCancelReason : CancelReason {
  /// `origin` becomes the cause.
  explicit CausedCancelReason(std::optional<Cancelled> origin = {}) : cause(std::move(origin)) {}
  /// The other cancellation, if it is known.
  std::optional<Cancelled> cause;
};

/// The parent was cancelled.
struct SOLO_VISIBLE ParentCancelReason final : CausedCancelReason {
  using CausedCancelReason::CausedCancelReason;
  std::string name() const override { return "parent"; }
};

/// The body threw `Cancelled`. If that was a child's outcome, it is the cause.
struct SOLO_VISIBLE BodyCancelReason final : CausedCancelReason {
  using CausedCancelReason::CausedCancelReason;
  std::string name() const override { return "body"; }
};

/// A neighbouring link of a chain, or the source of a shared handle, was cancelled.
struct SOLO_VISIBLE ChainCancelReason final : CausedCancelReason {
  using CausedCancelReason::CausedCancelReason;
  std::string name() const override { return "chain"; }
};

/// Another branch decided the group.
struct SOLO_VISIBLE SiblingCancelReason final : CancelReason {
  /// `origin` becomes the cause.
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): the pointer is being stored.
  explicit SiblingCancelReason(std::exception_ptr origin = {}) : cause(std::move(origin)) {}
  std::string name() const override { return "sibling"; }
  /// That branch's error or its `Cancelled`. Null if it ended with neither.
  std::exception_ptr cause;
};

/// The job's `timeout` ran out, or its `deadline` came.
struct SOLO_VISIBLE TimeoutCancelReason final : CancelReason {
  /// `limit` becomes the `timeout`.
  explicit TimeoutCancelReason(Duration limit) : timeout(limit) {}
  std::string name() const override { return "timeout"; }
  /// How long the job had.
  Duration timeout;
};

/// The loop was destroyed.
struct SOLO_VISIBLE ShutdownCancelReason final : CancelReason {
  std::string name() const override { return "shutdown"; }
};

}  // namespace solo
