// Misuse of controllers that must not compile, each beside the form that is right.

#include <optional>
#include <variant>

#include "solo/controller.hpp"

using solo::Task;

struct Off {};
struct Ready {
  int sent = 0;
};
struct Stranger {};
using State = std::variant<Off, Ready>;

class Device : public solo::Controller<State> {
 public:
  explicit Device(const solo::Init& init) : Controller(init, Off{}) {}

  void a_working_type_is_part_of_the_state() {
#ifdef FOREIGN_WORKING_TYPE
    enqueue([](Context<Stranger>){});
#elif defined(FOREIGN_ONE_OF)
    enqueue([](Context<solo::OneOf<Ready, Stranger>>){});
#elif defined(FOREIGN_STATE_AS)
    enqueue([](Context<> ctx) { ctx.state_as<Stranger>(); });
#else
    enqueue([](Context<solo::OneOf<Ready, Off>> ctx) { ctx.state_as<Ready>(); });
#endif
  }

  void a_body_takes_its_context_by_value() {
#ifdef BODY_WITHOUT_CONTEXT
    enqueue([] { return 1; });
#elif defined(BODY_WITH_MORE_PARAMETERS)
    enqueue({.key = 1}, [](Context<Ready>, int) { return 1; });
#elif defined(CONTEXT_BY_REFERENCE)
    enqueue([](const Context<Ready>&) -> Task<> { co_return; });
#else
    enqueue([](Context<Ready>) { return 1; });
#endif
  }

  void rules_and_handlers_have_their_shapes() {
    const auto body = [](Context<Ready>) {};
#ifdef RULE_OF_ANOTHER_TYPE
    enqueue({.can_start = [](const Off&) { return true; }}, body);
#elif defined(HANDLER_OF_THE_WORKING_TYPE)
    enqueue({.if_failed = [](const Ready&, const solo::Failed&) { return Off{}; }}, body);
#else
    enqueue({.can_start = [](const Ready&) { return true; },
             .if_failed = [](const State&, const solo::Failed&) { return Off{}; }},
            body);
#endif
  }

  static void update_changes_the_state_through_a_reference(const Context<Ready>& ctx) {
#ifdef UPDATE_OF_A_COPY
    ctx.update([](Ready state) { ++state.sent; });
#elif defined(GENERIC_UPDATE_OF_A_COPY)
    ctx.update([](auto state) { ++state.sent; });
#else
    ctx.update([](Ready& state) { ++state.sent; });
    ctx.update([](auto& state) { ++state.sent; });
    ctx.update([](auto&& state) mutable noexcept { ++state.sent; });
#endif
  }

  auto so_does_a_merge_that_returns_nothing() {
    const auto body = [](Context<>, int) {};
#ifdef GENERIC_MERGE_INTO_A_COPY
    return accumulate<int>([](auto sum, const auto& more) { sum += more; }, body);
#else
    return accumulate<int>([](auto& sum, const auto& more) { sum += more; }, body);
#endif
  }

  /// KID-5.
  void only_an_unstarted_job_is_a_child(const Context<>& ctx) {
    const auto step = job([](Context<>) {});
#ifdef CONTINUATION_AS_CHILD
    ctx.run(step.then([](solo::JobContext){})).ignore();
#else
    ctx.run(step).ignore();
#endif
  }
};

/// D-6.
void only_make_constructs_a_controller(solo::Loop& loop) {
#ifdef MADE_FROM_A_LOOP
  const Device device(loop);
#elif defined(MADE_FROM_AN_EMPTY_INIT)
  const Device device(solo::Init{});
#elif defined(MADE_WITH_WRONG_ARGUMENTS)
  const auto device = solo::make<Device>(loop, 1);
#else
  const auto device = solo::make<Device>(loop);
#endif
}

solo::Subscription nothing_awaits_a_listener(const Device& device) {
#ifdef COROUTINE_AS_LISTENER
  return device.subscribe([](const State&) -> Task<> { co_return; });
#else
  return device.subscribe([](const State&) {});
#endif
}
