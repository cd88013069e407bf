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
  template <class... Value>
  void set_value(Value&&... value) {
    result.store_.set(std::forward<Value>(value)...);
  }
  void copy_value_of(const TypedJob& source) {
    if constexpr (!Copyable<T>) {
      result.store_ = source.result.store_;
    } else if constexpr (!std::is_void_v<T>) {
      set_value(source.result.value());
    }
  }

 private:
  bool take_result(Frame& returned) noexcept final {
    if (returned.error) return false;
    if constexpr (!std::is_void_v<T>) {
      try {
        Slot<T>& slot = static_cast<TaskPromise<T>&>(returned).result;
        if (slot.is_set()) set_value(std::move(slot.get()));
      } catch (...) {
        returned.error = std::current_exception();
        return false;
      }
    }
    return true;
  }
  void take_owned_value(void* object) final {
    if constexpr (!std::is_void_v<T>) set_value(std::move(*static_cast<T*>(object)));
  }
  void drop_value() noexcept final { result.store_.clear(); }
};

}  // namespace solo::detail
