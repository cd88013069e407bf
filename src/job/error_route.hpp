#pragma once

#include <exception>
#include <optional>

#include "job/callbacks.hpp"

namespace solo::detail {

/// The part of a job that takes its errors from where they are thrown to whoever answers for them.
/// Its turn on the loop is the check whether a failure has found a reader.
class ErrorRoute final : Work, public Pooled, Pinned {
 public:
  using Predicate = Callback<bool(const Failed&)>;

  explicit ErrorRoute(JobCore& job) noexcept : job_(job) {}

  Predicate is_expected_error;

  /// The body has let the error out. It may be a `Cancelled`.
  void fail(const std::exception_ptr& error) noexcept;
  /// The same for a start rule. If the starter gets the error, nobody else need answer for it.
  void fail_unstarted(const std::exception_ptr& error, bool is_thrown_to_starter) noexcept;
  /// A follower takes on its source's failure, for which only one of them will answer.
  void fail_as(JobCore& source) noexcept;
  /// The failure is about to be thrown into this job, and keeps its path if the body lets it out.
  void note_rethrown(const Failed& failure) noexcept { rethrown_ = failure; }

  /// An error that no outcome carries.
  void report_stray(const std::exception_ptr& error,
                    Callbacks::Of whose = Callbacks::Of::body) noexcept;
  /// The same for work that the job does not wait for, which may let out its own cancellation.
  void report_unawaited(const std::exception_ptr& error) noexcept;

  bool needs_answer() const noexcept { return !is_settled_ && !job_.ignores_failure; }
  /// Answers for the body's failure, unless that is waived or done.
  void answer_failure(const Failed& failure) noexcept;
  /// Has it answered for on a later turn, if it has no reader then.
  void schedule_check() noexcept;
  /// The body has failed, and the job cannot finish yet.
  void note_delay() noexcept;
  bool is_check_due() const noexcept { return is_linked(); }
  void retire() noexcept;

 private:
  /// Shared by the jobs that carry one failure.
  struct AnswerToken final : Counted {
    bool is_answered = false;
  };

  void run() noexcept override;
  Failed make_failure(const std::exception_ptr& error) const noexcept;
  void set_failure(const Failed& failure) noexcept;
  bool is_cancellation_error(const Failed& failure) const noexcept;
  bool is_expected(const Failed& failure) const noexcept;
  void tell_error(const Failed& failure, Answer answer) const noexcept;
  void answer(const Failed& failure) const noexcept;

  JobCore& job_;
  Ref<AnswerToken> token_;
  std::optional<Failed> rethrown_;
  /// Its failure needs no answer, or has had it.
  bool is_settled_ = false;
  bool was_answered_ = false;
  bool has_asked_if_cancellation_ = false;
  bool was_delayed_ = false;
};

}  // namespace solo::detail
