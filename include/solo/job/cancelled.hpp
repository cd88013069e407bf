#pragma once

#include <concepts>
#include <iosfwd>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/access.hpp"
#include "solo/job/detail/cancel_record.hpp"
#include "solo/loop/detail/rtti.hpp"

namespace solo {

/// Why a job was cancelled. Derive from it to add a reason of your own, which may carry data.
class SOLO_VISIBLE CancelReason {
 public:
  virtual ~CancelReason() = default;
  /// A word or two, as in `Cancelled(NAME)`.
  virtual std::string name() const = 0;
};

/// A parameter that takes any reason, by value or by `shared_ptr`. The default is `manual`.
class SOLO_API AnyReason {
 public:
  AnyReason() noexcept;
  /// Owns the reason, or shares it. Using a null pointer as one is an argument error.
  template <std::derived_from<CancelReason> R>
  AnyReason(R reason)
      : reason_(std::allocate_shared<R>(detail::PoolAllocator<R>(), std::move(reason))) {}
  template <std::derived_from<CancelReason> R>
  AnyReason(std::shared_ptr<R> reason) noexcept : reason_(std::move(reason)) {}

 private:
  friend class Cancelled;

  std::shared_ptr<const CancelReason> reason_;
};

/// A cancellation: an outcome, and what checkpoints throw. It is no `std::exception`, so a handler
/// for errors does not take it. A cheap value that may be copied to any thread.
class SOLO_API Cancelled {
 public:
  /// For a body that gives up: `throw Cancelled("why")`. With no reason given, that is `body`.
  explicit Cancelled(std::string description = {},
                     std::source_location where = std::source_location::current());
  explicit Cancelled(AnyReason reason, std::string description = {},
                     std::source_location where = std::source_location::current());

  /// Why it was asked for. The reason lives as long as any copy of this.
  const CancelReason& reason() const noexcept { return *record_->reason; }
  /// The reason if it `is` an `R` or derives from one, else null.
  template <std::derived_from<CancelReason> R>
  const R* reason_as() const noexcept {
    return detail::cast_to<const R>(&reason());
  }
  template <std::derived_from<CancelReason> R>
  bool is() const noexcept {
    return reason_as<R>() != nullptr;
  }

  /// False if the job's body never ran.
  bool started() const noexcept { return record_->started; }
  /// The words after the reason's name, such as which rule refused, if there are any.
  std::optional<std::string> description() const;
  /// The place that the request came from.
  std::source_location where() const noexcept { return record_->where; }

 private:
  friend struct detail::Access;
  friend class AnyOutcome;
  explicit Cancelled(detail::Ref<detail::CancelRecord> record) noexcept
      : record_(std::move(record)) {}

  detail::Ref<detail::CancelRecord> record_;
};

/// `Cancelled(NAME)` or `Cancelled(NAME: DESCRIPTION)`.
SOLO_API std::string to_string(const Cancelled& cancelled);
SOLO_API std::ostream& operator<<(std::ostream& out, const Cancelled& cancelled);
SOLO_API std::string to_string(const CancelReason& reason);
SOLO_API std::ostream& operator<<(std::ostream& out, const CancelReason& reason);

}  // namespace solo
