#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <type_traits>
#include <utility>

#include "solo/controller/detail/change_in_place.hpp"
#include "solo/controller/detail/working_type.hpp"
#include "solo/export.hpp"
#include "solo/job/detail/body.hpp"

// How contexts and controllers reach the state. A null job is a writer from outside.

namespace solo::detail {

/// A checkpoint, which also cancels the job unless the state is of that type.
SOLO_API const StateCell& read_state(JobCore& job, const WorkingType& type);
/// Throws unless the writer may write now.
SOLO_API void require_can_write(Scope& lane, const JobCore* job);
SOLO_API void write_state(Scope& lane, JobCore* job, Ref<StateCell>&& next);
SOLO_API std::uint64_t revision_of(Scope& lane) noexcept;
/// Writes a change of the state of that revision. A state error if there has been a write since.
SOLO_API void write_update(Scope& lane, JobCore* job, Ref<StateCell>&& next,
                           std::uint64_t based_on);
/// The present state, for a change in place. A state error if anybody else can see it.
SOLO_API StateCell& borrow_state(Scope& lane);

template <class S, class U>
void set_state(Scope& lane, JobCore* job, U&& next) {
  require_can_write(lane, job);
  write_state(lane, job, make_cell<S>(std::forward<U>(next)));
}

/// `now` is the present state, and a `W`.
template <class S, class W, class F>
void update_state(Scope& lane, JobCore* job, const StateCell& now, F& change) {
  constexpr bool fits = requires(View<S, W>& state) {
    { change(state) } -> std::same_as<void>;
  };
  static_assert(fits && changes_in_place<F, View<S, W>>(),
                "update takes a callable that changes the state through a reference, as in "
                "[](Ready& state) { ... }, and returns nothing; to give a new state, use emit");
  const std::uint64_t based_on = revision_of(lane);
  if constexpr (Copyable<S>) {
    Ref<CellOf<S>> next = make_cell<S>(value_in<S>(now));
    change(view_of<W>(next->value));
    next->note_alternative();
    require_can_write(lane, job);
    write_update(lane, job, std::move(next), based_on);
  } else {
    const Ref<CellOf<S>> same(static_cast<CellOf<S>&>(borrow_state(lane)));
    std::exception_ptr error;
    try {
      change(view_of<W>(same->value));
    } catch (...) {
      error = std::current_exception();
    }
    same->note_alternative();
    if (!error || revision_of(lane) == based_on) write_update(lane, job, same, based_on);
    if (error) std::rethrow_exception(error);
  }
}

/// Waits for the next write.
class SOLO_API ChangeWait final : public Wait, public StackLink<ChangeWait> {
 public:
  struct Request {
    using wait_type = ChangeWait;
    Scope* lane;
  };
  explicit ChangeWait(const Request& request) noexcept : Wait(Checkpoint()), lane_(*request.lane) {}

  bool start() noexcept;
  static void result() noexcept {}

  const char* what() const noexcept override { return "a state"; }
  void interrupt() noexcept override {
    unstack();
    complete();
  }

 private:
  Scope& lane_;
};

}  // namespace solo::detail
