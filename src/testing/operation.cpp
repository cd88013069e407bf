#include "solo/testing/operation.hpp"

#include "testing/trial.hpp"

namespace solo::detail {

OperationWait::OperationWait(const testing::Operation& operation)
    : name_(operation.name_), latency_(operation.latency_) {
  error_ = operation.error_;
}

bool OperationWait::start() {
  if (Trial* const trial = Trial::of(loop())) {
    fails_ = trial->shape_operation(fiber(), name_, latency_);
  }
  loop().arm(*this, latency_);
  return true;
}

void OperationWait::result() const {
  if (!fails_) return;
  if (error_) std::rethrow_exception(error_);
  throw testing::InjectedFailure(name_ + " failed");
}

void OperationWait::interrupt() noexcept {
  loop().disarm(*this);
  complete();
}

}  // namespace solo::detail
