// Requests to cancel, and how an accepted one spreads.

#include "job/cascade.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "job/busy.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/detail/group.hpp"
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

/// A request for many jobs. Its count is atomic, so their copies are counted ahead, in ever larger
/// lots.
class SharedRequest : Pinned {
 public:
  explicit SharedRequest(Cancelled request) noexcept : request_(std::move(request)) {}
  ~SharedRequest() {
    if (unused_ != 0) Access::record(request_)->adjust(-unused_);
  }

  const Cancelled& get() const noexcept { return request_; }
  Cancelled copy() noexcept {
    CancelRecord* const record = Access::record(request_).get();
    if (unused_ == 0) {
      unused_ = std::exchange(lot_, std::min(2 * lot_, largest_lot));
      record->adjust(unused_);
    }
    --unused_;
    return Access::make<Cancelled>(Ref<CancelRecord>::adopt(record));
  }

 private:
  static constexpr std::int32_t largest_lot = 1024;

  Cancelled request_;
  std::int32_t unused_ = 0;
  std::int32_t lot_ = 1;
};

/// The table of CAN-2.
Verdict verdict_for(const JobCore& job, Force force) noexcept {
  if (job.is_finished() || job.is_cancelled()) return Verdict::ignored;
  const bool may_refuse = force == Force::no;
  if (job.phase() >= Phase::body) {
    if (job.group != nullptr && job.group->has_committed(job)) return Verdict::ignored;
    if (may_refuse && !job.is_cancellable) return Verdict::refused;
    return may_refuse && is_in_section(job) ? Verdict::held : Verdict::accepted;
  }
  // Its hooks are hearing of the failure that it will end with.
  if (job.has_failed()) return Verdict::ignored;
  if (job.phase() == Phase::queued && may_refuse && !job.is_cancellable) return Verdict::refused;
  // A continuation ends only after its source.
  return kind_of(job) == Kind::then ? Verdict::accepted : Verdict::before_start;
}

/// The job stays as it is, in its place among its siblings, until the cascade has told it.
SOLO_INLINE void accept(JobCore& job, Cancelled request) noexcept {
  if (!job.has_started()) request = with_started(request, Started::no);
  job.set_cancelled(std::move(request));
  job.stopping = job.phase() == Phase::body;
  job.add_mark(mark::spreading);
  if (auto* const cancellation = find<Cancellation>(job)) cancellation->drop_held();
}

/// `shared` has the request, if that is for many.
SOLO_INLINE Verdict decide(JobCore& job, const Cancelled& request, Force force,
                           SharedRequest* shared = nullptr) noexcept {
  const Verdict verdict = verdict_for(job, force);
  if (verdict == Verdict::accepted) accept(job, shared != nullptr ? shared->copy() : request);
  if (verdict == Verdict::held) find<Cancellation>(job)->hold(request);
  if (verdict == Verdict::before_start) job.set_cancelled(with_started(request, Started::no));
  if (verdict == Verdict::ignored || job.scope->marks == 0) return verdict;
  trace(
      *job.loop,
      [&] {
        return "cancel " + job.name() + " with " + text_of(request) + ": " + wording_of(verdict);
      },
      [&](Probe& probe) { probe.on_cancel(job, request, verdict); });
  return verdict;
}

/// One request, with all that follows from it down a tree and along chains. Neither costs any
/// stack.
class Cascade : Pinned {
 public:
  Verdict ask(JobCore& job, const Cancelled& request, Force force) noexcept {
    const Verdict verdict = decide(job, request, force);
    if (verdict == Verdict::accepted) spread(job);
    if (verdict == Verdict::before_start) drop(job);
    return verdict;
  }

  /// Passes on, depth first, the cancellation that `top` has just accepted.
  void spread(JobCore& top) noexcept {
    JobCore* job = &top;
    JobCore* child = top.children.newest();
    std::optional<SharedRequest> for_children;
    for (;;) {
      while (child != nullptr) {
        if (!for_children) {
          for_children.emplace(following_from<ParentCancelReason>(job->cancellation()));
        }
        if (decide(*child, for_children->get(), Force::no, &*for_children) != Verdict::accepted) {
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
      for_children.emplace(job->cancellation());
      child = tell(*job);
      job = job->parent;
    }
    tell(top);
  }

  /// Asks the neighbours of the jobs cancelled so far, and theirs.
  void follow_links() noexcept {
    while (!links_.empty()) {
      const Chain::Request link = std::move(links_.back());
      links_.pop_back();
      ask(*link.job, link.request, Force::no);
    }
  }

 private:
  /// Runs the job's callbacks and interrupts its wait. Returns its next older sibling.
  SOLO_INLINE JobCore* tell(JobCore& job) noexcept {
    if (job.parts != nullptr) {
      tell_cancellation(job);
      if (const auto* const chain = find<Chain>(job)) chain->list_neighbours(links_);
    }
    job.owes_cancel_news = false;
    job.interrupt();
    end_busy(job, mark::spreading);
    return job.older();
  }

  void drop(JobCore& job) noexcept {
    if (auto* const chain = find<Chain>(job)) {
      chain->list_neighbours(links_);
      chain->leave_source();
    }
    if (job.phase() == Phase::created) job.become_stray();
    if (job.phase() == Phase::queued) job.scope->withdraw(job);
    job.finish_unstarted();
  }

  Vector<Chain::Request> links_;
};

/// Parents come before their children.
Vector<Ref<JobCore>> jobs_under_way_in(const Scope& scope) {
  Vector<Ref<JobCore>> jobs;
  for (JobCore* root = scope.roots.newest(); root != nullptr; root = root->older()) {
    walk_tree(*root, [&jobs](JobCore& job) { jobs.emplace_back(job); });
  }
  return jobs;
}

}  // namespace

Verdict JobCore::cancel(const Cancelled& request, Force force) noexcept {
  const Ref<JobCore> self(this);
  Cascade cascade;
  const Verdict verdict = cascade.ask(*this, request, force);
  cascade.follow_links();
  loop->flush_if_shut_down();
  return verdict;
}

void cancel_from_body(JobCore& job, const Cancelled& thrown) noexcept {
  accept(job, escaped_from(thrown, job));
  trace(
      *job.loop, [&job] { return job.name() + " let out " + text_of(job.cancellation()); },
      [&job](Probe& probe) { probe.on_cancel(job, job.cancellation(), Verdict::accepted); });
  Cascade cascade;
  cascade.spread(job);
  cascade.follow_links();
}

void abort_all(Scope& scope) noexcept {
  const Vector<Ref<JobCore>> jobs = jobs_under_way_in(scope);
  for (const Ref<JobCore>& job : jobs) {
    job->cancel(cancelled_for<ShutdownCancelReason>(job->where), Force::yes);
  }
  for (const Ref<JobCore>& job : jobs) job->sever();
}

void hurry_all(Scope& scope) noexcept {
  for (auto jobs = jobs_under_way_in(scope); !jobs.empty(); jobs.pop_back()) {
    if (jobs.back()->is_cancelled()) jobs.back()->hurry();
  }
}

}  // namespace detail

Completion AnyJob::cancel(AnyReason reason, std::source_location where) const {
  detail::Ref<detail::JobCore> job(core());
  if (!job->is_finished() && !job->is_cancelled()) {
    job->cancel(Cancelled(std::move(reason), {}, where));
  }
  return detail::Access::make<Completion>(std::move(job));
}

}  // namespace solo
