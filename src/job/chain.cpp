// Continuations and shared handles: the jobs that follow a source.

#include <utility>

#include "job/extras.hpp"
#include "job/support.hpp"
#include "solo/job/job.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

void require_followable(const JobCore& source, Kind kind) {
  const bool has_continuation = source.extras != nullptr && source.extras->has_continuation;
  const bool has_handles = source.extras != nullptr && source.extras->has_shared_handles;
  if (has_continuation) {
    throw StateError(source.name() +
                     " has a continuation already: for several readers, call shared() for each "
                     "and chain on those");
  }
  if (kind == Kind::then && (has_handles || source.is_shared_only)) {
    throw StateError(source.name() +
                     " has or may have other readers, whom cancelling a continuation would reach: "
                     "use shared().then(...)");
  }
}

}  // namespace

void attach_follower(JobCore& follower, Kind kind, FollowerOptions&& options, JobCore& source) {
  require_followable(source, kind);
  follower.kind = kind;
  follower.configure(std::move(options.key), std::move(options.describe));
  follower.set_observer(std::move(options.observer));
  follower.follow(source);
}

void JobCore::follow(JobCore& source) {
  Extras& own = need_extras();
  Extras& sources = source.need_extras();
  (kind == Kind::then ? sources.has_continuation : sources.has_shared_handles) = true;
  own.source = &source;
  sources.followers.push(own);
  own.pinned_scope = source.scope->family() != nullptr ? source.scope : sources.pinned_scope;
  if (own.pinned_scope) own.pinned_scope->pin();
  engage(Phase::waiting);
  scope->roots.push(*this);
  if (source.is_finished()) own.finished_source = Ref<JobCore>(source);
  if (source.is_finished() || (kind == Kind::shared && source.outcome.is_cancelled())) {
    loop->post(*this);
    loop->flush_if_shut_down();
  } else if (source.outcome.is_cancelled()) {
    cancel(caused_by<ChainCancelReason>(source.outcome.cancelled_));
  }
}

JobCore& JobCore::source() const noexcept { return *extras->finished_source; }

void JobCore::leave_source() noexcept {
  extras->unstack();
  extras->source = nullptr;
}

void JobCore::wake_followers() noexcept {
  Stack<Extras>& followers = extras->followers;
  Stack<Extras> oldest_first;
  followers.pour_into(oldest_first);
  while (Extras* follower = oldest_first.pop()) {
    followers.push(*follower);
    follower->finished_source = Ref<JobCore>(this);
    loop->post(follower->job);
  }
}

void JobCore::follow_source() noexcept {
  JobCore& source = *extras->source;
  if (source.outcome.is_cancelled() && !outcome.is_cancelled()) {
    const Ref<JobCore> self(this);
    cancel(caused_by<ChainCancelReason>(source.outcome.cancelled_));
    if (is_finished()) return;
  }
  leave_source();
  if (outcome.is_cancelled()) return finish();
  if (source.outcome.is_failed()) {
    source.observe();
    Ref<AnswerToken>& token = source.extras->answer_token;
    if (!token) {
      token = make_ref<AnswerToken>();
      token->is_answered = source.was_answered_;
    }
    extras->answer_token = token;
    set_failure(source.outcome.failed_);
    return finish();
  }
  if (kind == Kind::then) return start();
  try {
    share_value_of(source);
  } catch (...) {
    set_failure(make_failure(std::current_exception()));
  }
  finish();
}

}  // namespace solo::detail
