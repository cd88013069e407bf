#include "diagnostics/census.hpp"

#include "controller/controller_core.hpp"
#include "job/side_fiber.hpp"

namespace solo::detail {

LaneCore* lane_in(Scope& scope) noexcept {
  return scope.family() != nullptr ? &as_lane(scope) : nullptr;
}

std::vector<Ref<Scope>> scopes_of(const LoopCore& loop) {
  std::vector<Ref<Scope>> scopes;
  const List<Resident>& residents = loop.residents();
  for (Resident* at = residents.front(); at != nullptr; at = residents.after(*at)) {
    if (auto* const controller = dynamic_cast<ControllerCore*>(at)) {
      controller->for_each_lane([&scopes](Scope& lane) { scopes.emplace_back(lane); });
    }
  }
  if (loop.extension && runtime_of(loop).plain_scope != nullptr) {
    scopes.emplace_back(runtime_of(loop).plain_scope);
  }
  return scopes;
}

std::vector<Ref<JobCore>> running_in(const Scope& scope) {
  std::vector<JobCore*> to_visit;
  const auto push_all = [&to_visit](const Stack<JobCore>& jobs) {
    for (JobCore* job = jobs.newest(); job != nullptr; job = job->older()) to_visit.push_back(job);
  };
  std::vector<Ref<JobCore>> jobs;
  for (push_all(scope.roots); !to_visit.empty();) {
    JobCore& job = *to_visit.back();
    to_visit.pop_back();
    // A hook may be looking while it hears of this job's end.
    if (!job.is_finished()) jobs.emplace_back(job);
    push_all(job.children);
  }
  return jobs;
}

std::vector<Fiber*> side_fibers_of(const LoopCore& loop) {
  std::vector<Fiber*> fibers;
  const List<Resident>& residents = loop.residents();
  for (Resident* at = residents.front(); at != nullptr; at = residents.after(*at)) {
    if (auto* const fiber = dynamic_cast<SideFiber*>(at)) fibers.push_back(fiber);
  }
  return fibers;
}

}  // namespace solo::detail
