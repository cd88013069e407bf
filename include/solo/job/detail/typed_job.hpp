#pragma once

#include <memory>
#include <source_location>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "solo/job/detail/job_core.hpp"
#include "solo/job/task.hpp"

namespace solo::detail {

/// A job with room for a `T`.
template <class T>
class TypedJob : public JobCore {
 public:
  SOLO_INLINE TypedJob(Scope& home, std::source_location made_at,
                       const WorkingType& works_in = any_state) noexcept
      : JobCore(home, works_in, made_at) {}

  /// The value for one reader, who holds a count: moved if nobody else can ever read it.
  SOLO_INLINE T deliver() {
    if constexpr (Copyable<T> && !std::is_void_v<T>) {
      if (is_unique() && is_done()) return std::move(result.store_.get()->value);
    }
    return result.take();
  }
  /// What the body has returned, if anything, until the outcome is fixed.
  T* returned_value() noexcept
    requires(!std::is_void_v<T>)
  {
    Done<T>* const done = result.store_.get();
    return done != nullptr ? std::addressof(done->value) : nullptr;
  }
  /// The value of a branch at its group's commit.
  T take_value() const { return result.take(); }

  AnyOutcome& outcome() noexcept final { return result; }
  std::string outcome_text() const final { return result.text(); }
  const std::type_info& result_type() const noexcept final { return typeid(T); }

  Outcome<T> result;

 protected:
  template <class U>
  void set_value(U&& value) {
    result.store_.slot().set(std::forward<U>(value));
  }
  /// Has the task return its value into the outcome.
  SOLO_INLINE void take_result_of(Frame& task) {
    if constexpr (!std::is_void_v<T>) return_into(result.store_.slot(), task);
  }
  void copy_value_of(const TypedJob& source) {
    if constexpr (!Copyable<T>) {
      result.store_ = source.result.store_;
    } else if constexpr (!std::is_void_v<T>) {
      set_value(source.result.value());
    }
  }

 private:
  void take_owned_value(void* object) final {
    if constexpr (!std::is_void_v<T>) set_value(std::move(*static_cast<T*>(object)));
  }
  void drop_value() noexcept final { result.store_.clear(); }
};

}  // namespace solo::detail
