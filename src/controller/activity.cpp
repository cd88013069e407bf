// What a controller's root jobs are doing, for those who ask or listen.

#include "solo/controller/activity.hpp"

#include <utility>

#include "controller/controller_core.hpp"
#include "job/support.hpp"
#include "solo/controller/lane.hpp"

namespace solo {
namespace detail {

Activity activity_in(Scope& lane) noexcept { return as_lane(lane).activity(); }

WeakController controller_of(Scope& lane) noexcept {
  return Access::make<WeakController>(Ref<Scope>(as_lane(lane).controller()));
}

JobListeners& ControllerCore::need_job_listeners() {
  Ref<JobListeners>& of_jobs = need_rare().job_listeners;
  if (of_jobs) return *of_jobs;
  of_jobs = make_ref<JobListeners>();
  listeners.add(*of_jobs);
  overrides_.job_hooks = true;
  for_each_lane([](LaneCore& lane) { lane.review_marks(); });
  return *of_jobs;
}

void ControllerCore::tell_job_listeners(JobCore& job) noexcept {
  if (!rare_ || !rare_->job_listeners || job.level != 0) return;
  const Hold hold(*this);
  isolate(loop(), [&] { rare_->job_listeners->tell(handle_of(job)); });
}

}  // namespace detail

Activity AnyController::activity() const {
  Activity all;
  core().for_each_lane([&all](const detail::LaneCore& lane) {
    all.running += lane.activity().running;
    all.queued += lane.activity().queued;
  });
  return all;
}

AnyJob AnyController::find_job(const Key& key) const {
  const detail::Ticket* running = nullptr;
  const detail::Ticket* queued = nullptr;
  core().for_each_lane([&](const detail::LaneCore& lane) {
    const detail::KeyEntry* const entry = lane.keys().find(key);
    if (entry != nullptr && running == nullptr) running = entry->running;
    if (entry != nullptr && queued == nullptr) queued = entry->queued.front();
  });
  const detail::Ticket* const found = running != nullptr ? running : queued;
  return found != nullptr ? detail::handle_of(found->job) : AnyJob();
}

Subscription AnyController::subscribe_to_jobs(Key key,
                                              Callback<void(const AnyJob&)> listener) const {
  return core().need_job_listeners().add(weak(), std::move(key), std::move(listener));
}

}  // namespace solo
