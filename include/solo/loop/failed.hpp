#pragma once

#include <atomic>
#include <exception>
#include <iosfwd>
#include <source_location>
#include <span>
#include <string>
#include <utility>

#include "solo/export.hpp"
#include "solo/loop/detail/ref.hpp"
#include "solo/loop/detail/rtti.hpp"

namespace solo {

/// A job on the path of a failure, and the line that made it.
struct JobSite {
  /// The `job` as it prints, and `where` it was made.
  std::string job;
  std::source_location where;
};

namespace detail {

struct FailureRecord final : SharedCounted {
  std::exception_ptr error;
  Vector<JobSite> path;
  /// Some thread has taken it from a remote handle, or printed it for one.
  mutable std::atomic<bool> is_known_remotely = false;
};

struct Access;

}  // namespace detail

/// An error and where it arose. A cheap value that may be copied to any thread.
class SOLO_API Failed {
 public:
  /// An argument error if `error` is null.
  explicit Failed(std::exception_ptr error, detail::Vector<JobSite> path = {});

  /// The exception, which is never null.
  const std::exception_ptr& error() const noexcept { return record_->error; }
  /// So a `Failed` goes wherever an `exception_ptr` does.
  operator const std::exception_ptr&() const noexcept { return error(); }
  /// Throws the exception.
  [[noreturn]] void rethrow() const { std::rethrow_exception(error()); }

  /// The error if `catch (const E&)` would take it, else null. It lives as long as this value.
  template <class E>
  const E* get_if() const noexcept {
    return detail::thrown_as<E>(error());
  }
  /// Whether `catch (const E&)` would take it.
  template <class E>
  bool is() const noexcept {
    return get_if<E>() != nullptr;
  }

  /// The error's `what()`, or failing that its text or its type.
  std::string message() const;
  /// The job that failed first, then its nearest ancestors, 16 entries at most.
  std::span<const JobSite> path() const noexcept { return record_->path; }

  /// Equal when they carry the very same exception.
  friend bool operator==(const Failed& a, const Failed& b) noexcept {
    return a.error() == b.error();
  }

 private:
  friend struct detail::Access;
  friend class AnyOutcome;
  Failed() = default;

  detail::Ref<const detail::FailureRecord> record_;
};

namespace detail {

/// From an exception, or an `exception_ptr` that is not null.
template <class E>
Failed failure_of(E error) {
  if constexpr (std::is_convertible_v<E, std::exception_ptr>) {
    return Failed(std::exception_ptr(error));
  } else {
    return Failed(std::make_exception_ptr(std::move(error)));
  }
}

}  // namespace detail

/// `Failed(MESSAGE)`.
SOLO_API std::string to_string(const Failed& failure);
SOLO_API std::ostream& operator<<(std::ostream& out, const Failed& failure);

/// The message followed by a line for each job on the path: what the default handler prints.
SOLO_API std::string full_report(const Failed& failure);

}  // namespace solo
