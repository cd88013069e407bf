#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include "solo/controller/transition.hpp"
#include "solo/export.hpp"

namespace solo::detail {

class StateListeners;

/// Something that hears a controller's changes. While it is subscribed the controller owns a count.
class SOLO_API StateListener : public Counted, public ListLink<StateListener>, Message {
 public:
  /// The plain ones hear each change first. A silent one is there only to be dropped.
  enum class Rank : std::uint8_t { plain, change, stream, silent };

  explicit StateListener(Rank its_rank) noexcept : rank(its_rank) {}

  /// For a stream's: takes the memory for hearing that many changes.
  virtual void reserve(std::uint64_t /*changes*/) {}
  virtual void hear(const AnyTransition& change) = 0;
  /// It is no longer subscribed, nor being called.
  virtual void clear() noexcept = 0;

  /// Unsubscribes, and takes over the caller's count. From any thread.
  void cancel() noexcept;

  Ref<LoopCore> loop;
  /// Null unless it is subscribed.
  StateListeners* owner = nullptr;
  /// It does not hear this revision, which was being published when it came.
  std::uint64_t since = 0;
  /// Another thread has cancelled it.
  std::atomic<bool> is_muted = false;
  const Rank rank;

 private:
  void deliver() noexcept final;
  void discard() noexcept final { deliver(); }
};

template <class F, class S>
concept PlainListener = std::invocable<F&, const S&> || std::invocable<F&>;

template <class F, class S>
concept ListenerOf = PlainListener<F, S> || std::invocable<F&, const S&, const S&> ||
                     std::invocable<F&, const Transition<S>&>;

template <class S, class F>
class CallbackListener final : public StateListener {
 public:
  explicit CallbackListener(F listener)
      : StateListener(PlainListener<F, S> ? Rank::plain : Rank::change),
        listener_(std::move(listener)) {}

  void hear(const AnyTransition& change) override {
    static_assert(!is_task<Plain<decltype(call(*listener_, typed<S>(change)))>>,
                  "nothing would await this listener, so it must not be a coroutine: "
                  "enqueue or spawn a job from it, or use a reactor");
    static_cast<void>(call(*listener_, typed<S>(change)));
  }
  void clear() noexcept override { listener_.reset(); }

 private:
  static decltype(auto) call(F& listener, const Transition<S>& change) {
    if constexpr (std::invocable<F&, const S&>) {
      return listener(change.current);
    } else if constexpr (std::invocable<F&>) {
      return listener();
    } else if constexpr (std::invocable<F&, const S&, const S&>) {
      return listener(previous_of(change), change.current);
    } else {
      return listener(change);
    }
  }

  std::optional<F> listener_;
};

}  // namespace solo::detail
