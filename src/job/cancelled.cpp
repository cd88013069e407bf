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

CancelFacts facts_of(std::shared_ptr<const CancelReason> reason, std::string description,
                     std::source_location where) {
  CancelFacts facts;
  facts.reason = std::move(reason);
  facts.description = std::move(description);
  facts.where = where;
  return facts;
}

/// A copy with some facts changed, or with no memory for that, the original.
template <class F>
Cancelled amended(const Cancelled& original, F amend) noexcept {
  try {
    CancelFacts facts = *Access::record(original);
    amend(facts);
    return Access::make<Cancelled>(detail::make_ref<CancelRecord>(std::move(facts)));
  } catch (const std::bad_alloc&) {
    return original;
  }
}

}  // namespace

AnyReason::AnyReason() noexcept : reason_(detail::lasting_reason<ManualCancelReason>()) {}

Cancelled::Cancelled(std::string description, std::source_location where)
    : record_(detail::make_ref<CancelRecord>(
          facts_of(detail::lasting_reason<BodyCancelReason>(), std::move(description), where))) {}

Cancelled::Cancelled(AnyReason reason, std::string description, std::source_location where) {
  if (!reason.reason_) throw ArgumentError("a cancel reason cannot be a null pointer");
  record_ = detail::make_ref<CancelRecord>(
      facts_of(std::move(reason.reason_), std::move(description), where));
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
[[gnu::noinline]] void CancelRecord::destroy() noexcept {
  static constinit thread_local CancelRecord* doomed = nullptr;
  static constinit thread_local bool destroying = false;
  next_doomed_ = std::exchange(doomed, this);
  if (std::exchange(destroying, true)) return;
  while (doomed != nullptr) delete std::exchange(doomed, doomed->next_doomed_);
  destroying = false;
}

LastingCancellation::Parts::Parts(const CancelFacts& facts)
    : started(CancelFacts(facts)),
      unstarted(CancelFacts(facts)),
      value(Access::make<Cancelled>(Ref<CancelRecord>::adopt(&started))) {
  unstarted.started = false;
  started.unstarted_twin = unstarted.unstarted_twin = &unstarted;
}

LastingCancellation::LastingCancellation(std::shared_ptr<const CancelReason> reason,
                                         const std::string& description, std::source_location where)
    : parts_(facts_of(std::move(reason), description, where)) {}

[[gnu::noinline]] Cancelled with_started(const Cancelled& cancellation, bool started) noexcept {
  const auto& record = Access::record(cancellation);
  if (record->started == started) return cancellation;
  if (!started && record->unstarted_twin != nullptr) {
    return Access::make<Cancelled>(Ref<CancelRecord>(record->unstarted_twin));
  }
  return amended(cancellation, [started](CancelFacts& facts) { facts.started = started; });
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
#ifdef __GLIBCXX__
  // The match that a catch clause makes, without the cost of a throw.
  const std::type_info& thrown = *error.__cxa_exception_type();
  if (thrown == typeid(Cancelled)) return true;
  void* object = *reinterpret_cast<void* const*>(&error);
  return typeid(Cancelled).__do_catch(&thrown, &object, 1);
#else
  return Failed(error).is<Cancelled>();
#endif
}

Cancelled cancellation_in(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const Cancelled& thrown) {
    return thrown;
  }
}

std::string text_of(const Cancelled& cancellation) {
  return text_or_threw("cancellation", [&] { return to_string(cancellation); });
}

}  // namespace detail
}  // namespace solo
