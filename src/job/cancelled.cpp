#include "solo/job/cancelled.hpp"

#include <ostream>
#include <utility>

#include "job/support.hpp"
#include "solo/job/outcome.hpp"
#include "solo/job/reasons.hpp"

namespace solo {

using detail::Access;
using detail::CancelFacts;
using detail::CancelRecord;

namespace {

/// A copy with some facts changed, or with no memory for that, the original.
template <class F>
Cancelled amended(const Cancelled& original, F amend) noexcept {
  try {
    auto record =
        detail::make_ref<CancelRecord>(static_cast<CancelFacts&>(*Access::record(original)));
    amend(*record);
    return Access::make<Cancelled>(std::move(record));
  } catch (const std::bad_alloc&) {
    return original;
  }
}

}  // namespace

AnyReason::AnyReason() noexcept : reason_(detail::lasting_reason<ManualCancelReason>()) {}

Cancelled::Cancelled(std::string description, std::source_location where)
    : record_(
          detail::make_ref<CancelRecord>(detail::lasting_reason<BodyCancelReason>(), where, true)) {
  record_->description = std::move(description);
}

Cancelled::Cancelled(AnyReason reason, std::string description, std::source_location where) {
  if (!reason.reason_) throw ArgumentError("a cancel reason cannot be a null pointer");
  record_ = detail::make_ref<CancelRecord>(std::move(reason.reason_), where, true);
  if (!description.empty()) record_->description = std::move(description);
}

std::optional<std::string> Cancelled::description() const {
  if (record_->description.empty()) return std::nullopt;
  std::string text = record_->description;
  std::size_t depth = 0;
  for (const Cancelled* link = this; link->record_->wraps_child; ++depth) {
    link = &*link->reason_as<BodyCancelReason>()->cause;
    text += ": Cancelled(" + link->reason().name();
    if (!link->record_->description.empty()) text += ": " + link->record_->description;
  }
  return text.append(depth, ')');
}

std::string to_string(const Cancelled& cancelled) {
  const std::optional<std::string> description = cancelled.description();
  return "Cancelled(" + cancelled.reason().name() + (description ? ": " + *description : "") + ")";
}

std::ostream& operator<<(std::ostream& out, const Cancelled& cancelled) {
  return out << to_string(cancelled);
}

std::string to_string(const CancelReason& reason) { return reason.name(); }

std::ostream& operator<<(std::ostream& out, const CancelReason& reason) {
  return out << reason.name();
}

namespace detail {

// A cause holds the cancellation before it, as deep as a tree or a chain goes.
void CancelRecord::destroy() const noexcept {
  // The engine's lasting reasons have no owner, and no cause.
  if (reason.use_count() == 0) return delete this;
  static constinit thread_local const CancelRecord* doomed = nullptr;
  static constinit thread_local bool destroying = false;
  next_doomed_ = std::exchange(doomed, this);
  if (std::exchange(destroying, true)) return;
  while (doomed != nullptr) delete std::exchange(doomed, doomed->next_doomed_);
  destroying = false;
}

Cancelled with_started(const Cancelled& cancellation, Started started) noexcept {
  const bool has_started = started == Started::yes;
  if (cancellation.started() == has_started) return cancellation;
  return amended(cancellation, [has_started](CancelFacts& facts) { facts.started = has_started; });
}

Cancelled as_outcome_of(const Cancelled& cancellation, const JobCore& child) noexcept {
  return amended(cancellation, [&child](CancelFacts& facts) {
    facts.child_of = child.parent->id;
    facts.child_name = child.name();
  });
}

Cancelled escaped_from(const Cancelled& thrown, const JobCore& job) noexcept {
  return amended(thrown, [&](CancelFacts& facts) {
    if (facts.child_of == job.id) {
      facts.reason = std::make_shared<BodyCancelReason>(thrown);
      facts.description = std::move(facts.child_name);
      facts.wraps_child = true;
    }
    facts.started = true;
    facts.child_of = 0;
  });
}

bool is_cancelled_exception(const std::exception_ptr& error) noexcept {
  return thrown_as<Cancelled>(error) != nullptr;
}

Cancelled cancellation_in(const std::exception_ptr& error) noexcept {
  return *thrown_as<Cancelled>(error);
}

std::string text_of(const Cancelled& cancellation) {
  return text_or_threw("cancellation", [&] { return to_string(cancellation); });
}

}  // namespace detail
}  // namespace solo
