// Requests to cancel, and how an accepted one spreads.

#include <utility>

#include "job/cascade.hpp"
#include "job/extras.hpp"
#include "job/support.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/reasons.hpp"

namespace solo {
namespace detail {
namespace {

const char* wording_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::before_start:
      return "before its start";
    case Verdict::refused:
      return "refused";
    case Verdict::held:
      return "held";
    default:
      return "accepted";
  }
}

[[gnu::noinline]] void hold(Extras& extras, const Cancelled& request) {
  const bool is_expiry = !extras.deadline.is_armed() && request.is<TimeoutCancelReason>();
  if (!extras.held) {
    extras.held =
        std::make_unique<HeldRequests>(HeldRequests{{}, request, std::nullopt, is_expiry});
  } else if (!extras.held->runner_up && !is_expiry) {
    extras.held->runner_up = request;
  }
}

}  // namespace

Verdict JobCore::decide(const Cancelled& request, Force force) noexcept {
  if (is_finished() || outcome.is_cancelled() || is_committed) return Verdict::ignored;
  const bool may_refuse = force == Force::no;
  Verdict verdict = Verdict::accepted;
  if (phase == Phase::waiting && kind == Kind::then && !is_being_failed()) {
    verdict = Verdict::accepted;
  } else if (phase == Phase::queued && !cancellable && may_refuse) {
    verdict = Verdict::refused;
  } else if (phase < Phase::body) {
    verdict = is_being_failed() ? Verdict::ignored : Verdict::before_start;
  } else if (!cancellable && may_refuse) {
    verdict = Verdict::refused;
  } else if (sections != 0 && may_refuse) {
    verdict = Verdict::held;
    hold(need_extras(), request);
  }
  if (verdict == Verdict::accepted) mark_cancelled(request);
  if (verdict == Verdict::before_start) outcome.cancelled_ = with_started(request, false);
  if (verdict != Verdict::ignored) {
    trace(
        *loop,
        [this, &request, verdict] {
          return "cancel " + name() + " with " + text_of(request) + ": " + wording_of(verdict);
        },
        [this, &request, verdict](Probe& probe) { probe.on_cancel(*this, request, verdict); });
  }
  return verdict;
}

void JobCore::mark_cancelled(const Cancelled& cancellation) noexcept {
  outcome.cancelled_ = has_started() ? cancellation : with_started(cancellation, false);
  stopping = phase == Phase::body;
  if (extras != nullptr) extras->held.reset();
  Busy::enter(*this);
}

Verdict JobCore::cancel(const Cancelled& request, Force force) noexcept {
  const Ref<JobCore> self(this);
  Cascade cascade;
  const Verdict verdict = cascade.ask(*this, request, force);
  cascade.follow_links();
  loop->flush_if_shut_down();
  return verdict;
}

void JobCore::cancel_from_body(const Cancelled& thrown) noexcept {
  if (outcome.is_cancelled()) return;
  mark_cancelled(escaped_from(thrown, *this));
  trace(
      *loop, [this] { return name() + " let out " + text_of(outcome.cancelled_); },
      [this](Probe& probe) { probe.on_cancel(*this, outcome.cancelled_, Verdict::accepted); });
  Cascade cascade;
  cascade.spread(*this);
  cascade.follow_links();
}

Verdict Cascade::ask(JobCore& job, const Cancelled& request, Force force) noexcept {
  const Verdict verdict = job.decide(request, force);
  if (verdict == Verdict::accepted) {
    spread(job);
  } else if (verdict == Verdict::before_start) {
    if (job.extras != nullptr) note_links(job);
    job.drop(request);
  }
  return verdict;
}

// Depth first with no recursion: a job that has accepted is busy, so it and its place among its
// siblings stay as they are until it has been told.
[[gnu::flatten, gnu::noinline]] void Cascade::spread(JobCore& top) noexcept {
  JobCore* job = &top;
  JobCore* child = top.children.newest();
  std::optional<Cancelled> for_children;
  for (;;) {
    while (child != nullptr) {
      if (!for_children) for_children = caused_by<ParentCancelReason>(*job->cancellation());
      if (child->decide(*for_children, Force::no) != Verdict::accepted) {
        child = child->older();
      } else if (child->children.empty()) {
        child = tell(*child);
      } else {
        job = child;
        child = job->children.newest();
        for_children.reset();
      }
    }
    if (job == &top) break;
    for_children = *job->cancellation();
    child = tell(*job);
    job = job->parent;
  }
  tell(top);
}

JobCore* Cascade::tell(JobCore& job) noexcept {
  if (job.extras != nullptr) {
    job.tell_cancelled();
    note_links(job);
  }
  job.told_cancelled_ = true;
  job.interrupt();
  JobCore::Busy::leave(job);
  return job.older();
}

[[gnu::noinline]] void Cascade::note_links(JobCore& job) noexcept {
  const Extras& extras = *job.extras;
  const bool asks_source = job.kind == Kind::then && extras.source != nullptr &&
                           !extras.source->is_finished() && !extras.source->outcome.is_cancelled();
  if (!asks_source && extras.followers.empty()) return;
  const Cancelled request = caused_by<ChainCancelReason>(*job.cancellation());
  if (asks_source) links_.push_back({Ref<JobCore>(extras.source), request});
  for (Extras* follower = extras.followers.newest(); follower != nullptr;
       follower = follower->older()) {
    links_.push_back({Ref<JobCore>(follower->job), request});
  }
}

void Cascade::follow_links() noexcept {
  while (!links_.empty()) {
    const Link link = std::move(links_.back());
    links_.pop_back();
    ask(*link.job, link.request, Force::no);
  }
}

const Cancelled* JobCore::held_cancellation() const noexcept {
  return extras != nullptr && extras->held ? &extras->held->first : nullptr;
}

void JobCore::close_section() noexcept {
  if (--sections != 0 || held_cancellation() == nullptr) return;
  const std::unique_ptr<HeldRequests> held = std::move(extras->held);
  cancel(held->first);
}

void JobCore::check() {
  if (is_ruled && !outcome.is_cancelled()) {
    if (const std::optional<Cancelled> refusal = scope->consult(*this)) {
      if (!outcome.is_cancelled()) throw Cancelled(*refusal);
    }
  }
  if (outcome.is_cancelled()) throw outcome.cancelled_;
}

void JobCore::check_from_context() {
  if (!outcome.is_cancelled() && !is_finished()) require_before_cleanup("check");
  check();
}

void JobCore::require_before_cleanup(const char* call) const {
  if (phase < Phase::cleanup) return;
  throw StateError(std::string("ctx.") + call + " was called " +
                   (is_finished() ? "after the end of " + name()
                                  : "during the cleanup of " + name() +
                                        ", which nothing cancels: await plainly there"));
}

bool JobCore::passes_checkpoint(const Fiber& fiber) {
  std::optional<Cancelled> refusal;
  if (is_ruled && !outcome.is_cancelled()) refusal = scope->consult(*this);
  if (fiber.stopping) return false;
  if (outcome.is_cancelled()) throw outcome.cancelled_;
  if (refusal) throw Cancelled(*refusal);
  return true;
}

void Deadline::expire() noexcept {
  job_.cancel(Cancelled(TimeoutCancelReason(limit), {}, job_.where));
}

void JobCore::arm_deadline() noexcept {
  if (extras->deadline.limit != Duration::zero())
    loop->arm(extras->deadline, extras->deadline.limit);
}

void JobCore::disarm_deadline() noexcept {
  if (extras->deadline.is_armed()) loop->disarm(extras->deadline);
  if (!extras->held || !extras->held->first_is_expiry) return;
  if (!extras->held->runner_up) return extras->held.reset();
  extras->held->first = *std::exchange(extras->held->runner_up, std::nullopt);
  extras->held->first_is_expiry = false;
}

}  // namespace detail

Completion AnyJob::cancel(AnyReason reason, std::source_location where) const {
  detail::Ref<detail::JobCore> job(core());
  if (!job->is_finished() && !job->outcome.is_cancelled()) {
    job->cancel(Cancelled(std::move(reason), {}, where));
  }
  return detail::Access::make<Completion>(std::move(job));
}

}  // namespace solo
