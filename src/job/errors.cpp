// The way of an error from where it is thrown to whoever answers for it.

#include <utility>

#include "job/extras.hpp"
#include "job/support.hpp"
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

void JobCore::note_rethrown(const Failed& failure) {
  if (!is_finished()) need_extras().rethrown = failure;
}

Failed JobCore::make_failure(const std::exception_ptr& error) noexcept {
  if (extras != nullptr && extras->rethrown && extras->rethrown->error() == error) {
    return *extras->rethrown;
  }
  Vector<JobSite> path;
  path.reserve(std::min<std::size_t>(std::size_t{level} + 1, max_path));
  for (const JobCore* job = this; job != nullptr && path.size() < max_path; job = job->parent) {
    path.push_back({job->name(false), job->where});
  }
  return Failed(error, std::move(path));
}

bool JobCore::is_cancellation_error(const Failed& failure) noexcept {
  return outcome.is_cancelled() && matches(*loop, loop->settings.is_cancellation_error, failure);
}

bool JobCore::is_expected(const Failed& failure) noexcept {
  if (extras == nullptr || !matches(*loop, extras->is_expected_error, failure)) return false;
  trace(*loop,
        [&] { return name() + " expected " + failure.message() + ": nobody is asked to answer"; });
  return true;
}

void JobCore::tell_error(const Failed& failure, Answer answer) noexcept {
  trace(
      *loop,
      [&] { return "error in " + name() + ": " + failure.message() + "; " + fate_of(answer); },
      [&](Probe& probe) { probe.on_error(*this, failure); });
  if (const auto observer = extras != nullptr ? extras->find_observer() : nullptr) {
    isolate(*loop, [&] { observer->on_error(handle_of(*this), failure, answer); });
  }
  scope->on_error(*this, failure, answer);
}

void JobCore::log(const LogMessage& message) noexcept {
  tell_probes(*loop, [&](Probe& probe) { probe.on_log(*this, message); });
  if (const auto observer = extras != nullptr ? extras->find_observer() : nullptr) {
    isolate(*loop, [&] { observer->on_log(handle_of(*this), message); });
  }
  scope->on_log(*this, message);
}

void JobCore::fail(const std::exception_ptr& error) noexcept {
  const Busy busy(*this);
  if (is_cancelled_exception(error)) {
    if (!outcome.is_cancelled()) cancel_from_body(cancellation_in(error));
  } else if (!outcome.is_failed()) {
    set_failure(make_failure(error));
  } else if (outcome.failed_.error() != error) {
    report_stray(error);
  }
}

void JobCore::set_failure(const Failed& failure) noexcept {
  outcome.failed_ = failure;
  Answer answer = outcome.is_cancelled() ? Answer::answered : Answer::later;
  const bool was_answered =
      extras != nullptr && extras->answer_token && extras->answer_token->is_answered;
  if (was_answered || is_settled_) {
    answer = Answer::never;
  } else if (!ignores_failure && is_cancellation_error(failure)) {
    answer = Answer::cancellation;
  } else if (is_expected(failure)) {
    answer = Answer::never;
  }
  asked_if_cancellation_ = outcome.is_cancelled();
  is_settled_ = answer == Answer::never || answer == Answer::cancellation;
  tell_error(failure, ignores_failure ? Answer::never : answer);
}

void JobCore::fail_unstarted(std::exception_ptr error, bool is_thrown_to_starter) noexcept {
  if (is_cancelled_exception(error)) {
    cancel(cancellation_in(error), Force::yes);
    return;
  }
  if (phase == Phase::queued) scope->withdraw(*this);
  phase = Phase::waiting;
  is_settled_ = is_thrown_to_starter;
  set_failure(make_failure(error));
  finish();
}

void JobCore::cover(std::exception_ptr error) noexcept {
  if (phase == Phase::body) return fail(error);
  report_unawaited(error);
}

void JobCore::report_stray(const std::exception_ptr& error, bool is_from_listener) noexcept {
  const Ref<JobCore> self(this);
  const Failed failure = make_failure(error);
  if (is_cancelled_exception(error) || is_cancellation_error(failure)) {
    return tell_error(failure, Answer::cancellation);
  }
  if (!is_from_listener && is_expected(failure)) return tell_error(failure, Answer::never);
  tell_error(failure, Answer::answered);
  answer(failure);
}

void JobCore::report_unawaited(const std::exception_ptr& error) noexcept {
  const bool is_own_cancellation = outcome.is_cancelled() && is_cancelled_exception(error) &&
                                   is_same_request(cancellation_in(error), outcome.cancelled_);
  if (!is_own_cancellation) report_stray(error);
}

void JobCore::answer_failure(const Failed& failure) noexcept {
  if (!needs_answer()) return;
  is_settled_ = true;
  if (!asked_if_cancellation_ && is_cancellation_error(failure)) return;
  was_answered_ = true;
  const bool has_token = extras != nullptr && extras->answer_token;
  if (!has_token || !std::exchange(extras->answer_token->is_answered, true)) answer(failure);
}

void JobCore::answer(const Failed& failure) noexcept {
  trace(*loop, [&] { return name() + " answers for " + failure.message(); });
  const auto observer = extras != nullptr ? extras->find_observer() : nullptr;
  try {
    if (JobAnswerer* answerer = answerer_in(observer.get())) {
      answerer->on_unanswered(handle_of(*this), failure);
    } else {
      scope->on_unanswered(*this, failure);
    }
  } catch (...) {
    loop->report_uncaught(failure);
    if (std::current_exception() != failure.error()) report_hook_error(*loop);
  }
}

void JobCore::unobserve() noexcept {
  if (observers_ == 0 || observers_ == max_observers || --observers_ != 0) return;
  if (is_finished() && outcome.is_failed()) schedule_check();
}

void JobCore::schedule_check() noexcept {
  const bool is_unheard = needs_answer() && observers_ == 0;
  if ((!is_unheard && !is_promised) || is_linked()) return;
  retain();
  scope->pin();
  loop->post(*this);
}

void JobCore::check_observed() noexcept {
  // Those that follow it get their chance first.
  if (extras != nullptr && !extras->followers.empty()) return loop->post(*this);
  const auto self = Ref<JobCore>::adopt(this);
  if (is_promised) {
    is_promised = false;
    loop->report_uncaught(outcome.failed_);
  } else if (observers_ == 0) {
    answer_failure(outcome.failed_);
  }
  if (extras != nullptr && is_retired_ && extras->observer) {
    extras->former_observer = std::exchange(extras->observer, nullptr);
  }
  scope->unpin();
}

}  // namespace solo::detail
