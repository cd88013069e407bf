// Starting jobs that were made unstarted: as children, or as roots.

#include <utility>

#include "job/extras.hpp"
#include "job/support.hpp"
#include "solo/job/reasons.hpp"
#include "solo/job/run.hpp"

namespace solo::detail {
namespace {

void bequeath(const Extras& parent, JobCore& child) {
  const Extras* const own = child.extras;
  if (own == nullptr || !own->observer) child.set_observer(parent.observer);
  if (own == nullptr || !own->is_expected_error)
    child.set_is_expected_error(parent.is_expected_error);
}

}  // namespace

void JobCore::throw_used() const {
  const char* const status = phase == Phase::queued ? " is in a queue"
                             : is_finished()        ? " has ended"
                                                    : " has started";
  throw StateError(name() + status + " already, and a job runs only once: make another");
}

void JobCore::move_to(Scope& home) noexcept {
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

void JobCore::require_can_parent() const {
  if (phase != Phase::body) [[unlikely]] {
    throw StateError(name() + " cannot start a child, since its body has ended");
  }
  if (extras != nullptr && extras->unattended_depth != 0) [[unlikely]] {
    throw StateError("unattended work cannot start a child of " + name());
  }
}

void JobCore::require_adoptable(const JobCore& child) const {
  if (child.scope->family() != scope->family()) [[unlikely]] {
    throw ArgumentError(
        child.name() +
        (scope->family() != nullptr
             ? " was not made by this controller: make it with job(...) or ctx.child of this one"
             : " belongs to a controller, and only a job of that controller can be its parent"));
  }
  child.require_unused();
}

void JobCore::adopt(JobCore& child) {
  if (extras != nullptr) bequeath(*extras, child);
  if (child.scope != scope) child.move_to(*scope);
  child.engage(Phase::waiting);
  child.parent = this;
  child.level = level + 1;
  child.lost_handlers = lost_handlers;
  if (child.is_ruled && !outcome.is_cancelled()) {
    std::optional<Cancelled> refusal;
    try {
      refusal = scope->vet(child);
    } catch (...) {
      if (child.is_finished()) throw;
      child.fail_unstarted(std::current_exception(), true);
      throw;
    }
    if (refusal) child.cancel(*refusal, Force::yes);
    if (child.is_finished()) return;
  }
  if (outcome.is_cancelled()) [[unlikely]] {
    child.cancel(caused_by<ParentCancelReason>(outcome.cancelled_), Force::yes);
    return;
  }
  children.push(child);
  child.start();
}

void JobCore::start_child(JobCore& child) {
  require_can_parent();
  require_adoptable(child);
  const bool was_cancelled = outcome.is_cancelled();
  adopt(child);
  if (was_cancelled) throw outcome.cancelled_;
}

void start_run(JobCore& parent, JobCore& child, ChildValue* value) {
  parent.require_can_parent();
  parent.require_adoptable(child);
  const bool was_cancelled = parent.outcome.is_cancelled();
  if (value != nullptr) parent.push_cleanup(Ref<Registration>(value->entry()), "run");
  child.observe();
  parent.adopt(child);
  if (was_cancelled) throw *parent.cancellation();
  child.is_promised = true;
}

void ChildWait::check_parent() noexcept {
  try {
    if (job_->outcome.is_done() && parent_->phase == Phase::body)
      parent_->passes_checkpoint(fiber());
  } catch (...) {
    refusal_ = std::current_exception();
  }
}

void ChildWait::forgo() noexcept {
  if (!job_->is_finished()) return job_->unobserve();
  if (job_->outcome.is_failed()) fiber().cover(error_to_throw());
}

}  // namespace solo::detail
