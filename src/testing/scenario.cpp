#include "solo/testing/scenario.hpp"

#include <stdexcept>

#include "diagnostics/wording.hpp"
#include "testing/trial.hpp"

namespace solo {
namespace detail {
namespace {

Trial& trial_for(const char* call, LoopCore& loop) {
  loop.require_own_thread();
  if (Trial* const trial = Trial::of(loop)) return *trial;
  throw StateError(std::string(call) + " works only on the loop that explore gives to a scenario");
}

ControllerCore& marked_controller(const char* call, Scope* scope) {
  if (scope == nullptr) throw ArgumentError(std::string(call) + " was given an empty Owned");
  return as_lane(*scope).controller();
}

}  // namespace

void add_state_invariant(Scope* controller, std::string what, Callback<bool(const AnyState&)> holds,
                         std::source_location where) {
  ControllerCore& core = marked_controller("invariant", controller);
  trial_for("invariant", core.loop())
      .add_invariant({std::move(what), where}, core, std::move(holds));
}

void add_owner(Scope* controller, Callback<void()> drop, std::source_location where) {
  ControllerCore& core = marked_controller("may_drop", controller);
  trial_for("may_drop", core.loop()).add_owner(where, core, std::move(drop));
}

}  // namespace detail

namespace testing {

void require(bool holds, std::string_view what, std::source_location where) {
  if (holds) return;
  throw std::runtime_error("\"" + std::string(what) + "\" does not hold at " +
                           detail::place_text(where));
}

void invariant(TestLoop& loop, std::string what, Callback<bool()> holds,
               std::source_location where) {
  if (!holds) throw ArgumentError("invariant needs something to call");
  detail::trial_for("invariant", detail::core_of(loop))
      .add_invariant({std::move(what), where}, std::move(holds));
}

void race(TestLoop& loop, std::string what, Callback<void()> action, std::source_location where) {
  if (!action) throw ArgumentError("race needs something to call");
  detail::trial_for("race", detail::core_of(loop))
      .add_action({std::move(what), where}, std::move(action));
}

}  // namespace testing
}  // namespace solo
