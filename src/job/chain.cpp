#include "job/chain.hpp"

#include <utility>

#include "job/parts.hpp"
#include "job/plain_path.hpp"
#include "job/support.hpp"
#include "solo/job/job.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {

void attach_follower(JobCore& follower, Kind kind, FollowerOptions&& options, JobCore& source) {
  Chain& sources = need<Chain>(source);
  sources.require_followable(kind);
  Chain& own = need<Chain>(follower);
  set_name(follower, std::move(options.key), std::move(options.describe));
  set_observer(follower, std::move(options.observer));
  set_kind(follower, kind);
  own.follow(source, sources);
}

JobCore& source_of(const JobCore& continuation) noexcept {
  return find<Chain>(continuation)->finished_source();
}

void Chain::require_followable(Kind kind) const {
  if (has_continuation_) {
    throw StateError(job_.name() +
                     " has a continuation already: for several readers, call shared() for each "
                     "and chain on those");
  }
  if (kind == Kind::then && (has_shared_handles_ || job_.is_shared_only)) {
    throw StateError(job_.name() +
                     " has or may have other readers, whom cancelling a continuation would reach: "
                     "use shared().then(...)");
  }
}

void Chain::follow(JobCore& source, Chain& sources) noexcept {
  const bool is_continuation = kind_of(job_) == Kind::then;
  (is_continuation ? sources.has_continuation_ : sources.has_shared_handles_) = true;
  source_ = &source;
  sources.followers_.push(place_);
  pinned_scope_ = source.scope->family() != nullptr ? source.scope : sources.pinned_scope_;
  if (pinned_scope_) pinned_scope_->pin();
  job_.become_root();

  source.is_finished() ? job_finished() : add_waiter(source, *this);
  if (source.is_cancelled() && !is_continuation) {
    job_.loop->post(job_);
  } else if (source.is_cancelled() && !source.is_finished()) {
    job_.cancel(following_from<ChainCancelReason>(source.cancellation()));
  }
  job_.loop->flush_if_shut_down();
}

void Chain::job_finished() noexcept {
  finished_source_ = Ref<JobCore>(source_);
  job_.loop->post(job_);
}

void Chain::leave_source() noexcept {
  unstack();
  place_.unstack();
  source_ = nullptr;
}

void Chain::follow_source() noexcept {
  JobCore& source = *source_;
  const Ref<JobCore> kept(job_);
  if (source.is_cancelled()) job_.cancel(following_from<ChainCancelReason>(source.cancellation()));
  if (job_.is_finished()) return;
  leave_source();
  if (job_.is_cancelled()) return job_.finish_unstarted();
  if (source.has_failed()) {
    need<ErrorRoute>(job_).fail_as(source);
    return job_.finish_unstarted();
  }
  if (kind_of(job_) == Kind::then) return job_.start();
  try {
    job_.share_value_of(source);
  } catch (...) {
    if (!job_.is_finished()) need<ErrorRoute>(job_).fail_unstarted(std::current_exception(), false);
  }
  if (!job_.is_finished()) job_.finish_unstarted();
}

void Chain::list_neighbours(Vector<Request>& requests) const {
  const bool asks_source = kind_of(job_) == Kind::then && source_ != nullptr &&
                           !source_->is_finished() && !source_->is_cancelled();
  if (!asks_source && !has_followers()) return;
  const Cancelled request = following_from<ChainCancelReason>(job_.cancellation());
  if (asks_source) requests.push_back({Ref<JobCore>(source_), request});
  for (const Place* place = followers_.newest(); place != nullptr; place = place->older()) {
    requests.push_back({Ref<JobCore>(place->chain.job_), request});
  }
}

void Chain::move_followers() noexcept {
  if (!has_followers()) return;
  const Ref<Scope> plain = Scope::plain(*job_.loop);
  for (Vector<const Chain*> sources{this}; !sources.empty();) {
    const Chain& source = *sources.back();
    sources.pop_back();
    for (const Place* place = source.followers_.newest(); place != nullptr;
         place = place->older()) {
      JobCore& follower = place->chain.job_;
      follower.unstack();
      follower.scope->unpin();
      follower.scope = plain;
      follower.loop = job_.loop;
      plain->pin();
      plain->roots.push(follower);
      sources.push_back(&place->chain);
    }
  }
}

void Chain::retire() noexcept {
  finished_source_ = nullptr;
  if (const Ref<Scope> pinned = std::move(pinned_scope_)) pinned->unpin();
}

}  // namespace solo::detail
