// Looking at a lane's jobs, and removing them.

#include "solo/controller/queue.hpp"

#include <algorithm>
#include <utility>

#include "controller/controller_core.hpp"
#include "job/support.hpp"
#include "solo/controller/lane.hpp"

namespace solo {
namespace detail {
namespace {

using JobList = Vector<Ref<JobCore>>;

LaneCore& lane_behind(const Ref<Scope>& core) {
  if (!core) throw StateError("this Queue was moved from");
  core->loop().require_own_thread();
  return as_lane(*core);
}

void require_predicate(const JobPredicate& matches) {
  if (!matches) throw ArgumentError("a search of the queue needs a predicate");
}

Force force_of(const Removal& how) noexcept { return how.force ? Force::yes : Force::no; }

/// `cancel_all` for one lane, or with null for all.
Completion cancel_roots(ControllerCore& controller, const LaneCore* only, Removal how,
                        std::source_location where) {
  const Ref<ControllerCore> kept(controller);
  const ControllerCore::Hold hold(controller);
  const Cancelled cancellation(std::move(how.reason), {}, where);
  const Cancelled unstarted = with_started(cancellation, Started::no);
  JobList queued;
  JobList running;
  controller.for_each_lane([&](const LaneCore& lane) {
    if (only != nullptr && only != &lane) return;
    lane.list_queued(queued);
    lane.list_running(running);
  });
  Completion ended = end_of_all(controller.loop(), "cancel_all()", running);
  for (const auto& job : queued) as_lane(*job->scope).remove(*job, unstarted, force_of(how));
  for (const auto& job : running) job->cancel(cancellation);
  return ended;
}

}  // namespace

Completion cancel_all_in(Scope& lane, Removal how, std::source_location where) {
  return cancel_roots(as_lane(lane).controller(), &as_lane(lane), std::move(how), where);
}

std::size_t concurrency_of(Scope& lane) noexcept { return as_lane(lane).concurrency; }

void set_concurrency(Scope& lane, std::size_t places) { as_lane(lane).set_concurrency(places); }

void LaneCore::list_queued(JobList& jobs) const {
  jobs.reserve(jobs.size() + queue_.size());
  if (being_vetted_ != nullptr && holds(*being_vetted_)) jobs.emplace_back(being_vetted_);
  for (JobCore* job = queue_.front(); job != nullptr; job = queue_.after(*job)) {
    if (job != being_vetted_) jobs.emplace_back(job);
  }
}

void LaneCore::list_running(JobList& jobs) const {
  const auto earlier = std::ssize(jobs);
  for (JobCore* root = roots.newest(); root != nullptr; root = root->older())
    jobs.emplace_back(root);
  std::reverse(jobs.begin() + earlier, jobs.end());
}

bool LaneCore::remove(JobCore& job, const Cancelled& cancellation, Force force) noexcept {
  if (!holds(job)) return false;
  const bool is_spared = !job.is_cancellable && force == Force::no;
  trace(loop(), [&] {
    return "remove " + job.name() + ": " + (is_spared ? "not cancellable" : text_of(cancellation));
  });
  return !is_spared && job.cancel(cancellation, force) == Verdict::before_start;
}

LaneId id_of(Scope& lane) noexcept {
  return Access::make<LaneId>(Ref<Scope>(as_lane(lane).name() != nullptr ? &lane : nullptr));
}

AnyJob AnyLane::current() const {
  const LaneCore& lane = as_lane(own_lane());
  if (lane.is_pool) throw StateError("a pool has no one current job: use running()");
  return Access::make<AnyJob>(Ref<JobCore>(lane.roots.newest()));
}

std::vector<AnyJob> AnyLane::running() const {
  JobList roots;
  as_lane(own_lane()).list_running(roots);
  std::vector<AnyJob> jobs;
  for (const Ref<JobCore>& root : roots) jobs.push_back(handle_of(*root));
  return jobs;
}

AnyJob AnyLane::last_job_where(const JobPredicate& matches) const {
  const ControllerCore::Hold hold(as_lane(own_lane()).controller());
  if (AnyJob queued = queue().last_where(matches)) return queued;
  const std::vector<AnyJob> roots = running();
  const auto found = std::find_if(roots.rbegin(), roots.rend(), [&](const AnyJob& root) {
    return !root.is_cancelled() && !root.is_finished() && matches(root);
  });
  return found != roots.rend() ? *found : AnyJob();
}

}  // namespace detail

using detail::ControllerCore;
using detail::JobCore;
using detail::LaneCore;

JobPredicate has_key(Key key) {
  return [key = std::move(key)](const AnyJob& job) { return job.key() == key; };
}

const std::string& LaneId::name() const noexcept {
  static const std::string unnamed;
  return core_ ? *detail::as_lane(*core_).name() : unnamed;
}

LaneId lane_of(const AnyJob& job) {
  const auto core = detail::job_of(job);
  const bool has_lane = core->scope->family() != nullptr && core->phase() != detail::Phase::created;
  return has_lane ? detail::id_of(*core->scope) : LaneId();
}

std::vector<AnyJob> Queue::jobs() const {
  const detail::JobQueue& queue = detail::lane_behind(core_).queue();
  std::vector<AnyJob> jobs;
  jobs.reserve(queue.size());
  for (JobCore* job = queue.front(); job != nullptr; job = queue.after(*job)) {
    if (job->scope->lists(*job)) jobs.push_back(detail::handle_of(*job));
  }
  return jobs;
}

std::size_t Queue::length() const {
  const LaneCore& lane = detail::lane_behind(core_);
  const bool hides_one = lane.being_vetted() != nullptr && lane.holds(*lane.being_vetted());
  return lane.queue().size() - (hides_one ? 1 : 0);
}

AnyJob Queue::last_where(const JobPredicate& matches) const {
  LaneCore& lane = detail::lane_behind(core_);
  detail::require_predicate(matches);
  const ControllerCore::Hold hold(lane.controller());
  for (JobCore* job = lane.queue().back(); job != nullptr;) {
    AnyJob handle = detail::handle_of(*job);
    if (matches(handle)) return handle;
    // A predicate that removed the job has lost the search its place.
    job = lane.holds(*job) ? lane.queue().before(*job) : lane.queue().back();
  }
  return {};
}

std::optional<int> Queue::priority_of(const AnyJob& job) const {
  const LaneCore& lane = detail::lane_behind(core_);
  if (!job || !lane.holds(*detail::job_of(job))) return std::nullopt;
  return detail::priority_of(*detail::job_of(job));
}

bool Queue::set_priority(const AnyJob& job, int priority) const {
  if (priority_of(job).value_or(priority) == priority) return false;
  detail::as_lane(*core_).set_priority(*detail::job_of(job), priority);
  return true;
}

bool Queue::promote(const AnyJob& job, int priority) const {
  return priority_of(job).value_or(priority) < priority && set_priority(job, priority);
}

bool Queue::remove(const AnyJob& job, Removal how, Where where) const {
  LaneCore& lane = detail::lane_behind(core_);
  if (!job) return false;
  return lane.remove(*detail::job_of(job), Cancelled(std::move(how.reason), {}, where),
                     detail::force_of(how));
}

std::size_t Queue::remove_where(const JobPredicate& matches, Removal how, Where where) const {
  LaneCore& lane = detail::lane_behind(core_);
  detail::require_predicate(matches);
  const ControllerCore::Hold hold(lane.controller());
  const Cancelled cancellation =
      detail::with_started(Cancelled(std::move(how.reason), {}, where), detail::Started::no);
  detail::JobList jobs;
  lane.list_queued(jobs);
  std::size_t removed = 0;
  for (const auto& job : jobs) {
    if (!lane.holds(*job) || !matches(detail::handle_of(*job))) continue;
    if (lane.remove(*job, cancellation, detail::force_of(how))) ++removed;
  }
  return removed;
}

std::size_t Queue::clear(Removal how, Where where) const {
  return remove_where([](const AnyJob& /*job*/) { return true; }, std::move(how), where);
}

Completion AnyController::cancel_all(Removal how, Where where) {
  return detail::cancel_roots(core(), nullptr, std::move(how), where);
}

}  // namespace solo
