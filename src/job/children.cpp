// Starting jobs that were made unstarted: as children, or as roots.

#include "job/children.hpp"

#include <optional>
#include <utility>

#include "job/borrowers.hpp"
#include "job/busy.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/reasons.hpp"
#include "solo/job/run.hpp"

namespace solo::detail {
namespace {

[[noreturn]] void throw_used(const JobCore& job) {
  const char* const status = job.phase() == Phase::queued ? " is in a queue"
                             : job.is_finished()          ? " has ended"
                                                          : " has started";
  throw StateError(job.name() + status + " already, and a job runs only once: make another");
}

[[noreturn]] void throw_cannot_parent(const JobCore& job) {
  throw StateError(job.phase() != Phase::body
                       ? job.name() + " cannot start a child, since its body has ended"
                       : "unattended work cannot start a child of " + job.name());
}

void require_same_family(const JobCore& parent, const JobCore& child) {
  child.loop->require_own_thread();
  if (child.scope->family() == parent.scope->family()) return;
  throw ArgumentError(
      child.name() +
      (parent.scope->family() != nullptr
           ? " was not made by this controller: make it with job(...) or ctx.child of this one"
           : " belongs to a controller, and only a job of that controller can be its parent"));
}

void move_to(JobCore& job, Scope& home) noexcept {
  job.scope = Ref<Scope>(home);
  if (std::exchange(job.loop, &home.loop()) == &home.loop()) return;
  if (auto* const chain = find<Chain>(job)) chain->move_followers();
}

void bequeath(const JobCore& parent, JobCore& child) {
  if (!observer_of(child)) set_observer(child, observer_of(parent));
  const auto* const parents = find<ErrorRoute>(parent);
  const auto* const own = find<ErrorRoute>(child);
  if (parents != nullptr && (own == nullptr || !own->is_expected_error)) {
    set_is_expected_error(child, parents->is_expected_error);
  }
  if (parent.parts != nullptr && parent.parts->locals) {
    need_parts(child).locals = parent.parts->locals;
    child.add_mark(mark::wary_parent);
  }
}

/// Asks the child's rules, which may end it. Throws what they throw.
std::optional<Cancelled> ask_start_rules(JobCore& child) {
  try {
    return child.needs_ruling() ? child.scope->vet(child) : std::nullopt;
  } catch (...) {
    if (!child.is_finished())
      need<ErrorRoute>(child).fail_unstarted(std::current_exception(), true);
    throw;
  }
}

}  // namespace

SOLO_NOINLINE bool admit(JobCore& parent, JobCore& child, const Cancelled* refusal) {
  if (parent.has(mark::wary_parent)) bequeath(parent, child);
  if (child.scope != parent.scope) move_to(child, *parent.scope);
  child.become_child_of(parent);

  // The child is not yet among those that keep the parent from ending.
  const Busy busy(parent);
  std::optional<Cancelled> veto;
  if (refusal != nullptr) veto = *refusal;
  if (!veto && !parent.is_cancelled()) veto = ask_start_rules(child);
  if (!veto && parent.is_cancelled()) {
    veto = following_from<ParentCancelReason>(parent.cancellation());
  }
  if (veto) child.cancel(*veto, Force::yes);
  return !child.is_finished();
}

void require_unused(const JobCore& job) {
  if (job.phase() != Phase::created) throw_used(job);
}

void require_can_parent(const JobCore& parent) {
  if (parent.phase() != Phase::body || (parent.has(mark::wary_parent) && is_unattended(parent))) {
    throw_cannot_parent(parent);
  }
}

void require_adoptable(const JobCore& parent, const JobCore& child) {
  if (child.scope != parent.scope) require_same_family(parent, child);
  require_unused(child);
}

namespace {

SOLO_NOINLINE bool check_and_admit(JobCore& parent, JobCore& child, std::uint32_t readers) {
  require_can_parent(parent);
  require_adoptable(parent, child);
  child.readers += readers;
  const bool was_cancelled = parent.is_cancelled();
  const bool may_start = admit(parent, child, nullptr);
  if (was_cancelled) throw_cancellation(parent);
  return may_start;
}

SOLO_INLINE void start_checked(JobCore& parent, JobCore& child, std::uint32_t readers) {
  if (parent.phase() == Phase::body && child.phase() == Phase::created &&
      is_plain_adoption(parent, child)) {
    child.readers += readers;
    child.become_child_of(parent);
  } else if (!check_and_admit(parent, child, readers)) {
    return;
  }
  start_admitted(parent, child);
}

}  // namespace

SOLO_NOINLINE void start_child(JobCore& parent, JobCore& child) { start_checked(parent, child, 0); }

SOLO_NOINLINE void start_run(JobCore& parent, JobCore& child) {
  start_checked(parent, child, 1);
  // Not before, since nobody can await a future that this call has yet to return.
  child.is_promised = true;
  if (child.has_failed()) need<ErrorRoute>(child).schedule_check();
}

void start_released_run(JobCore& parent, ChildValue& value) {
  require_can_parent(parent);
  require_adoptable(parent, *value.child);
  Cleanup& childs = need<Cleanup>(*value.child);
  push_cleanup(parent, Ref<Registration>(value.entry()), "run");
  childs.set_receiver(value);
  start_run(parent, *value.child);
}

SOLO_NOINLINE void start_root(JobCore& job, LoopCore* target) {
  require_unused(job);
  if (target == nullptr) target = job.loop->is_shut_down() ? this_thread().loop : job.loop;
  if (target == nullptr)
    throw StateError(job.name() + " has no loop to start on: call start(loop)");
  target->require_own_thread();
  if (target != job.loop) move_to(job, *Scope::plain(*target));
  job.become_root();
  job.start();
  target->flush_if_shut_down();
}

void start_later(JobCore& job) noexcept {
  LoopCore& loop = *job.loop;
  job.become_root();
  loop.post(job);
  loop.flush_if_shut_down();
}

}  // namespace solo::detail
