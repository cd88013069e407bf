// A controller's life: its turns, its closing and its deletion.

#include "controller/controller_core.hpp"

#include <utility>

#include "job/cascade.hpp"
#include "job/support.hpp"
#include "solo/controller/owned.hpp"
#include "solo/controller/reasons.hpp"

namespace solo::detail {
namespace {

/// It keeps the controller's engine, which lets go of it when the controller is deleted.
class DeclaredLane final : public LaneCore {
 public:
  DeclaredLane(ControllerCore& controller, std::string name)
      : LaneCore(controller.loop(), controller), kept_(controller), name_(std::move(name)) {
    alternative = controller.alternative;
    review_marks();
  }

  const std::string* name() const noexcept override { return &name_; }

 private:
  Ref<ControllerCore> kept_;
  std::string name_;
};

}  // namespace

class ControllerCore::CloseLatch final : public Latch {
 public:
  explicit CloseLatch(ControllerCore& controller)
      : Latch(controller.loop(), "close()"), controller_(controller) {}

  // The controller lasts until this has opened, and nobody asks after that.
  void find_blockers(Blockers& blockers) const override {
    controller_.for_each_lane([&](const LaneCore& lane) {
      for (JobCore* root = lane.roots.newest(); root != nullptr; root = root->older()) {
        blockers.all_of.push_back(root);
      }
    });
    const List<StateFeed>& feeds = controller_.rare_->feeds;
    for (StateFeed* feed = feeds.front(); feed != nullptr; feed = feeds.after(*feed)) {
      if (feed->reader != nullptr) blockers.all_of.push_back(feed->reader);
    }
  }

 private:
  ControllerCore& controller_;
};

Ref<Scope> make_controller_core(Loop& loop, const std::type_info& type, Overrides overrides) {
  core_of(loop).require_own_thread();
  if (core_of(loop).is_shut_down()) throw StateError("solo::make was given a loop that is ending");
  return make_ref<ControllerCore>(core_of(loop), type, overrides);
}

void abandon_controller(Scope& core) noexcept { as_lane(core).controller().abandon(); }

ControllerCore::ControllerCore(LoopCore& loop, const std::type_info& its_type, Overrides overrides)
    : LaneCore(loop, *this), type(its_type), overrides_(overrides) {
  review_marks();
}

ControllerCore::~ControllerCore() = default;

ControllerCore::Rare& ControllerCore::need_rare() {
  if (!rare_) rare_ = std::make_unique<Rare>();
  return *rare_;
}

void ControllerCore::attach(AnyController& user, Ref<StateCell> initial,
                            const LaneOptions& options) {
  if (was_attached_ || is_abandoned_) {
    throw StateError("this solo::Init has been used: make each controller with its own solo::make");
  }
  was_attached_ = true;
  set_options(options);
  alternative = initial->alternative;
  state.reset(std::move(initial));
  user_ = &user;
  wake();
}

Ref<LaneCore> ControllerCore::declare_lane(std::string name, std::optional<std::size_t> places,
                                           const LaneOptions& options) {
  const std::uint32_t size = checked_concurrency(name, places.value_or(1));
  if (!may_declare_) {
    throw StateError(name +
                     " was declared too late: declare lanes and pools in the constructor, before "
                     "any job is enqueued");
  }
  for (const Ref<LaneCore>& lane : need_rare().lanes) {
    if (*lane->name() == name) throw StateError("a lane or pool is called " + name + " already");
  }
  Ref<LaneCore> lane = make_ref<DeclaredLane>(*this, std::move(name));
  lane->set_options(options);
  lane->concurrency = size;
  lane->is_pool = places.has_value();
  return rare_->lanes.emplace_back(std::move(lane));
}

// The turn that would end the declarations must not let the first job jump the loop's queue.
void ControllerCore::end_first_turn_early() noexcept {
  may_declare_ = false;
  if (!pump_.is_linked()) return;
  pump_.unlink();
  loop().post(pump_);
}

SOLO_FLATTEN void ControllerCore::take_turn() noexcept {
  const auto self = Ref<ControllerCore>::adopt(this);
  may_declare_ = false;
  ++holds_;
  for_each_lane([](LaneCore& lane) { lane.start_ready(); });
  --holds_;
  if (is_closed()) settle();
}

void ControllerCore::close(CloseMode mode, std::optional<std::source_location> where) noexcept {
  end_declarations();
  const Stage entered = mode == CloseMode::cancel ? Stage::cancelling : Stage::draining;
  if (mode == CloseMode::flush) for_each_lane([](LaneCore& lane) { lane.flush_groups(); });
  if (stage_ >= entered) return;
  const Hold hold(*this);
  const Stage left = std::exchange(stage_, entered);
  trace(
      loop(),
      [&] {
        if (entered == Stage::draining) return "close: draining";
        return left == Stage::draining ? "close: the drain gives way" : "close";
      },
      [this](Probe& probe) { probe.on_closing(*this); });
  if (entered == Stage::draining) return;

  end_drain_limit();
  List<JobCore, Work> evicted;
  for_each_lane([&evicted](LaneCore& lane) { lane.empty_into(evicted); });
  while (JobCore* job = evicted.pop_front()) {
    job->cancel(cancelled_for<ClosedCancelReason>(where.value_or(job->where), Started::no),
                Force::yes);
  }
  for_each_lane([where](LaneCore& lane) {
    lane.for_each_running([where](JobCore& root) {
      root.cancel(cancelled_for<ClosedCancelReason>(where.value_or(root.where)));
    });
  });
}

void ControllerCore::limit_drain(Duration limit,
                                 std::optional<std::source_location> where) noexcept {
  if (stage_ != Stage::draining) return;
  if (limit <= Duration::zero()) return close(CloseMode::cancel, where);
  DrainLimit& timer = rare_->drain_limit;
  const TimePoint end = time_after(loop().now(), limit);
  if (timer.is_armed() && timer.deadline() <= end) return;
  timer.controller = this;
  timer.where = where;
  loop().arm_at(timer, end);
}

void ControllerCore::DrainLimit::expire() noexcept {
  const Ref<ControllerCore> kept(controller);
  kept->close(CloseMode::cancel, where);
}

void ControllerCore::end_drain_limit() noexcept {
  if (rare_ && rare_->drain_limit.is_armed()) loop().disarm(rare_->drain_limit);
}

Completion ControllerCore::closed() {
  Ref<Latch>& latch = need_rare().closed;
  if (!latch) {
    latch = make_ref<CloseLatch>(*this);
    if (stage_ == Stage::finished && !has_feeds()) latch->open();
  }
  return Access::make<Completion>(Ref<JobCore>(latch));
}

bool ControllerCore::is_any_lane_pinned() noexcept {
  bool is_pinned = false;
  for_each_lane([&](const LaneCore& lane) { is_pinned = is_pinned || lane.is_pinned(); });
  return is_pinned;
}

SOLO_NOINLINE void ControllerCore::settle() noexcept {
  bool is_busy = holds_ != 0;
  for_each_lane([&](const LaneCore& lane) { is_busy = is_busy || !lane.is_idle(); });
  if (is_busy) return;

  ++holds_;
  if (stage_ != Stage::finished) {
    stage_ = Stage::in_on_close;
    end_drain_limit();
    tell_close();
    stage_ = Stage::finished;
    listeners.drop_all();
    trace(loop(), [] { return "closed"; });
  }
  tell_probes(loop(), [this](Probe& probe) {
    if (!has_feeds()) probe.on_closed(*this);
  });
  if (rare_ && rare_->closed && !rare_->closed->is_finished() && !has_feeds()) {
    rare_->closed->open();
  }
  if (is_abandoned_ && !is_any_lane_pinned()) {
    delete std::exchange(user_, nullptr);
    tell_probes(loop(), [this](Probe& probe) { probe.on_delete(*this); });
    state.reset(nullptr);
    if (rare_) rare_->lanes.clear();
  }
  --holds_;
}

void ControllerCore::abandon() noexcept {
  if (!loop().is_own_thread()) return Ref<LoopCore>(loop())->send(pump_);
  loop().is_shut_down() ? loop().wind_up(pump_) : let_go();
}

void ControllerCore::let_go() noexcept {
  const Ref<ControllerCore> self(this);
  is_abandoned_ = true;
  {
    const Hold hold(*this);
    listeners.drop_all();
    report_if_draining("its owner was dropped");
    close(CloseMode::cancel, std::nullopt);
    // The bodies' locals may belong with the owner, as a dialog does with its window.
    for_each_lane([](LaneCore& lane) { hurry_all(lane); });
  }
  if (holds_ != 0 || is_any_lane_pinned()) return;
  // Nothing is left for a later turn, which may never come.
  if (pump_.is_linked()) {
    pump_.unlink();
    release();
  }
  settle();
  loop().flush_if_shut_down();
}

void ControllerCore::report_if_draining(const char* event) noexcept {
  if (stage_ != Stage::draining) return;
  std::size_t lost = 0;
  for_each_lane([&](const LaneCore& lane) {
    lost += lane.queue().size();
    for (const JobCore* root = lane.roots.newest(); root != nullptr; root = root->older()) {
      if (!root->is_cancelled() && (root->is_cancellable || loop().is_shut_down())) ++lost;
    }
  });
  if (lost == 0) return;
  loop().report_uncaught(failure_of(StateError(
      short_name(type) + " was draining when " + event + ", which cancels " + std::to_string(lost) +
      " of the jobs that it had accepted: await close() first, or call close() to give them up")));
}

void ControllerCore::evict() noexcept {
  const Ref<ControllerCore> self(this);
  report_if_draining("its loop was destroyed");
  close(CloseMode::cancel, std::nullopt);
  Scope::evict();
}

}  // namespace solo::detail
