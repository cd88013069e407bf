#pragma once

#include <cstdint>
#include <optional>
#include <source_location>
#include <typeinfo>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/task.hpp"
#include "solo/loop/detail/list.hpp"

namespace solo::detail {

/// Something that a job keeps for later: a callback, a cleanup or an object. While it is in one of
/// the job's stacks, the job owns one count of it.
class SOLO_API Registration : public Counted, public StackLink<Registration> {
 public:
  /// Does it, or returns the task that does. It may throw.
  virtual Task<> run(JobCore& /*job*/) { return {}; }
  /// Drops the callable, since a `Remover` may keep the rest for long.
  virtual void clear() noexcept {}

  /// Undoes the registration, unless it is too late.
  void remove() noexcept;
  /// For a cleanup of `job` that was written at `where`: notes if it will outlive what it refers
  /// to.
  template <class F>
  void note_borrows(const JobCore& job, const F& callable, std::source_location where) noexcept {
    if constexpr (CapturesReferences<F>) {
      if (refers_to_locals(job, closure_of(callable))) borrows_at = where;
    }
  }

  /// The value that this releases, if it is the release of one.
  void* object = nullptr;
  const std::type_info* object_type = nullptr;
  /// Set on a cleanup that refers to a local of the body.
  std::optional<std::source_location> borrows_at;
  /// A cleanup that is skipped if the job ends `Done`.
  bool is_discard = false;
  /// It has been picked to run, and can no longer be removed.
  bool is_due = false;
};

/// `F` takes the job and returns a task, which may be empty.
template <class F>
class CallbackRegistration final : public Registration {
 public:
  explicit CallbackRegistration(F callable) : callable_(std::move(callable)) {}
  Task<> run(JobCore& job) override { return (*callable_)(job); }
  void clear() noexcept override { callable_.reset(); }

 private:
  std::optional<F> callable_;
};

template <class F>
Ref<Registration> make_registration(F callable) {
  return make_ref<CallbackRegistration<F>>(std::move(callable));
}

template <class T>
struct KeptObject final : Registration {
  template <class... Args>
  explicit KeptObject(std::in_place_t /*tag*/, Args&&... args)
      : value(construct(std::forward<Args>(args)...)) {}

  template <class... Args>
  static T construct(Args&&... args) {
    if constexpr (std::is_constructible_v<T, Args...>) {
      return T(std::forward<Args>(args)...);
    } else {
      return T{std::forward<Args>(args)...};
    }
  }

  T value;
};

}  // namespace solo::detail
