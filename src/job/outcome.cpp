#include "solo/job/outcome.hpp"

namespace solo {

const Failed& AnyOutcome::failed() const {
  if (!is_failed()) throw StateError("this outcome is not Failed: ask is_failed() first");
  return failed_;
}

const Cancelled& AnyOutcome::cancelled() const {
  if (!is_cancelled()) throw StateError("this outcome is not Cancelled: ask is_cancelled() first");
  return cancelled_;
}

void AnyOutcome::rethrow() const {
  if (is_cancelled()) throw cancelled_;
  failed_.rethrow();
}

void AnyOutcome::throw_taken() {
  throw StateError("this job's result cannot be copied, and has already been taken");
}

}  // namespace solo
