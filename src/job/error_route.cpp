#include "job/error_route.hpp"

#include <algorithm>
#include <utility>

#include "job/busy.hpp"
#include "job/cascade.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "platform/abi.hpp"
#include "solo/job/any_job.hpp"

namespace solo::detail {
namespace {

constexpr std::size_t max_path = 16;

/// A predicate that throws does not match.
bool matches(LoopCore& loop, const Callback<bool(const Failed&)>& predicate,
             const Failed& failure) noexcept {
  if (!predicate) return false;
  try {
    return Callback<bool(const Failed&)>(predicate)(failure);
  } catch (...) {
    loop.report_uncaught(Failed(std::current_exception()));
    return false;
  }
}

/// Reasons without data are shared by all requests, which the place then tells apart.
bool is_same_request(const Cancelled& a, const Cancelled& b) noexcept {
  return &a.reason() == &b.reason() && a.where().file_name() == b.where().file_name() &&
         a.where().line() == b.where().line() && a.where().column() == b.where().column();
}

const char* fate_of(Answer answer) {
  switch (answer) {
    case Answer::answered:
      return "it will be answered for";
    case Answer::later:
      return "it is for whoever reads the outcome";
    case Answer::cancellation:
      return "it is part of a cancellation";
    default:
      return "it needs no answer";
  }
}

}  // namespace

void report_hook_error(LoopCore& loop) noexcept {
  const std::exception_ptr error = std::current_exception();
  if (!is_cancelled_exception(error)) loop.report_uncaught(Failed(error));
}

// Failing.

Failed ErrorRoute::make_failure(const std::exception_ptr& error) const noexcept {
  if (rethrown_ && is_same_error(error, rethrown_->error())) return *rethrown_;
  Vector<JobSite> path;
  path.reserve(std::min<std::size_t>(std::size_t{job_.level} + 1, max_path));
  for (const JobCore* job = &job_; job != nullptr && path.size() < max_path; job = job->parent) {
    path.push_back({job->name(false), job->where});
  }
  return Access::make<Failed>(error, std::move(path));
}

void ErrorRoute::fail(const std::exception_ptr& error) noexcept {
  const Busy busy(job_);
  if (is_cancelled_exception(error)) {
    if (!job_.is_cancelled()) cancel_from_body(job_, cancellation_in(error));
  } else if (!job_.has_failed()) {
    set_failure(make_failure(error));
  } else if (!is_same_error(error, job_.failure().error())) {
    report_stray(error);
  }
}

void ErrorRoute::fail_unstarted(const std::exception_ptr& error,
                                bool is_thrown_to_starter) noexcept {
  if (is_cancelled_exception(error)) {
    job_.cancel(cancellation_in(error), Force::yes);
    return;
  }
  if (job_.phase() == Phase::queued) job_.scope->withdraw(job_);
  is_settled_ = is_thrown_to_starter;
  set_failure(make_failure(error));
  job_.finish_unstarted();
}

void ErrorRoute::fail_as(JobCore& source) noexcept {
  ++source.readers;
  ErrorRoute& sources = need<ErrorRoute>(source);
  if (!sources.token_) {
    sources.token_ = make_ref<AnswerToken>();
    sources.token_->is_answered = sources.was_answered_;
  }
  token_ = sources.token_;
  set_failure(source.failure());
}

void ErrorRoute::set_failure(const Failed& failure) noexcept {
  job_.set_failed(failure);
  Answer answer = job_.is_cancelled() ? Answer::answered : Answer::later;
  if (is_settled_ || (token_ && token_->is_answered)) {
    answer = Answer::never;
  } else if (!job_.ignores_failure && is_cancellation_error(failure)) {
    answer = Answer::cancellation;
  } else if (is_expected(failure)) {
    answer = Answer::never;
  }
  has_asked_if_cancellation_ = job_.is_cancelled();
  is_settled_ = answer == Answer::never || answer == Answer::cancellation;
  tell_error(failure, job_.ignores_failure ? Answer::never : answer);
  NurseryCore::offer_failure(job_);
}

void JobCore::cover(std::exception_ptr error) noexcept {
  ErrorRoute& errors = need<ErrorRoute>(*this);
  phase_ == Phase::body ? errors.fail(error) : errors.report_unawaited(error);
}

// Errors that no outcome carries.

void ErrorRoute::report_stray(const std::exception_ptr& error, Callbacks::Of whose) noexcept {
  const Ref<JobCore> kept(job_);
  const Failed failure = make_failure(error);
  if (is_cancelled_exception(error) || is_cancellation_error(failure)) {
    return tell_error(failure, Answer::cancellation);
  }
  if (whose == Callbacks::Of::body && is_expected(failure))
    return tell_error(failure, Answer::never);
  tell_error(failure, Answer::answered);
  answer(failure);
}

void ErrorRoute::report_unawaited(const std::exception_ptr& error) noexcept {
  const bool is_own_cancellation = job_.is_cancelled() && is_cancelled_exception(error) &&
                                   is_same_request(cancellation_in(error), job_.cancellation());
  if (!is_own_cancellation) report_stray(error);
}

void report_stray(JobCore& job, const std::exception_ptr& error) noexcept {
  need<ErrorRoute>(job).report_stray(error);
}

// Hearing and answering.

bool ErrorRoute::is_cancellation_error(const Failed& failure) const noexcept {
  return job_.is_cancelled() &&
         matches(*job_.loop, runtime_of(*job_.loop).is_cancellation_error, failure);
}

bool ErrorRoute::is_expected(const Failed& failure) const noexcept {
  if (!matches(*job_.loop, is_expected_error, failure)) return false;
  trace(*job_.loop, [&] {
    return job_.name() + " expected " + failure.message() + ": nobody is asked to answer";
  });
  return true;
}

void ErrorRoute::tell_error(const Failed& failure, Answer answer) const noexcept {
  trace(
      *job_.loop,
      [&] { return "error in " + job_.name() + ": " + failure.message() + "; " + fate_of(answer); },
      [&](Probe& probe) { probe.on_error(job_, failure); });
  if (const auto observer = observer_of(job_)) {
    isolate(*job_.loop, [&] { observer->on_error(handle_of(job_), failure, answer); });
  }
  job_.scope->on_error(job_, failure, answer);
}

void ErrorRoute::answer_failure(const Failed& failure) noexcept {
  if (!needs_answer()) return;
  is_settled_ = true;
  if (!has_asked_if_cancellation_ && is_cancellation_error(failure)) return;
  was_answered_ = true;
  if (!token_ || !std::exchange(token_->is_answered, true)) answer(failure);
}

void ErrorRoute::answer(const Failed& failure) const noexcept {
  LoopCore& loop = *job_.loop;
  trace(loop, [&] { return job_.name() + " answers for " + failure.message(); });
  const auto observer = observer_of(job_);
  try {
    if (JobAnswerer* answerer = answerer_in(observer.get())) {
      answerer->on_unanswered(handle_of(job_), failure);
    } else {
      job_.scope->on_unanswered(job_, failure);
    }
  } catch (...) {
    loop.report_uncaught(failure);
    if (!is_same_error(std::current_exception(), failure.error())) report_hook_error(loop);
  }
}

// The check for a reader.

void ErrorRoute::note_delay() noexcept {
  if (std::exchange(was_delayed_, true)) return;
  tell_probes(*job_.loop, [this](Probe& probe) { probe.on_failed_early(job_); });
  schedule_check();
}

void ErrorRoute::schedule_check() noexcept {
  const bool is_unheard = needs_answer() && job_.readers == 0;
  const bool is_promise_broken = job_.is_promised && job_.is_finished();
  if ((!is_unheard && !is_promise_broken) || is_check_due()) return;
  job_.retain();
  job_.scope->pin();
  job_.loop->post(*this);
}

void ErrorRoute::run() noexcept {
  // Its followers get their chance first, which comes when it has finished.
  const auto* const chain = find<Chain>(job_);
  const bool has_followers = chain != nullptr && chain->has_followers();
  if (has_followers && job_.is_finished()) return job_.loop->post(*this);

  const auto kept = Ref<JobCore>::adopt(&job_);
  if (job_.has_failed() && !has_followers) {
    // A copy, since a cancellation may take it off the outcome of a job that finishes meanwhile.
    const Failed failure = job_.failure();
    if (job_.is_promised && job_.is_finished()) {
      job_.is_promised = false;
      job_.loop->report_uncaught(failure);
    } else if (job_.readers == 0) {
      answer_failure(failure);
    }
  }
  const auto* const loans = find<Loans>(job_);
  const bool has_retired =
      job_.is_finished() && (loans == nullptr || !loans->holds_up_retirement());
  if (auto* const listeners = find<Listeners>(job_); listeners != nullptr && has_retired) {
    listeners->retire();
  }
  job_.scope->unpin();
}

void ErrorRoute::retire() noexcept {
  is_expected_error = nullptr;
  rethrown_.reset();
}

void remove_reader(JobCore& job) noexcept {
  // A future that is awaited several times has been counted once.
  if (job.readers == 0 || --job.readers != 0) return;
  if (job.has_failed() && job.phase() > Phase::body) need<ErrorRoute>(job).schedule_check();
}

bool needs_answer(const JobCore& job) noexcept {
  const auto* const errors = find<ErrorRoute>(job);
  return errors != nullptr ? errors->needs_answer() : !job.ignores_failure;
}

}  // namespace solo::detail
