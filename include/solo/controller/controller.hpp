#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "solo/controller/any_controller.hpp"
#include "solo/controller/detail/state_stream.hpp"
#include "solo/controller/lane.hpp"
#include "solo/controller/state_part.hpp"

namespace solo {

template <class C>
class Owned;
template <class C>
class Remote;

template <class C, class... Args>
[[nodiscard]] Owned<C> make(Loop& loop, Args&&... args);

/// Where a stream of states begins: with the `next_change`, or with the `current_state`.
enum class StartWith : std::uint8_t { next_change, current_state };

/// Owns a state of type `S`, and runs the root jobs of each of its queues one at a time.
///
/// Derive from it, give it methods that call `enqueue`, and make it with `solo::make`. It lives
/// until its last job has ended, so bodies may capture `this`. It belongs to its loop's thread.
template <class S>
class Controller : public AnyController, protected detail::BasicLane<S> {
  static_assert(std::is_object_v<S> && std::same_as<S, std::remove_cv_t<S>> &&
                    std::is_move_constructible_v<S>,
                "a controller's state is a type that can be moved, without const or reference");

 public:
  using state_type = S;
  /// What a body takes. `W` is the part of the state that it can work in.
  template <class W = S>
  using Context = StateContext<S, W>;

  /// `init` is the one that the derived class was given, and `options` are for its own queue.
  Controller(const Init& init, S initial, const LaneOptions& options = {})
      : AnyController(init, detail::make_unpadded_cell<S>(std::move(initial)), options),
        detail::BasicLane<S>(core_) {
    announce();
  }

  /// The state now. It asks no rules, so a body should use `ctx.state()`.
  Snapshot<S> current_state() const { return detail::snapshot_of<S>(state_cell()); }
  /// For a listener: the state that it is hearing of, which another listener may have written over
  /// already. Anywhere else it is the state now.
  Snapshot<S> published_state() const { return detail::snapshot_of<S>(published_cell()); }

  /// Calls `listener` inside each later write, even of an equal state. It takes the new state or
  /// nothing; or it takes `(previous, current)` or a `Transition<S>`, and is called after those.
  /// What it throws goes to `on_listener_error`.
  template <detail::ListenerOf<S> F>
  Subscription subscribe(F listener) const {
    return add_listener(detail::make_ref<detail::CallbackListener<S, F>>(std::move(listener)));
  }

  /// Every state from the moment that the stream is first read, in order. It ends when closing
  /// finishes, and `close` waits until its reader has taken that end.
  Stream<Snapshot<S>> states(StartWith start = StartWith::next_change) const {
    return detail::Access::make<Stream<Snapshot<S>>>(detail::make_ref<detail::StateSource<S>>(
        detail::Ref<detail::Scope>(this->own_lane()), start == StartWith::current_state));
  }

  /// A handle that other threads may use. That of the `Owned` knows the derived class.
  Remote<Controller> remote() const { return detail::Access::make<Remote<Controller>>(*this); }

 protected:
  /// Writes a fact from outside, at once and past the queue. Running jobs whose rules reject it are
  /// cancelled. A state error once closing has finished.
  template <std::convertible_to<S> U = S>
  void external_set_state(U&& next) {
    detail::set_state<S>(this->own_lane(), nullptr, std::forward<U>(next));
  }
  /// As `external_set_state`, for a change to the present state as `ctx.update` makes it.
  template <class F>
  void external_update(F&& change) {
    detail::require_can_write(this->own_lane(), nullptr);
    // `change` may drop the controller.
    const detail::Ref<detail::Scope> core = core_;
    detail::update_state<S, S>(*core, nullptr, state_cell(), change);
  }

  /// Lets a helper such as `Optimistic` or `History` write a part of the state, or all of it.
  /// `reach` is a pointer to a member, or a callable like `[](auto& s) -> auto& { return s.a.b; }`.
  template <class F = std::identity>
    requires std::invocable<const F&, S&> && std::invocable<const F&, const S&>
  auto state_part(F reach = {}) {
    using T = std::remove_cvref_t<std::invoke_result_t<const F&, S&>>;
    static_assert(std::same_as<std::invoke_result_t<const F&, S&>, T&>,
                  "state_part takes a pointer to a member, or a callable that returns a reference "
                  "into the state");
    return detail::Access::make<StatePart<T>>(
        weak(), std::make_shared<detail::LensOf<S, T, F>>(*this, std::move(reach)));
  }

  /// Declares a further queue. Do it in the constructor, before any job is enqueued; later it is a
  /// state error, and so is a name that is taken.
  Lane<S> lane(std::string name, const LaneOptions& options = {}) {
    return detail::Access::make<Lane<S>>(declare_lane(std::move(name), std::nullopt, options));
  }
  /// As `lane`, for a queue that runs up to `concurrency` roots, and those of one key in turn.
  template <std::integral N>
  Lane<S> pool(std::string name, N concurrency, const LaneOptions& options = {}) {
    const std::size_t places = detail::places_in(concurrency);
    return detail::Access::make<Lane<S>>(declare_lane(std::move(name), places, options));
  }

  /// Hears each write before the listeners do.
  virtual void on_change(const Transition<S>& /*change*/) {}
  /// Calls the listeners. An override calls this first; what it throws reaches the writer.
  virtual void publish(const Transition<S>& /*change*/) { call_listeners(); }

 private:
  template <class, class, class>
  friend class detail::LensOf;
  template <class D, class... Args>
  friend Owned<D> make(Loop& loop, Args&&... args);

  /// A hook that `C` overrides is out of reach from here, or else a member of another class.
  template <class C>
  static constexpr detail::Overrides overrides_in() {
    using JobHook = void (AnyController::*)(const AnyJob&);
    using ChangeHook = void (Controller::*)(const Transition<S>&);
    constexpr bool keeps_on_start =
        requires { requires std::same_as<decltype(&C::on_start), JobHook>; };
    constexpr bool keeps_on_finish =
        requires { requires std::same_as<decltype(&C::on_finish), JobHook>; };
    constexpr bool keeps_on_change =
        requires { requires std::same_as<decltype(&C::on_change), ChangeHook>; };
    constexpr bool keeps_publish =
        requires { requires std::same_as<decltype(&C::publish), ChangeHook>; };
    return {.job_hooks = !keeps_on_start || !keeps_on_finish,
            .on_change = !keeps_on_change,
            .publish = !keeps_publish};
  }

  void tell_change(const AnyTransition& change) final { on_change(detail::typed<S>(change)); }
  void publish_change(const AnyTransition& change) final { publish(detail::typed<S>(change)); }
};

}  // namespace solo
