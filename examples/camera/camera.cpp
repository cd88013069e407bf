#include "camera.hpp"

#include <optional>
#include <string>
#include <utility>

namespace camera {
namespace {

enum class Op { init, reopen, zoom, focus, pause, shoot, dispose };

template <class... Alternatives>
bool is(const State& state) {
  return (std::holds_alternative<Alternatives>(state) || ...);
}

bool is_live(const Ready& ready) { return !ready.paused; }

/// Whatever interrupts an opening, the state does not stay `Preparing`.
const auto break_if_preparing = [](const State& state, const auto& cause) -> std::optional<State> {
  if (!is<Preparing>(state)) return std::nullopt;
  return Broken{solo::to_string(cause)};
};

}  // namespace

// [faults]
Camera::Camera(const solo::Init& init, Device& device)
    : Controller(init, Initial{}), device_(device) {
  device_.on_fault([this](std::string reason) { external_set_state(Broken{std::move(reason)}); });
}

void Camera::on_close() { device_.on_fault(nullptr); }
// [/faults]

// [init]
solo::Job<> Camera::init() {
  return enqueue({.key = Op::init,
                  .policy = solo::Policy::droppable,
                  .can_start = is<Initial>,
                  .if_failed = break_if_preparing,
                  .if_cancelled = break_if_preparing},
                 [this](Context<solo::OneOf<Initial, Preparing>> ctx) -> solo::Task<> {
                   ctx.emit(Preparing{});
                   co_await ctx.join(device_.open());
                   ctx.emit(Ready{});
                 });
}
// [/init]

solo::Job<> Camera::reopen() {
  return enqueue({.key = Op::reopen,
                  .policy = solo::Policy::droppable,
                  .can_start = is<Ready, Broken>,
                  .if_failed = break_if_preparing,
                  .if_cancelled = break_if_preparing},
                 [this](Context<> ctx) -> solo::Task<> {
                   const auto before = ctx.state();
                   const double zoom = is<Ready>(*before) ? std::get<Ready>(*before).zoom : 1;
                   ctx.emit(Preparing{});
                   co_await ctx.join(device_.close());

                   // A fault of the session just closed is forgotten. A later one ends the job.
                   if (is<Broken>(*ctx.state())) ctx.emit(Preparing{});
                   co_await ctx.join(device_.open());
                   ctx.state_as<Preparing>();
                   co_await ctx.join(device_.set_zoom(zoom));
                   ctx.state_as<Preparing>();
                   ctx.emit(Ready{.zoom = zoom});
                 });
}

// [zoom]
solo::Job<> Camera::set_zoom(double zoom) {
  return enqueue(
      {.key = Op::zoom, .policy = solo::Policy::replace, .can_start = is_live},
      [this, zoom](Context<Ready> ctx) {
        return ctx.uncancellable(move_lens(ctx, device_.set_zoom(zoom), &Ready::zoom, zoom));
      });
}
// [/zoom]

solo::Job<> Camera::set_focus(double distance) {
  return enqueue({.key = Op::focus, .policy = solo::Policy::replace, .can_start = is_live},
                 [this, distance](Context<Ready> ctx) {
                   return ctx.uncancellable(
                       move_lens(ctx, device_.set_focus(distance), &Ready::focus, distance));
                 });
}

// The lens moves even if the job is cancelled meanwhile, so the callers hold a cancellation back
// until the state says where it is. Only a disposal makes that pointless.
solo::Task<> Camera::move_lens(Context<Ready> ctx, solo::Task<> move, double Ready::* setting,
                               double value) {
  co_await ctx.join(std::move(move));
  if (queue().last_where(solo::has_key(Op::dispose))) co_return;
  ctx.update([&](Ready& ready) { ready.*setting = value; });
}

solo::Job<> Camera::set_paused(bool paused) {
  return enqueue({.key = Op::pause}, [paused](Context<Ready> ctx) {
    ctx.update([paused](Ready& ready) { ready.paused = paused; });
  });
}

solo::Job<Photo> Camera::shoot() {
  return enqueue({.key = Op::shoot,
                  .policy = solo::Policy::droppable,
                  .cancellable = false,
                  .can_start = is_live},
                 [this](Context<Ready> ctx) -> solo::Task<Photo> {
                   const Photo photo = co_await ctx.join(device_.capture());
                   queue().clear();
                   co_return photo;
                 });
}

solo::Job<> Camera::dispose() {
  device_.on_fault(nullptr);
  queue().remove_where(solo::has_key(Op::shoot), {.force = true});
  cancel_all();
  return enqueue({.key = Op::dispose, .policy = solo::Policy::droppable, .cancellable = false},
                 [this](Context<> ctx) -> solo::Task<> {
                   if (is<Disposed>(*ctx.state())) co_return;
                   if (!is<Initial>(*ctx.state())) co_await device_.close();
                   ctx.emit(Disposed{});
                 });
}

}  // namespace camera
