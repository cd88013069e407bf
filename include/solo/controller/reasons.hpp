#pragma once

#include <string>

#include "solo/job/cancelled.hpp"

namespace solo {

/// The base of the reasons for which a controller cancels a job.
struct SoloCancelReason : CancelReason {};

/// The working type, `can_start` or `keep_while` rejected the state. The description says which.
struct RulesCancelReason final : SoloCancelReason {
  std::string name() const override { return "rules"; }
};

/// The controller was closed.
struct ClosedCancelReason final : SoloCancelReason {
  std::string name() const override { return "closed"; }
};

/// A droppable job found another with its key.
struct DuplicateCancelReason final : SoloCancelReason {
  std::string name() const override { return "duplicate"; }
};

/// A newer job with the same key took its place.
struct ReplacedCancelReason final : SoloCancelReason {
  std::string name() const override { return "replaced"; }
};

/// The queue or accumulator was at its `capacity`.
struct FullCancelReason final : SoloCancelReason {
  std::string name() const override { return "full"; }
};

}  // namespace solo
