// Finds the waits that could end only through cancellation, timeout or removal.

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "job/latch.hpp"
#include "job/parts.hpp"
#include "solo/job/detail/group.hpp"
#include "solo/job/detail/job_wait.hpp"

namespace solo::detail {
namespace {

constexpr std::size_t none = static_cast<std::size_t>(-1);
constexpr std::size_t max_named = 12;

std::string name_of(const JobCore& job) {
  return kind_of(job) == Kind::latch ? static_cast<const Latch&>(job).call() : job.name();
}

/// The branches that must reach a barrier before `job` can end. A branch that is at work does not
/// list them itself, since that would make every group a cycle: whoever waits for it does.
void add_working_siblings(const JobCore& job, Vector<JobCore*>& all) {
  if (job.group == nullptr || !job.group->holds(job)) return;
  for (const Ref<JobCore>& sibling : job.group->branches()) {
    if (sibling.get() != &job && !sibling->has(mark::held)) all.push_back(sibling.get());
  }
}

void add_awaited(JobCore* awaited, Vector<JobCore*>& all) {
  if (awaited == nullptr) return;
  all.push_back(awaited);
  add_working_siblings(*awaited, all);
}

void find_blockers(JobCore& job, Blockers& blockers) {
  if (kind_of(job) == Kind::latch) return static_cast<const Latch&>(job).find_blockers(blockers);
  if (job.phase() == Phase::queued) return job.scope->find_blockers(job, blockers);
  Vector<JobCore*>& all = blockers.all_of;
  if (const auto* const chain = find<Chain>(job)) add_awaited(chain->source(), all);
  // A tree that has awaited no job outside itself ends whatever the others do.
  for (JobCore* child = job.reaches_out ? job.children.newest() : nullptr; child != nullptr;
       child = child->older()) {
    if (child->reaches_out) all.push_back(child);
  }
  if (job.wait != nullptr) add_awaited(job.wait->awaited(), all);
  if (job.has(mark::held)) add_working_siblings(job, all);
}

/// All that a job's end depends on, if `waiter` were to wait for it.
class WaitGraph {
 public:
  WaitGraph(JobCore& waiter, JobCore& target) {
    index_of(target);
    for (std::size_t next = 0; next < nodes_.size(); ++next) {
      Blockers blockers;
      find_blockers(*nodes_[next].job, blockers);
      if (next == 0) add_working_siblings(target, blockers.all_of);
      if (nodes_[next].job == &waiter) {
        waiter_ = next;
        blockers.all_of.push_back(&target);
      }
      for (JobCore* blocker : blockers.all_of) link(next, *blocker, false);
      for (JobCore* blocker : blockers.any_of) link(next, *blocker, true);
      if (!blockers.any_of.empty()) nodes_[next].needs_any = true;
    }
  }

  /// The jobs from the target to the waiter, if none of them can end. Otherwise empty.
  Vector<JobCore*> find_cycle() {
    if (waiter_ == none) return {};
    mark_those_that_can_end();
    // Backwards from the waiter, through those that cannot.
    Vector<std::size_t> towards_waiter(nodes_.size(), none);
    Vector<std::size_t> found{waiter_};
    towards_waiter[waiter_] = waiter_;
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const Edge& edge : nodes_[found[next]].dependants) {
        if (nodes_[edge.from].can_end() || towards_waiter[edge.from] != none) continue;
        towards_waiter[edge.from] = found[next];
        found.push_back(edge.from);
      }
    }
    if (nodes_[0].can_end() || towards_waiter[0] == none) return {};
    Vector<JobCore*> cycle{nodes_[0].job};
    for (std::size_t at = 0; at != waiter_;) cycle.push_back(nodes_[at = towards_waiter[at]].job);
    return cycle;
  }

 private:
  struct Edge {
    std::size_t from;
    bool is_any;
  };
  struct Node {
    bool can_end() const noexcept { return needed == 0 && !needs_any; }

    JobCore* job;
    Vector<Edge> dependants{};
    std::size_t needed = 0;
    bool needs_any = false;
  };

  std::size_t index_of(JobCore& job) {
    const auto [entry, is_new] = indices_.try_emplace(&job, nodes_.size());
    if (is_new) nodes_.push_back({&job});
    return entry->second;
  }

  void link(std::size_t from, JobCore& to, bool is_any) {
    const std::size_t blocker = index_of(to);
    nodes_[blocker].dependants.push_back({from, is_any});
    if (!is_any) ++nodes_[from].needed;
  }

  void mark_those_that_can_end() {
    Vector<std::size_t> free;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].can_end()) free.push_back(index);
    }
    for (std::size_t next = 0; next < free.size(); ++next) {
      for (const Edge& edge : nodes_[free[next]].dependants) {
        Node& dependant = nodes_[edge.from];
        if (dependant.can_end()) continue;
        if (edge.is_any) {
          dependant.needs_any = false;
        } else {
          --dependant.needed;
        }
        if (dependant.can_end()) free.push_back(edge.from);
      }
    }
  }

  Vector<Node> nodes_;
  std::unordered_map<JobCore*, std::size_t, std::hash<JobCore*>, std::equal_to<>,
                     PoolAllocator<std::pair<JobCore* const, std::size_t>>>
      indices_;
  std::size_t waiter_ = none;
};

const char* relation(const JobCore& job, const JobCore& blocker) {
  if (job.phase() == Phase::queued) return ", which is queued behind ";
  if (blocker.parent == &job) return ", which ends only after its child ";
  return ", which waits for ";
}

const char* way_out(const Vector<JobCore*>& cycle) {
  const auto is_queued = [](const JobCore* job) { return job->phase() == Phase::queued; };
  if (std::ranges::any_of(cycle, is_queued)) {
    return "Make the step a child with ctx.run(job(...)), or enqueue it without awaiting it.";
  }
  return "Make the call without awaiting it, or await it from outside the job.";
}

[[noreturn]] void throw_deadlock(const JobCore& waiter, const Vector<JobCore*>& cycle) {
  std::string message = "deadlock: " + waiter.name() + " awaits ";
  message += cycle.size() == 1 ? "its own end" : name_of(*cycle.front());
  for (std::size_t index = 1; index < cycle.size(); ++index) {
    if (index == max_named && index + 1 < cycle.size()) {
      message += ", and so on";
      index = cycle.size() - 1;
    }
    message += relation(*cycle[index - 1], *cycle[index]) + name_of(*cycle[index]);
  }
  throw Deadlock(message + ". " + way_out(cycle));
}

/// Whether anything but its parent waits for the job.
bool is_awaited_from_outside(const JobCore& job) {
  if (job.group != nullptr && job.group->is_awaited_from_outside) return true;
  if (job.parent == nullptr && job.scope->waits_for_roots()) return true;
  const Waiter* const waiter = job.waiters.newest();
  if (waiter == nullptr) return find<Listeners>(job) != nullptr;
  return waiter->older() != nullptr || job.parent == nullptr || job.parent->wait == nullptr ||
         job.parent->wait->awaited() != &job || find<Listeners>(job) != nullptr;
}

/// The search from the target is long if much lies behind that. This one, from the other end, is
/// short if only its ancestors depend on the job. It gives up early, so a deep tree costs no more.
bool may_depend_on(const JobCore& target, const JobCore& job) {
  int steps_left = 32;
  for (const JobCore* at = &job; at != nullptr; at = at->parent) {
    const bool is_sibling_branch = at->group != nullptr && at->group == target.group;
    if (at == &target || is_sibling_branch || --steps_left == 0) return true;
    if (is_awaited_from_outside(*at)) return true;
    // A parent ends after both of them anyway.
    if (at->parent != nullptr && at->parent == target.parent) return false;
  }
  return false;
}

}  // namespace

void refuse_deadlock(Fiber& waiter, JobCore& target) {
  JobCore& job = waiter.job();
  // A job ends after its children anyway.
  if (target.parent == &job) return;
  for (JobCore* at = &job; at != nullptr && !at->reaches_out; at = at->parent)
    at->reaches_out = true;
  if (&waiter != &job || !may_depend_on(target, job)) return;
  const Vector<JobCore*> cycle = WaitGraph(job, target).find_cycle();
  if (!cycle.empty()) throw_deadlock(job, cycle);
}

}  // namespace solo::detail
