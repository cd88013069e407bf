#include "controller/rule_book.hpp"

#include <algorithm>
#include <utility>

#include "controller/controller_core.hpp"
#include "job/support.hpp"
#include "solo/controller/reasons.hpp"

namespace solo::detail {
namespace {

const StateStore& state_around(const JobCore& job) noexcept {
  return as_lane(*job.scope).controller().state;
}

Cancelled refusal_by(std::string_view rule, const JobCore& job) noexcept {
  const Started started = job.has_started() ? Started::yes : Started::no;
  return cancelled_for<RulesCancelReason>(job.where, started, rule);
}

Cancelled refusal_by(const WorkingType& type, const JobCore& job) noexcept {
  try {
    return refusal_by("is not " + type.name(), job);
  } catch (const std::bad_alloc&) {
    return refusal_by("", job);
  }
}

bool is_cancellable_by_rules(const JobCore& job) noexcept {
  return job.phase() == Phase::body && !job.is_cancelled();
}

}  // namespace

Cancelled RuleBook::refusal_of(const JobCore& job, Ruling ruling) noexcept {
  return ruling == Ruling::wrong_type ? refusal_by(*job.working_type, job)
                                      : refusal_by("keep_while", job);
}

RuleBook::Ruling RuleBook::ask(const JobCore& job) {
  if (!job.working_type->admits(job.scope->alternative)) return Ruling::wrong_type;
  if (!job.has(mark::rules) || !ticket_of(job)->keep_while) return Ruling::keep;
  // A copy, since a rule that ends its own job drops the job's.
  const AnyRule rule = ticket_of(job)->keep_while;
  const Scoped<bool> asking(is_asking_keep_while_, true);
  return rule(state_around(job).current()) ? Ruling::keep : Ruling::keep_while;
}

// Starts and checkpoints.

std::optional<Cancelled> RuleBook::vet(JobCore& job) {
  if (!job.working_type->admits(job.scope->alternative)) return refusal_by(*job.working_type, job);
  Ticket& ticket = *ticket_of(job);
  if (const AnyRule can_start = std::move(ticket.can_start)) {
    const Ref<const StateCell> asked_about(state_around(job).current());
    if (!can_start(*asked_about)) return refusal_by("can_start", job);
    if (job.is_finished()) return std::nullopt;
  }
  if (const Ruling ruling = ask(job); ruling != Ruling::keep) return refusal_of(job, ruling);
  if (!ticket.keep_while) job.remove_mark(mark::rules);
  return std::nullopt;
}

std::optional<Cancelled> RuleBook::consult(JobCore& job) {
  const Ruling ruling = ask(job);
  if (ruling == Ruling::keep) return std::nullopt;
  Cancelled refusal = refusal_of(job, ruling);
  cancel_by_rules(job, refusal);
  return refusal;
}

void RuleBook::refuse_type(JobCore& job, const WorkingType& type) {
  const Cancelled refusal = refusal_by(type, job);
  cancel_by_rules(job, refusal);
  throw Cancelled(refusal);
}

void RuleBook::cancel_by_rules(JobCore& job, const Cancelled& refusal) noexcept {
  if (!is_cancellable_by_rules(job)) return;
  take_handlers_from(job);
  job.cancel(refusal, Force::yes);
}

// Handlers.

void RuleBook::watch(Ticket& ticket) noexcept {
  if (ticket.has_handlers()) ++with_handlers_;
  if (ticket.keep_while) with_keep_while_.push(ticket);
}

void RuleBook::unwatch(Ticket& ticket) noexcept {
  if (ticket.has_handlers()) --with_handlers_;
  if (std::exchange(ticket.lost_handlers, false)) --with_lost_handlers_;
  ticket.unstack();
  ticket.is_over = true;
}

void RuleBook::take_handlers_from(JobCore& job) noexcept {
  // With neither handlers nor children, it has nothing to lose.
  if (job.has(mark::watched) ? ticket_of(job)->is_over : job.children.empty()) return;
  if (!std::exchange(need_ticket(job).lost_handlers, true)) ++with_lost_handlers_;
  job.add_mark(mark::watched);
}

bool RuleBook::has_lost_handlers(const JobCore& job) const noexcept {
  for (const JobCore* at = &job; at != nullptr && with_lost_handlers_ != 0; at = at->parent) {
    if (at->label && ticket_of(*at)->lost_handlers) return true;
  }
  return false;
}

// Writes.

bool RuleBook::still_judges(const JobCore& job) const noexcept {
  if (is_cancellable_by_rules(job)) return true;
  return job.label && ticket_of(job)->has_handlers() && !has_lost_handlers(job);
}

SOLO_NOINLINE void RuleBook::find_concerned(ControllerCore& controller, std::uint8_t alternative,
                                            const JobCore* writer, Jobs& jobs) {
  for (Ticket* next = with_keep_while_.newest(); next != nullptr;) {
    Ticket& ticket = *std::exchange(next, next->older());
    if (!still_judges(ticket.job)) {
      ticket.unstack();
    } else if (&ticket.job != writer) {
      jobs.emplace_back(ticket.job);
    }
  }
  const std::size_t with_keep_while = jobs.size();
  if (may_have_misfits_ || alternative != controller.alternative) {
    find_misfits(controller, alternative, writer, jobs);
  }
  if (jobs.size() == with_keep_while) return;
  // Ids wrap round, so they are ordered by their distance from the latest.
  const std::uint32_t latest = runtime_of(controller.loop()).last_job_id;
  std::ranges::sort(jobs, {}, [latest](const Ref<JobCore>& job) { return latest - job->id; });
}

void RuleBook::find_misfits(ControllerCore& controller, std::uint8_t alternative,
                            const JobCore* writer, Jobs& jobs) {
  std::uint64_t common = all_alternatives;
  controller.for_each_lane([&](const LaneCore& lane) { common &= lane.common_alternatives; });
  bool has_any = false;
  const auto look_at = [&](JobCore& job) {
    if (job.working_type->admits(alternative) || !still_judges(job)) return;
    has_any = true;
    if (&job == writer || (job.label && ticket_of(job)->is_stacked())) return;
    // So that taking its handlers cannot fail in the middle of the write.
    if (!job.children.empty()) need_ticket(job);
    jobs.emplace_back(job);
  };
  controller.for_each_lane([&](const LaneCore& lane) {
    if (((common >> alternative) & 1U) != 0) return;
    for (JobCore* root = lane.roots.newest(); root != nullptr; root = root->older()) {
      walk_tree(*root, look_at);
    }
  });
  // The write may yet be called off, which leaves the present misfits as they are.
  may_have_misfits_ = has_any || (may_have_misfits_ && alternative != controller.alternative);
}

SOLO_NOINLINE void RuleBook::find_concerned_again(ControllerCore& controller, const JobCore* writer,
                                                  Jobs& jobs) noexcept {
  try {
    Jobs found;
    find_concerned(controller, controller.alternative, writer, found);
    jobs.swap(found);
  } catch (const std::bad_alloc&) {
    return;  // The inner writes have asked everybody but their own writers.
  }
}

/// It asks anew each time, since a rule may read what user code has changed meanwhile.
RuleBook::Ruling RuleBook::judge(JobCore& job) noexcept {
  const std::uint64_t revision = state_around(job).revision();
  if (job.label && ticket_of(job)->threw_at == revision) return Ruling::keep;
  std::exception_ptr error;
  try {
    const Ruling ruling = ask(job);
    if (ruling != Ruling::keep) take_handlers_from(job);
    return ruling;
  } catch (...) {
    error = std::current_exception();
  }
  ticket_of(job)->threw_at = revision;
  take_handlers_from(job);
  trace(*job.loop, [&] { return "rule of " + job.name() + " threw: " + Failed(error).message(); });
  report_stray(job, error);
  return Ruling::keep;
}

SOLO_NOINLINE void RuleBook::judge_handlers(const Jobs& jobs) noexcept {
  if (with_handlers_ == 0) return;
  for (const Ref<JobCore>& job : jobs) {
    if (still_judges(*job) && !has_lost_handlers(*job)) judge(*job);
  }
}

SOLO_NOINLINE void RuleBook::enforce(const Jobs& jobs) noexcept {
  for (const Ref<JobCore>& job : jobs) {
    if (!is_cancellable_by_rules(*job)) continue;
    const Ruling ruling = judge(*job);
    if (ruling != Ruling::keep) cancel_by_rules(*job, refusal_of(*job, ruling));
  }
}

}  // namespace solo::detail
