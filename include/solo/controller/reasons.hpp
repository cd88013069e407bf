#pragma once

#include <string>

#include "solo/export.hpp"
#include "solo/job/cancelled.hpp"

namespace solo {

/// The base of the reasons for which a controller cancels a job.
struct SOLO_VISIBLE SoloCancelReason : CancelReason {};

/// The working type, `can_start` or `keep_while` rejected the state. The description says which.
struct SOLO_VISIBLE RulesCancelReason final : SoloCancelReason {
  std::string name() const override { return "rules"; }
};

/// The controller was closed.
struct SOLO_VISIBLE ClosedCancelReason final : SoloCancelReason {
  std::string name() const override { return "closed"; }
};

/// A droppable job found another with its key.
struct SOLO_VISIBLE DuplicateCancelReason final : SoloCancelReason {
  std::string name() const override { return "duplicate"; }
};

/// A newer job with the same key took its place.
struct SOLO_VISIBLE ReplacedCancelReason final : SoloCancelReason {
  std::string name() const override { return "replaced"; }
};

/// The queue or accumulator was at its `capacity`.
struct SOLO_VISIBLE FullCancelReason final : SoloCancelReason {
  std::string name() const override { return "full"; }
};

}  // namespace solo
