#pragma once

#include <cstddef>
#include <optional>
#include <source_location>
#include <utility>
#include <vector>

#include "solo/controller/options.hpp"
#include "solo/export.hpp"
#include "solo/job/any_job.hpp"

namespace solo {

/// Picks jobs out of a queue. An empty one is an argument error.
using JobPredicate = Callback<bool(const AnyJob&)>;

/// Matches the jobs that have this key, as in `queue().remove_where(has_key(Op::read))`.
SOLO_API JobPredicate has_key(Key key);

/// A live view of the root jobs that wait in one lane. It belongs to the loop's thread.
///
/// A removed job ends within the call, as cancelled and never started. Removals never touch a
/// running job, and spare those that are not cancellable unless forced.
class SOLO_API Queue {
  using Where = std::source_location;

 public:
  /// The jobs in queue order, which is by priority. A ready one may start before an earlier one
  /// that is not.
  std::vector<AnyJob> jobs() const;
  /// The `length` of `jobs()` and whether that `is_empty`, in constant time.
  std::size_t length() const;
  bool is_empty() const { return length() == 0; }
  /// The matching job that is nearest the tail, or an empty handle.
  AnyJob last_where(const JobPredicate& matches) const;

  /// The job's priority now, or none if it is not queued here.
  std::optional<int> priority_of(const AnyJob& job) const;
  /// Moves a job that is queued here to the tail of another priority. Returns whether it did.
  bool set_priority(const AnyJob& job, int priority) const;
  /// As `set_priority`, but only to a higher one.
  bool promote(const AnyJob& job, int priority) const;

  /// Ends a job that is queued here, and returns whether it did.
  bool remove(const AnyJob& job, Removal how = {}, Where where = Where::current()) const;
  /// `remove_where` and `clear` walk the jobs that are queued at the call, and return how many they
  /// removed.
  std::size_t remove_where(const JobPredicate& matches, Removal how = {},
                           Where where = Where::current()) const;
  std::size_t clear(Removal how = {}, Where where = Where::current()) const;

 private:
  friend struct detail::Access;
  explicit Queue(detail::Ref<detail::Scope> core) noexcept : core_(std::move(core)) {}

  detail::Ref<detail::Scope> core_;
};

}  // namespace solo
