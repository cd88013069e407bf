#pragma once

#include <optional>
#include <utility>

#include "solo/controller/snapshot.hpp"
#include "solo/export.hpp"
#include "solo/job/detail/channel_core.hpp"
#include "solo/job/detail/job_core.hpp"

SOLO_BEGIN_COROUTINES

namespace solo::detail {

class StateListener;

/// One reader's queue of a controller's states. From `open` until it has taken the end or left, it
/// holds up the controller's `close`.
class SOLO_API StateFeed final : public Waiter, public ListLink<StateFeed>, Pinned {
 public:
  StateFeed(Ref<Scope> controller, bool starts_with_current) noexcept;
  ~StateFeed();

  void open(LoopCore& loop);
  void leave() noexcept;
  /// Null is the end.
  Task<Ref<const StateCell>> next();

  /// The job that read from it last, until that ends.
  JobCore* reader = nullptr;

 private:
  void job_finished() noexcept final;
  void release_close() noexcept;

  Ref<Scope> controller_;
  Ref<ChannelCore> states_;
  Ref<StateListener> listener_;
  bool starts_with_current_;
};

template <class S>
class StateSource final : public Source<Snapshot<S>> {
 public:
  StateSource(Ref<Scope> controller, bool starts_with_current) noexcept
      : feed_(std::move(controller), starts_with_current) {}

  void subscribe(LoopCore& loop) override { feed_.open(loop); }
  void unsubscribe() override { feed_.leave(); }
  Task<std::optional<Snapshot<S>>> next() override {
    const Ref<const StateCell> state = co_await feed_.next();
    if (!state) co_return std::nullopt;
    co_return snapshot_of<S>(*state);
  }

 private:
  StateFeed feed_;
};

}  // namespace solo::detail

SOLO_END_COROUTINES
