#include "solo/controller/detail/state_stream.hpp"

#include <utility>

#include "controller/controller_core.hpp"

namespace solo::detail {
namespace {

using StateLetter = Letter<Ref<const StateCell>>;

class FeedListener final : public StateListener {
 public:
  explicit FeedListener(Ref<ChannelCore> states) noexcept
      : StateListener(Rank::stream), states_(std::move(states)) {
    states_->add_sender();
  }

  void reserve(std::uint64_t changes) override {
    while (blanks_.size() < changes)
      blanks_.push_back(make_ref<StateLetter>(std::in_place, nullptr));
  }
  void hear(const AnyTransition& change) override {
    if (change.revision <= known_revision) return;
    known_revision = change.revision;
    blanks_.back()->value = Ref<const StateCell>(Access::core(change.current));
    states_->push(*blanks_.back());
    blanks_.pop_back();
  }
  void clear() noexcept override {
    if (const Ref<ChannelCore> states = std::move(states_)) states->remove_sender();
  }

  std::uint64_t known_revision = 0;

 private:
  Ref<ChannelCore> states_;
  /// One for each write that it has yet to hear.
  Vector<Ref<StateLetter>> blanks_;
};

}  // namespace

StateFeed::StateFeed(Ref<Scope> controller, bool starts_with_current) noexcept
    : controller_(std::move(controller)), starts_with_current_(starts_with_current) {}

StateFeed::~StateFeed() { leave(); }

void StateFeed::open(LoopCore& loop) {
  ControllerCore& controller = as_lane(*controller_).controller();
  if (&loop != &controller.loop() && !controller.loop().is_shut_down()) {
    throw ArgumentError("states() belongs to its controller's loop, and is being read on another");
  }
  auto states = make_ref<ChannelCore>(std::numeric_limits<std::size_t>::max());
  auto listener = make_ref<FeedListener>(states);
  listener->known_revision = controller.state.revision();
  if (starts_with_current_ && controller.user() != nullptr) {
    states->push(
        *make_ref<StateLetter>(std::in_place, Ref<const StateCell>(controller.state.current())));
  }
  if (controller.stage() != Stage::finished) controller.add_feed(*this);
  controller.listeners.add(*listener);
  states_ = std::move(states);
  listener_ = std::move(listener);
}

Task<Ref<const StateCell>> StateFeed::next() {
  const Ref<ChannelCore> states = states_;
  if (!states) co_return nullptr;
  Fiber& fiber = co_await ThisFiber();
  if (JobCore& job = fiber.job(); reader != &job && !job.is_finished()) {
    unstack();
    reader = &job;
    add_waiter(job, *this);
  }
  while (!states->is_readable()) co_await ChannelCore::Arrival{states.get()};
  if (const Ref<Envelope> state = states->pop()) {
    co_return std::move(static_cast<StateLetter&>(*state).value);
  }
  leave();
  co_return nullptr;
}

void StateFeed::leave() noexcept {
  release_close();
  const Ref<StateListener> listener = std::move(listener_);
  if (listener && listener->owner != nullptr) listener->owner->remove(*listener);
  states_ = nullptr;
}

void StateFeed::job_finished() noexcept { release_close(); }

void StateFeed::release_close() noexcept {
  unstack();
  reader = nullptr;
  if (!is_linked()) return;
  unlink();
  ControllerCore& controller = as_lane(*controller_).controller();
  if (!controller.is_closed()) return;
  controller.wake();
  controller.loop().flush_if_shut_down();
}

}  // namespace solo::detail
