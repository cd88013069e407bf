#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "solo/controller/owned.hpp"
#include "solo/controller/reasons.hpp"
#include "solo/loop/weak_loop.hpp"
#include "solo/toolkit/lease.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {

/// For the constructor of `Family`.
struct FamilyOptions {
  /// How long a controller must have had no lease and no job before it is evicted.
  Delay idle_for{};
};

/// Controllers of type `C`, one for each key, made on demand and evicted when idle: closed, then
/// dropped with their state. It belongs to the loop's thread. Destroying it closes them all, as
/// dropping an `Owned` does.
template <class K, class C, class Hash = std::hash<K>>
class Family {
  using Member = toolkit_detail::FamilyMember;

 public:
  /// Makes the controller for a key. Giving none, or a closed one, is a state error.
  using Factory = Callback<Owned<C>(Loop&, const K&)>;

  /// It makes no controller yet. An empty factory is an argument error.
  Family(Loop& loop, Factory factory) : Family(loop, {}, std::move(factory)) {}
  Family(Loop& loop, FamilyOptions options, Factory factory)
      : state_(std::make_shared<State>(loop, options, std::move(factory))) {}
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  ~Family() {
    state_->is_closed = true;
    for (const auto& [key, member] : std::exchange(state_->members, {})) member->disband();
  }

  /// A task that gives a lease of the key's controller, and calls the factory if there is none. If
  /// the key's controller is closing, it waits for that first. It throws what the factory throws,
  /// and `Cancelled(closed)` once the family is closed.
  Task<Lease<C>> get(K key) const { return lease_of(state_, std::move(key)); }
  /// A lease of the key's controller, if it has one that is open.
  std::optional<Lease<C>> find(const K& key) const {
    state_->loop.require_own_thread();
    const auto found = state_->members.find(key);
    if (found == state_->members.end() || found->second->controller().is_closed()) return {};
    return Lease<C>(found->second);
  }

  /// How many controllers it has, those that are closing included.
  std::size_t size() const noexcept { return state_->members.size(); }
  /// True from the call of `close`.
  bool is_closed() const noexcept { return state_->is_closed; }

  /// Closes every controller within the call, leased or not, and makes no more. The job ends when
  /// all have closed. `cancel` may follow `drain`, and cuts it short.
  Job<> close(CloseMode mode = CloseMode::cancel) {
    return close_each([mode](AnyController& controller) { return controller.close(mode); });
  }
  /// The same, but what is left after `limit` is cancelled.
  Job<> close(CloseMode mode, Delay limit) {
    return close_each(
        [=](AnyController& controller) { return controller.close(mode, Duration(limit)); });
  }

 private:
  Job<> close_each(const Callback<Completion(AnyController&)>& close_one) {
    Loop& loop = *state_->loop;
    state_->is_closed = true;
    std::vector<std::shared_ptr<Member>> members;
    members.reserve(size());
    for (const auto& [key, member] : state_->members) members.push_back(member);
    return Member::close_all(loop, members, close_one);
  }

  struct State {
    State(Loop& home, FamilyOptions options, Factory make)
        : loop(home), idle_for(options.idle_for), factory(std::move(make)) {
      if (!factory) throw ArgumentError("the factory of a Family must not be empty");
    }

    /// The controller's destructor runs once the map is in order.
    void forget(const K& key) { const auto node = members.extract(key); }

    WeakLoop loop;
    Duration idle_for;
    Factory factory;
    std::unordered_map<K, std::shared_ptr<Member>, Hash> members;
    bool is_closed = false;
  };

  static Task<Lease<C>> lease_of(std::shared_ptr<State> state, K key) {
    state->loop.require_own_thread();
    for (;;) {
      if (state->is_closed) throw Cancelled(ClosedCancelReason());
      const auto found = state->members.find(key);
      if (found == state->members.end()) {
        add(state, key);
      } else if (AnyController& controller = found->second->controller(); !controller.is_closed()) {
        co_return Lease<C>(found->second);
      } else if (controller.is_finished()) {
        state->forget(key);
      } else {
        const Completion closed = controller.close(CloseMode::drain);
        co_await closed;
      }
    }
  }

  static void add(const std::shared_ptr<State>& state, const K& key) {
    Owned<C> controller = state->factory(*state->loop, key);
    if (!controller || controller->is_closed()) {
      throw StateError("the factory of a Family must give a controller that is open");
    }
    if (state->is_closed) return;
    const auto forget = [weak = std::weak_ptr(state), key](const Member& leaving) {
      const std::shared_ptr<State> family = weak.lock();
      if (!family) return;
      const auto found = family->members.find(key);
      if (found != family->members.end() && found->second.get() == &leaving) family->forget(key);
    };
    state->members.try_emplace(
        key, std::make_shared<Member>(std::move(controller), state->idle_for, forget));
  }

  std::shared_ptr<State> state_;
};

}  // namespace solo

SOLO_END_COROUTINES
