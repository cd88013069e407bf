#pragma once

#include <concepts>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>

#include "solo/controller/owned.hpp"
#include "solo/export.hpp"
#include "solo/testing/test_loop.hpp"

// What a scenario tells `explore`.

namespace solo {
namespace detail {

SOLO_API void add_state_invariant(Scope* controller, std::string what,
                                  Callback<bool(const AnyState&)> holds,
                                  std::source_location where);
SOLO_API void add_owner(Scope* controller, Callback<void()> drop, std::source_location where);

}  // namespace detail

namespace testing {

/// Throws a `std::runtime_error` that says `what` and where, unless `holds`.
SOLO_API void require(bool holds, std::string_view what,
                      std::source_location where = std::source_location::current());

/// The run fails if `holds()` is false at any step from now on.
///
/// Like `race` and `may_drop`, it is a state error on a loop that is not being explored. Their
/// callables are called only while the scenario runs, so they may borrow its locals.
SOLO_API void invariant(TestLoop& loop, std::string what, Callback<bool()> holds,
                        std::source_location where = std::source_location::current());

/// The run fails if `holds(state)` is false now or after any write.
template <class C, std::predicate<const typename C::state_type&> F>
void invariant(const Owned<C>& controller, std::string what, F holds,
               std::source_location where = std::source_location::current()) {
  detail::add_state_invariant(
      detail::Access::core(controller), std::move(what),
      [holds = std::move(holds)](const AnyState& state) mutable -> bool {
        return holds(*state.get_if<typename C::state_type>());
      },
      where);
}

/// Something that the outside world does once. Left alone, it happens when `run` or `advance` has
/// nothing more to do, after the actions that came before it and all that they set off. The option
/// `races` brings it forward to any step.
SOLO_API void race(TestLoop& loop, std::string what, Callback<void()> action,
                   std::source_location where = std::source_location::current());

/// Lets the option `drop` reset this very handle, which must stay where it is. The scenario must
/// then test it before each use.
template <class C>
void may_drop(Owned<C>& controller, std::source_location where = std::source_location::current()) {
  detail::add_owner(detail::Access::core(controller), [&controller] { controller.reset(); }, where);
}

}  // namespace testing
}  // namespace solo
