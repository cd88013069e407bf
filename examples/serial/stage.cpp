#include "stage.hpp"

#include <chrono>
#include <stdexcept>
#include <utility>

namespace serial {
namespace {

using namespace std::chrono_literals;

enum class Op { watch, connect, poll, move, halt };

constexpr auto poll_period = 100ms;
constexpr auto reply_time = 500ms;
/// Moves have the default priority, 0.
constexpr int background = -1;
constexpr int urgent = 1;

bool is_online(const State& state) { return !state.offline; }
bool is_offline(const State& state) { return !is_online(state); }
bool may_move(const State& state) { return is_online(state) && !state.is_halted; }

/// Any failure but a refusal leaves the link in doubt.
std::optional<State> drop_link(State state, const solo::Failed& failure) {
  if (failure.is<Refused>()) return std::nullopt;
  state.offline = failure.message();
  state.position.reset();
  return state;
}

}  // namespace

// [supervise]
Stage::Stage(const solo::Init& init, Link& link) : Controller(init, State{}), link_(link) {
  enqueue({.key = Op::watch}, [this](Context<> ctx) {
    ctx.each(solo::every(poll_period), [this](Context<>, solo::TimePoint) { poll(); });
    const solo::SupervisePolicy policy{
        .delay = 100ms, .max_delay = 2s, .on_failure = [](const solo::Failed&) {}};
    return solo::supervise(policy, [this, ctx] { return stay_connected(ctx); });
  });
}

solo::Task<> Stage::stay_connected(Context<> ctx) {
  co_await connect();
  const auto lost = co_await ctx.until(is_offline);
  throw std::runtime_error(*lost->offline);
}
// [/supervise]

solo::Job<> Stage::connect() {
  return port_.enqueue(
      {.key = Op::connect, .priority = urgent, .cancellable = false, .if_failed = drop_link},
      [this](Context<> ctx) -> solo::Task<> {
        link_.open();
        co_await ask("STOP");
        ctx.update([](State& state) { state.offline.reset(); });
      });
}

void Stage::poll() {
  port_
      .enqueue({.key = Op::poll,
                .policy = solo::Policy::droppable,
                .priority = background,
                .can_start = is_online,
                .if_failed = drop_link},
               [this](Context<> ctx) -> solo::Task<> {
                 const int position = std::stoi(co_await ask("POS"));
                 ctx.update([&](State& state) { state.position = position; });
               })
      .ignore_failure();  // The state tells of it.
}

// [priorities]
solo::Job<> Stage::move_to(int target) {
  return port_.enqueue(
      {.key = Op::move, .deadline = 1s, .can_start = may_move, .if_failed = drop_link},
      [this, target](Context<>) -> solo::Task<> {
        co_await ask("MOVE " + std::to_string(target));
      });
}

solo::Job<> Stage::halt() {
  external_update([](State& state) { state.is_halted = true; });
  port_.cancel_all();
  return port_.enqueue({.key = Op::halt,
                        .policy = solo::Policy::droppable,
                        .priority = urgent,
                        .cancellable = false,
                        .can_start = is_online,
                        .if_failed = drop_link},
                       [this](Context<>) -> solo::Task<> { co_await ask("STOP"); });
}
// [/priorities]

void Stage::resume() {
  external_update([](State& state) { state.is_halted = false; });
}

solo::Task<std::string> Stage::ask(std::string command) {
  auto reply = co_await solo::with_timeout(reply_time, link_.ask(std::move(command)));
  if (!reply) throw std::runtime_error("the device does not answer");
  co_return std::move(*reply);
}

}  // namespace serial
