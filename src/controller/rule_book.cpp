#include "controller/rule_book.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "controller/lane_core.hpp"
#include "controller/state_store.hpp"
#include "job/support.hpp"
#include "solo/controller/reasons.hpp"

namespace solo::detail {
namespace {

const Cancelled& can_start_refusal() {
  static const LastingCancellation refusal(lasting_reason<RulesCancelReason>(), "can_start");
  return refusal.get();
}

const Cancelled& refusal_of(const WorkingType& type) noexcept {
  if (const auto* known = type.refusal.load(std::memory_order_acquire)) return known->get();
  try {
    static std::mutex making;
    const std::lock_guard lock(making);
    if (type.refusal == nullptr) {
      type.refusal =
          new LastingCancellation(lasting_reason<RulesCancelReason>(), "is not " + type.name());
    }
    return type.refusal.load()->get();
  } catch (const std::bad_alloc&) {
    return lasting_cancellation<RulesCancelReason>();
  }
}

const Cancelled& refusal_of(const Terms& terms, Ruling ruling) noexcept {
  static const LastingCancellation keep_while(lasting_reason<RulesCancelReason>(), "keep_while");
  return ruling == Ruling::wrong_type ? refusal_of(*terms.type) : keep_while.get();
}

bool is_cancellable_by_rules(const JobCore& job) noexcept {
  return job.phase == Phase::body && !job.outcome.is_cancelled();
}

bool still_judges(const Terms& terms) noexcept {
  return is_cancellable_by_rules(terms.job) || (terms.has_handlers() && !terms.job.lost_handlers);
}

void take_handlers_from(JobCore& top) noexcept {
  walk_tree(top, [](JobCore& job) {
    if (job.lost_handlers) return false;
    job.lost_handlers = true;
    return true;
  });
}

void cancel_by_rules(JobCore& job, const Cancelled& refusal) noexcept {
  if (!is_cancellable_by_rules(job)) return;
  take_handlers_from(job);
  job.cancel(refusal, Force::yes);
}

}  // namespace

Ruling RuleBook::ask(const Terms& terms) {
  const StateCell& now = state_.current();
  if (terms.type != nullptr && !terms.type->admits(now)) return Ruling::wrong_type;
  if (!terms.keep_while) return Ruling::keep;
  // A copy, since a rule that ends its own job drops the job's.
  const AnyRule rule = terms.keep_while;
  const Scoped<bool> asking(is_asking_keep_while_, true);
  return rule(now) ? Ruling::keep : Ruling::keep_while;
}

std::optional<Cancelled> RuleBook::vet(JobCore& job) {
  Terms& terms = need_terms(job);
  if (terms.type != nullptr && !terms.type->admits(state_.current()))
    return refusal_of(*terms.type);
  if (const AnyRule can_start = std::move(terms.can_start)) {
    const Ref<const StateCell> asked_about(state_.current());
    if (!can_start(*asked_about)) return can_start_refusal();
    if (job.is_finished()) return std::nullopt;
  }
  if (const Ruling ruling = ask(terms); ruling != Ruling::keep) return refusal_of(terms, ruling);
  job.is_ruled = terms.type != nullptr || terms.keep_while;
  if (job.is_ruled && !terms.keep_while && watchers_of(*terms.type) == nullptr) {
    by_type_.emplace_front(*terms.type);
  }
  return std::nullopt;
}

std::optional<Cancelled> RuleBook::consult(JobCore& job) {
  const Terms& terms = *terms_of(job);
  const Ruling ruling = ask(terms);
  if (ruling == Ruling::keep) return std::nullopt;
  cancel_by_rules(job, refusal_of(terms, ruling));
  return refusal_of(terms, ruling);
}

void RuleBook::require_type(JobCore& job, const WorkingType& type) {
  if (type.admits(state_.current())) return;
  cancel_by_rules(job, refusal_of(type));
  throw Cancelled(refusal_of(type));
}

Stack<Terms>* RuleBook::watchers_of(const WorkingType& type) noexcept {
  for (TypeWatchers& watchers : by_type_) {
    if (&watchers.type == &type) return &watchers.jobs;
  }
  return nullptr;
}

void RuleBook::watch(Terms& terms) noexcept {
  if (terms.has_handlers()) ++jobs_with_handlers_;
  if (terms.job.is_ruled) (terms.keep_while ? by_rule_ : *watchers_of(*terms.type)).push(terms);
}

void RuleBook::unwatch(Terms& terms) noexcept {
  if (terms.has_handlers()) --jobs_with_handlers_;
  terms.unstack();
}

[[gnu::noinline]] void RuleBook::find_concerned(const StateCell& next, const JobCore* writer,
                                                Jobs& jobs) {
  const auto gather = [&](Stack<Terms>& watchers) {
    for (Terms* terms = watchers.newest(); terms != nullptr;) {
      Terms& watcher = *std::exchange(terms, terms->older());
      if (!still_judges(watcher)) {
        watcher.unstack();
      } else if (&watcher.job != writer) {
        jobs.emplace_back(watcher.job);
      }
    }
  };
  gather(by_rule_);
  const std::size_t with_rule = jobs.size();
  for (TypeWatchers& watchers : by_type_) {
    if (!watchers.type.admits(next)) gather(watchers.jobs);
  }
  if (jobs.size() == with_rule) return;
  // Ids wrap round, so they are ordered by their distance from the latest.
  const std::uint32_t latest = jobs.front()->loop->last_job_id;
  std::ranges::sort(jobs, {}, [latest](const Ref<JobCore>& job) { return latest - job->id; });
}

[[gnu::noinline]] void RuleBook::find_concerned_again(const JobCore* writer, Jobs& jobs) noexcept {
  try {
    Jobs found;
    find_concerned(state_.current(), writer, found);
    jobs.swap(found);
  } catch (const std::bad_alloc&) {
    return;  // The inner writes have asked everybody but their own writers.
  }
}

/// Asks a job once about each revision.
Ruling RuleBook::judge(Terms& terms) noexcept {
  if (std::exchange(terms.judged_at, state_.revision()) == state_.revision()) return terms.ruling;
  terms.ruling = Ruling::keep;
  std::exception_ptr error;
  try {
    terms.ruling = ask(terms);
  } catch (...) {
    error = std::current_exception();
  }
  if (error || terms.ruling != Ruling::keep) take_handlers_from(terms.job);
  if (!error) return terms.ruling;
  trace(*terms.job.loop,
        [&] { return "rule of " + terms.job.name() + " threw: " + Failed(error).message(); });
  terms.job.report_stray(error);
  return Ruling::keep;
}

[[gnu::noinline]] void RuleBook::judge_handlers(const Jobs& jobs) noexcept {
  if (jobs_with_handlers_ == 0) return;
  for (const Ref<JobCore>& job : jobs) {
    if (!job->lost_handlers && still_judges(*terms_of(*job))) judge(*terms_of(*job));
  }
}

[[gnu::noinline]] void RuleBook::enforce(const Jobs& jobs) noexcept {
  for (const Ref<JobCore>& job : jobs) {
    if (!is_cancellable_by_rules(*job)) continue;
    Terms& terms = *terms_of(*job);
    const Ruling ruling = judge(terms);
    if (ruling != Ruling::keep) cancel_by_rules(*job, refusal_of(terms, ruling));
  }
}

}  // namespace solo::detail
