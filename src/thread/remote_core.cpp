#include "solo/thread/detail/remote_core.hpp"

#include <memory>

namespace solo::detail {

namespace {

/// A failure that another thread may still read. If none does, it is answered for as usual. If that
/// is still open when the loop is destroyed, standard error is all that is left.
class UnreadFailure final : public Anchor {
 public:
  UnreadFailure(LoopCore& home, Failed failure, JobCore* job) noexcept
      : Anchor(home), failure_(std::move(failure)), job_(job) {}
  ~UnreadFailure() override {
    if (is_last_stop_ && !is_known().exchange(true)) print_uncaught(failure_);
  }

  void mark_read() noexcept { is_read_ = is_known() = true; }

 private:
  /// All handles of the job share it.
  std::atomic<bool>& is_known() const noexcept {
    return Access::record(failure_)->is_known_remotely;
  }

  void let_go() noexcept override {
    const Ref<JobCore> job = std::move(job_);
    if (is_read_ || (job && !needs_answer(*job))) return;
    is_last_stop_ = !is_dropped() && (!job || job->readers == 1);
    if (is_last_stop_) return;
    job ? remove_reader(*job) : loop()->report_uncaught(failure_);
  }

  Failed failure_;
  Ref<JobCore> job_;
  std::atomic<bool> is_read_ = false;
  bool is_last_stop_ = false;
};

}  // namespace

class RemoteCore::CancelMessage final : public Message, public Pooled {
 public:
  CancelMessage(RemoteCore& target, Cancelled request) noexcept
      : target_(target), request_(std::move(request)) {}

 private:
  void deliver() noexcept override {
    target_->is_cancelling_ = false;
    if (const Ref<JobCore> job = target_->job_; job && !target_->is_only_end_)
      job->cancel(request_);
    discard();
  }
  void discard() noexcept override { delete this; }

  Ref<RemoteCore> target_;
  Cancelled request_;
};

void throw_unstarted(const JobCore& job) {
  throw StateError(job.name() + " can have a remote handle once it is started or enqueued");
}

void RemoteCore::follow(Ref<JobCore> job) noexcept {
  ++job->readers;
  attach(std::move(job));
}

void RemoteCore::follow_end(Ref<JobCore> job) noexcept {
  is_only_end_ = true;
  attach(std::move(job));
}

void RemoteCore::attach(Ref<JobCore> job) noexcept {
  if (job->is_finished()) return end_as(*job);
  loop_of_job_ = Ref<LoopCore>(job->loop);
  tie_.store(Tie::tied, std::memory_order_release);
  job_ = std::move(job);
  add_waiter(*job_, *this);
}

void RemoteCore::job_finished() noexcept {
  // The news of that is on its way, and will find the job still here.
  if (tie_.load(std::memory_order_acquire) == Tie::tied_and_dropped) return;
  const Ref<JobCore> job = std::move(job_);
  end_as(*job);
  if (is_dropped_in_finish_) return deliver();
  Tie expected = Tie::tied;
  tie_.compare_exchange_strong(expected, Tie::none, std::memory_order_acq_rel);
}

void RemoteCore::end_as(JobCore& job) noexcept {
  if (!is_only_end_) {
    if (job.is_cancelled()) return end_cancelled(job.cancellation());
    if (job.has_failed()) return fail(*job.loop, job.failure(), &job);
  }
  try {
    store_value(&job);
  } catch (...) {
    return fail(*job.loop, Failed(std::current_exception()), nullptr);
  }
  light();
}

void RemoteCore::leave_job() noexcept {
  Tie expected = Tie::tied;
  if (!tie_.compare_exchange_strong(expected, Tie::tied_and_dropped, std::memory_order_acq_rel)) {
    return delete this;
  }
  const Ref<LoopCore> loop = loop_of_job_;
  if (!loop->is_own_thread()) return loop->send(*this);
  // With no job it is inside `job_finished`, which still needs it.
  is_dropped_in_finish_ = !job_;
  if (job_) deliver();
}

void RemoteCore::deliver() noexcept {
  if (const Ref<JobCore> job = std::move(job_)) {
    if (is_stacked()) unstack();
    if (!is_only_end_) remove_reader(*job);
    loop_of_job_->flush_if_shut_down();
  }
  delete this;
}

void RemoteCore::discard() noexcept { loop_of_job_->wind_up(*this); }

void RemoteCore::fail(LoopCore& loop, const Failed& failure, JobCore* job) noexcept {
  if (job == nullptr || needs_answer(*job)) {
    // Not `make_anchor`, which throws if another copy of solo made the loop. That may be the very
    // failure.
    unread_ = make_ref<UnreadFailure>(loop, failure, job);
    unread_->moor();
  }
  store_failure(failure);
  light();
}

void RemoteCore::cancel(LoopCore& loop, const Cancelled& request) {
  if (is_lit()) return;
  auto message = std::make_unique<CancelMessage>(*this, request);
  // A second request could do nothing that the one on its way will not.
  if (!is_cancelling_.exchange(true)) loop.send(*message.release());
}

void RemoteCore::mark_read() noexcept {
  is_read_ = true;
  if (is_lit() && unread_) settle_failure();
}

void RemoteCore::settle_failure() noexcept { static_cast<UnreadFailure&>(*unread_).mark_read(); }

}  // namespace solo::detail
