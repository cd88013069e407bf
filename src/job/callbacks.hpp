#pragma once

#include "solo/job/detail/job_calls.hpp"

namespace solo::detail {

/// Registrations, newest first, of each of which it owns a count.
class Callbacks : Pinned {
 public:
  /// Whose they are. A job's `is_expected_error` does not cover its listeners.
  enum class Of : bool { body, listeners };

  Callbacks() = default;
  ~Callbacks() { clear(); }

  bool empty() const noexcept { return stack_.empty(); }
  Registration* newest() const noexcept { return stack_.newest(); }
  void push(Ref<Registration> registration) noexcept { stack_.push(*registration.leak()); }
  Ref<Registration> pop() noexcept { return Ref<Registration>::adopt(stack_.pop()); }
  Remover add(Ref<Registration> registration) noexcept {
    push(registration);
    return Access::make<Remover>(std::move(registration));
  }
  void clear() noexcept {
    while (const Ref<Registration> registration = pop()) registration->clear();
  }

  /// Calls those that are there now, oldest first. What one throws is a stray error of the job.
  void call_all(JobCore& job, Of whose) noexcept;
  static void call(JobCore& job, Registration& callback, Of whose) noexcept;

 private:
  Stack<Registration> stack_;
};

}  // namespace solo::detail
