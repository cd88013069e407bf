// Starting jobs that were made unstarted: as children, or as roots.

#include <utility>

#include "job/extras.hpp"
#include "job/support.hpp"
#include "solo/job/reasons.hpp"
#include "solo/job/run.hpp"

namespace solo::detail {
namespace {

[[gnu::noinline]] void push_value(JobCore& parent, ChildValue& value) {
  Extras& of_child = value.child->need_extras();
  parent.push_cleanup(Ref<Registration>(value.entry()), "run");
  of_child.receiver = &value;
}

[[gnu::noinline]] void bequeath(const Extras& parent, JobCore& child) {
  const Extras* const own = child.extras;
  if (own == nullptr || !own->observer) child.set_observer(parent.observer);
  if (own == nullptr || !own->is_expected_error)
    child.set_is_expected_error(parent.is_expected_error);
}

}  // namespace

void JobCore::throw_cancellation() const { throw Cancelled(outcome.cancelled_); }

void JobCore::throw_used() const {
  const char* const status = phase == Phase::queued ? " is in a queue"
                             : is_finished()        ? " has ended"
                                                    : " has started";
  throw StateError(name() + status + " already, and a job runs only once: make another");
}

[[gnu::noinline]] void JobCore::move_to(Scope& home) noexcept {
  const bool changes_loop = loop != &home.loop();
  scope = Ref<Scope>(home);
  loop = &home.loop();
  if (!changes_loop || extras == nullptr || extras->followers.empty()) return;
  // Those that follow it have been waiting with it for a loop.
  const Ref<Scope> plain = Scope::plain(*loop);
  Vector<JobCore*> sources{this};
  while (!sources.empty()) {
    const Extras& source = *sources.back()->extras;
    sources.pop_back();
    for (Extras* link = source.followers.newest(); link != nullptr; link = link->older()) {
      JobCore& follower = link->job;
      follower.unstack();
      follower.scope->unpin();
      follower.scope = plain;
      follower.loop = loop;
      plain->pin();
      plain->roots.push(follower);
      sources.push_back(&follower);
    }
  }
}

void JobCore::start_root(LoopCore* target) {
  require_unused();
  if (target == nullptr) target = loop->is_shut_down() ? this_thread.loop : loop;
  if (target == nullptr) throw StateError(name() + " has no loop to start on: call start(loop)");
  target->require_own_thread();
  if (target != loop) move_to(*Scope::plain(*target));
  engage(Phase::waiting);
  scope->roots.push(*this);
  start();
}

void JobCore::throw_cannot_parent() const {
  throw StateError(phase != Phase::body ? name() + " cannot start a child, since its body has ended"
                                        : "unattended work cannot start a child of " + name());
}

void JobCore::throw_foreign(const JobCore& child) const {
  throw ArgumentError(
      child.name() +
      (scope->family() != nullptr
           ? " was not made by this controller: make it with job(...) or ctx.child of this one"
           : " belongs to a controller, and only a job of that controller can be its parent"));
}

void JobCore::require_can_parent() const {
  if (phase != Phase::body || (has_extras() && extras->is_unattended())) {
    throw_cannot_parent();
  }
}

void JobCore::require_adoptable(const JobCore& child) const {
  if (SOLO_RARELY(child.scope != scope) && child.scope->family() != scope->family())
    throw_foreign(child);
  child.require_unused();
}

/// Asks the child's rules, and ends it unless it may start.
[[gnu::noinline]] bool JobCore::admit(JobCore& child) {
  // The child is not yet among those that keep this job from ending.
  const Busy busy(*this);
  if (!outcome.is_cancelled()) {
    std::optional<Cancelled> refusal;
    try {
      refusal = scope->vet(child);
    } catch (...) {
      if (!child.is_finished()) child.fail_unstarted(std::current_exception(), true);
      throw;
    }
    if (refusal) child.cancel(*refusal, Force::yes);
    if (child.is_finished()) return false;
  }
  if (!outcome.is_cancelled()) return true;
  child.cancel(caused_by<ParentCancelReason>(outcome.cancelled_), Force::yes);
  return false;
}

[[gnu::flatten]] void JobCore::adopt(JobCore& child) {
  if (has_extras()) bequeath(*extras, child);
  if (SOLO_RARELY(child.scope != scope)) child.move_to(*scope);
  child.engage(Phase::waiting);
  child.parent = this;
  child.level = level + 1;
  if (SOLO_RARELY(lost_handlers)) child.lost_handlers = true;
  if ((child.is_ruled || outcome.is_cancelled()) && !admit(child)) return;
  children.push(child);
  child.start();
}

[[gnu::flatten]] void JobCore::start_child(JobCore& child) {
  require_can_parent();
  require_adoptable(child);
  const bool was_cancelled = outcome.is_cancelled();
  adopt(child);
  if (was_cancelled) throw_cancellation();
}

[[gnu::flatten]] void start_run(JobCore& parent, JobCore& child, ChildValue* value) {
  parent.require_can_parent();
  parent.require_adoptable(child);
  const bool was_cancelled = parent.outcome.is_cancelled();
  if (SOLO_RARELY(value != nullptr)) push_value(parent, *value);
  child.observe();
  parent.adopt(child);
  if (was_cancelled) parent.throw_cancellation();
  child.is_promised = true;
}

}  // namespace solo::detail
