#include "solo/diagnostics/live_jobs.hpp"

#include <unordered_map>

#include "controller/controller_core.hpp"
#include "diagnostics/census.hpp"
#include "diagnostics/wording.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"

namespace solo {
namespace detail {
namespace {

/// The loop owns it.
class AgeBook final : public Probe {
 public:
  explicit AgeBook(LoopCore& loop) : Probe(loop) {}

  static const AgeBook* of(const LoopCore& loop) noexcept {
    if (!loop.extension) return nullptr;
    for (const Probe* probe = runtime_of(loop).probe; probe != nullptr; probe = probe->next()) {
      if (const auto* book = dynamic_cast<const AgeBook*>(probe)) return book;
    }
    return nullptr;
  }

  std::optional<Duration> age_of(const JobCore& job) const {
    const auto found = since_.find(&job);
    return found != since_.end() ? std::optional(loop()->now() - found->second) : std::nullopt;
  }

 private:
  void on_queued(JobCore& job) override { since_[&job] = loop()->now(); }
  void on_start(JobCore& job) override { since_[&job] = loop()->now(); }
  void on_finish(JobCore& job) override { since_.erase(&job); }
  void on_loop_end() noexcept override { delete this; }

  std::unordered_map<const JobCore*, TimePoint> since_;
};

LiveJob::Phase live_phase(const JobCore& job) noexcept {
  if (job.phase() == Phase::queued) return LiveJob::Phase::queued;
  if (job.phase() < Phase::body) return LiveJob::Phase::starting;
  if (job.phase() == Phase::body) return LiveJob::Phase::body;
  if (job.has(mark::held)) return LiveJob::Phase::group;
  return job.children.empty() ? LiveJob::Phase::cleanup : LiveJob::Phase::children;
}

void note_wait(const Fiber& fiber, LiveJob& live) {
  if (!is_suspended(fiber)) return;
  live.waiting_at = wait_places(fiber);
  live.is_joined = fiber.shielded;
  live.waiting_for = fiber.wait->is_complete() ? "its next turn" : wait_text(fiber);
}

LiveJob look_at(const JobCore& job, const AgeBook* ages) {
  LiveJob live{.name = job.name(),
               .made_at = job.where,
               .level = job.level,
               .phase = live_phase(job),
               .age = ages != nullptr ? ages->age_of(job) : std::nullopt,
               .cancellable = job.is_cancellable};
  note_wait(job, live);
  if (const auto* const chain = find<Chain>(job); chain != nullptr && chain->source() != nullptr) {
    live.waiting_for = chain->source()->name();
  }
  if (job.has_failed()) live.failure = job.failure().message();
  if (job.is_cancelled()) live.cancellation = text_of(job.cancellation());
  if (const Cancelled* held = held_request(job)) live.held_cancellation = text_of(*held);
  return live;
}

void look_at_lane(LaneCore& lane, const AgeBook* ages, LiveLane& live) {
  const ControllerCore& controller = lane.controller();
  live.controller = short_name(controller.type);
  if (lane.name() != nullptr) live.lane = *lane.name();
  live.closing = controller.is_closed() && controller.stage() != Stage::finished;
  live.has_unread_states =
      &lane == &controller && controller.stage() == Stage::finished && controller.has_feeds();

  Vector<Ref<JobCore>> queued;
  lane.list_queued(queued);
  for (const Ref<JobCore>& job : queued) live.queued.push_back(look_at(*job, ages));
}

std::unordered_map<const Scope*, std::vector<LiveJob>> look_beside(const LoopCore& loop) {
  std::unordered_map<const Scope*, std::vector<LiveJob>> by_scope;
  for (Fiber* fiber : side_fibers_of(loop)) {
    const JobCore& job = fiber->job();
    LiveJob live{.name = job.name(), .made_at = job.where};
    note_wait(*fiber, live);
    by_scope[job.scope.get()].push_back(std::move(live));
  }
  return by_scope;
}

}  // namespace
}  // namespace detail

LiveJobs live_jobs(const Loop& loop) {
  const detail::LoopCore& core = detail::core_of(loop);
  core.require_own_thread();
  const detail::AgeBook* const ages = detail::AgeBook::of(core);
  auto beside = detail::look_beside(core);

  LiveJobs jobs;
  for (const detail::Ref<detail::Scope>& scope : detail::scopes_of(core)) {
    LiveLane live{.beside = std::move(beside[scope.get()])};
    for (const auto& job : detail::running_in(*scope)) {
      live.running.push_back(detail::look_at(*job, ages));
    }
    if (detail::LaneCore* lane = detail::lane_in(*scope)) detail::look_at_lane(*lane, ages, live);
    const bool is_idle = live.running.empty() && live.queued.empty() && live.beside.empty();
    if (!is_idle || live.has_unread_states) jobs.lanes.push_back(std::move(live));
  }
  return jobs;
}

void track_ages(Loop& loop) {
  detail::core_of(loop).require_own_thread();
  if (detail::AgeBook::of(detail::core_of(loop)) == nullptr)
    new detail::AgeBook(detail::core_of(loop));
}

}  // namespace solo
