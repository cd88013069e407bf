// Which group an event joins, and when a group is ready.

#include <algorithm>
#include <utility>

#include "controller/controller_core.hpp"
#include "controller/flush_line.hpp"
#include "job/retry_guard.hpp"
#include "job/support.hpp"
#include "solo/controller/detail/accumulator_core.hpp"
#include "solo/controller/reasons.hpp"

namespace solo::detail {

AccumulatorCore::AccumulatorCore(Scope& lane, Setup setup) : lane_(lane), setup_(std::move(setup)) {
  Timing& timing = setup_.timing;
  setup_.capacity = checked_capacity(setup_.capacity);
  if (timing.span < Duration::zero()) throw ArgumentError("debounce and throttle need a span >= 0");
  if (timing.max_wait && *timing.max_wait <= Duration::zero()) {
    throw ArgumentError("max_wait must be positive");
  }
  if (timing.span == Duration::zero()) timing = {};
}

AccumulatorCore::~AccumulatorCore() = default;

Ref<JobCore> AccumulatorCore::add(void* event) {
  LaneCore& lane = as_lane(*lane_);
  lane.loop().require_own_thread();
  if (merging_ != nullptr) throw StateError("add was called from inside the accumulator's merge");
  const Ref<AccumulatorCore> self(this);
  const bool is_closed = lane.controller().is_closed();
  const bool is_full = waiting_events_ >= *setup_.capacity && !is_closed;
  if (EventGroup* group = is_closed || is_full ? nullptr : find_open_group()) {
    Ref<JobCore> job(group->job);
    feed(*group, event);
    return job;
  }
  Ref<JobCore> job = make_group(event);
  setup_.equip(*job);
  job->is_shared_only = true;
  if (is_full) {
    const RetryGuard guard;
    trace(lane.loop(), [&] { return "enqueue " + job->name() + ": full"; });
    job->cancel(cancelled_for<FullCancelReason>(job->where, Started::no));
  } else {
    lane.enqueue(job, {.priority = setup_.priority});
  }
  return job;
}

Completion AccumulatorCore::flush() {
  lane_->loop().require_own_thread();
  if (merging_ != nullptr) throw StateError("flush was called from inside the accumulator's merge");
  if (!flushes_) flushes_ = make_ref<FlushLine>();
  for (; !running_.empty(); running_.pop_front()) flushes_->add(running_.front()->job);
  // Those that an earlier call has seen are the oldest.
  EventGroup* first = nullptr;
  for (EventGroup* group = queued_.back(); group != nullptr && !group->is_in_flush_line_;
       group = queued_.before(*group)) {
    flushes_->add(group->job);
    first = group;
  }
  Completion ended = flushes_->end_of_those_added(lane_->loop());
  for (EventGroup* group = first; group != nullptr; group = queued_.after(*group)) {
    group->is_in_flush_line_ = true;
    group->flush();
  }
  return ended;
}

EventGroup* AccumulatorCore::find_open_group() const noexcept {
  EventGroup* const last = queued_.back();
  if (last == nullptr || last->is_sealed_) return nullptr;
  if (setup_.policy != AccumulationPolicy::adjacent) return last;
  return as_lane(*lane_).queue().last_at_least(setup_.priority) == &last->job ? last : nullptr;
}

void AccumulatorCore::feed(EventGroup& group, void* event) {
  LaneCore& lane = as_lane(*lane_);
  const ControllerCore::Hold hold(lane.controller());
  try {
    const Scoped<EventGroup*> merging(merging_, &group);
    merge(group, event);
  } catch (...) {
    if (!group.accumulator_) group.drop_events();
    throw;
  }
  count_event(group);
  if (setup_.policy == AccumulationPolicy::replace) lane.move_to_tail(group);
}

void AccumulatorCore::require_still_open(const EventGroup& group) const {
  if (group.is_sealed_ || as_lane(*lane_).controller().is_closed()) {
    throw StateError(
        "merge cancelled its own group or closed the controller: the event is dropped");
  }
}

void AccumulatorCore::count_event(EventGroup& group) noexcept {
  ++waiting_events_;
  ++group.events_;
  const Timing& timing = setup_.timing;
  if (timing.kind != Timing::Kind::debounce) return;
  LoopCore& loop = lane_->loop();
  const TimePoint now = loop.now();
  if (group.events_ == 1 && timing.max_wait) group.latest_ = time_after(now, *timing.max_wait);
  loop.arm_at(group.debounce_, std::min(time_after(now, timing.span), group.latest_));
}

void AccumulatorCore::begin_interval() noexcept {
  interval_end_ = time_after(lane_->loop().now(), setup_.timing.span);
  // A flushed group starts within an interval.
  if (is_armed()) lane_->loop().arm_at(*this, interval_end_);
}

void AccumulatorCore::review_interval() noexcept {
  LoopCore& loop = lane_->loop();
  if (queued_.empty()) {
    if (is_armed()) loop.disarm(*this);
  } else if (!is_armed() && loop.now() < interval_end_) {
    loop.arm_at(*this, interval_end_);
  } else if (!is_armed()) {
    expire();
  }
}

// The groups are ready together, and the first one's start makes the others wait again.
void AccumulatorCore::expire() noexcept {
  for (EventGroup* group = queued_.front(); group != nullptr; group = queued_.after(*group)) {
    as_lane(*lane_).reconsider(*group);
    if (!is_out_of_order_) return;
  }
}

EventGroup::EventGroup(JobCore& owner, AccumulatorCore& accumulator) noexcept
    : Ticket(owner), accumulator_(accumulator) {
  is_timed = true;
  job.add_mark(mark::watched);
}

EventGroup::~EventGroup() = default;

void EventGroup::drop_callbacks() noexcept {
  Ticket::drop_callbacks();
  const Ref<AccumulatorCore> accumulator = std::move(accumulator_);
  if (accumulator->merging_ != this) drop_events();
}

bool EventGroup::is_ready() const noexcept {
  return is_flushed_ || (!debounce_.is_armed() && !accumulator_->is_armed());
}

void EventGroup::flush() noexcept {
  is_flushed_ = true;
  if (debounce_.is_armed()) job.loop->disarm(debounce_);
  debounce_.expire();
}

void EventGroup::on_queued() noexcept {
  AccumulatorCore& owner = *accumulator_;
  const bool was_at_rest = owner.queued_.empty() && owner.running_groups_ == 0;
  owner.queued_.push_back(*this);
  owner.count_event(*this);
  const Timing& timing = owner.setup_.timing;
  if (timing.kind != Timing::Kind::throttle) return;
  if (!timing.start_at_once && was_at_rest && job.loop->now() >= owner.interval_end_) {
    owner.begin_interval();
  }
  owner.review_interval();
}

void EventGroup::on_reranked() noexcept { accumulator_->is_out_of_order_ = true; }

void EventGroup::on_left_queue(bool starts) noexcept {
  AccumulatorCore& owner = *accumulator_;
  is_sealed_ = true;
  owner.queued_.remove(*this);
  if (owner.queued_.empty()) owner.is_out_of_order_ = false;
  owner.waiting_events_ -= events_;
  if (debounce_.is_armed()) job.loop->disarm(debounce_);
  if (starts) ++owner.running_groups_;
  if (starts && !is_in_flush_line_) owner.running_.push_back(*this);
  if (owner.setup_.timing.kind != Timing::Kind::throttle) return;
  if (starts) owner.begin_interval();
  owner.review_interval();
}

void EventGroup::on_run_over() noexcept {
  --accumulator_->running_groups_;
  accumulator_->running_.remove(*this);
}

void EventGroup::Debounce::expire() noexcept {
  group.is_sealed_ = true;
  as_lane(*group.job.scope).reconsider(group);
}

}  // namespace solo::detail
