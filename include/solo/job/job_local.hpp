#pragma once

#include <memory>
#include <typeinfo>
#include <utility>

#include "solo/job/context.hpp"
#include "solo/job/detail/locals.hpp"

namespace solo {

/// A value that goes with a job, as a `thread_local` goes with a thread. The object itself is only
/// the name of that value, and may be shared by all threads; it is usually a global.
template <class T>
class JobLocal {
 public:
  constexpr JobLocal() noexcept = default;
  JobLocal(const JobLocal&) = delete;
  JobLocal& operator=(const JobLocal&) = delete;

  /// Gives the job a value, and the children and offloaded work that it starts from now on. Those
  /// that have started keep what they have. A state error after the job's end.
  void set(const JobContext& context, T value) const {
    detail::set_local(context.core(), name(), std::make_shared<const T>(std::move(value)));
  }

  /// The value of the job or the offloaded work whose code is running, or null. It stays valid
  /// until that job sets another or ends.
  const T* get() const noexcept { return static_cast<const T*>(detail::find_local(name())); }

 private:
  detail::LocalName name() const noexcept { return {this, &typeid(T)}; }
};

}  // namespace solo
