#include "solo/thread/detail/remote_core.hpp"

namespace solo::detail {

/// A failure that another thread may still read. If none does, it is answered for as usual.
class UnreadFailure final : public Anchor {
 public:
  UnreadFailure(LoopCore& home, Failed failure, JobCore* job) noexcept
      : Anchor(home), failure_(std::move(failure)), job_(job) {}
  ~UnreadFailure() override {
    if (!is_settled) print_uncaught(failure_);
  }

  std::atomic<bool> is_settled = false;

 private:
  void let_go() noexcept override {
    const Ref<JobCore> job = std::move(job_);
    if (loop()->is_shut_down() || is_settled.exchange(true)) return;
    job ? job->unobserve() : loop()->report_uncaught(failure_);
  }

  Failed failure_;
  Ref<JobCore> job_;
};

class RemoteCore::CancelMessage final : public Message, public Pooled {
 public:
  CancelMessage(RemoteCore& target, Cancelled request) noexcept
      : target_(target), request_(std::move(request)) {}

 private:
  void deliver() noexcept override {
    if (target_->job_ && !target_->is_only_end_) target_->job_->cancel(request_);
    discard();
  }
  void discard() noexcept override { delete this; }

  Ref<RemoteCore> target_;
  Cancelled request_;
};

RemoteCore::RemoteCore() noexcept = default;
RemoteCore::~RemoteCore() = default;

void RemoteCore::follow(Ref<JobCore> job) {
  if (job->phase == Phase::created) {
    throw StateError(job->name() + " can have a remote handle once it is started or enqueued");
  }
  // With no handle left, the job is like any other that nobody awaits.
  if (is_unique()) return;
  job->observe();
  attach(std::move(job));
}

void RemoteCore::follow_end(Ref<JobCore> job) noexcept {
  is_only_end_ = true;
  attach(std::move(job));
}

void RemoteCore::attach(Ref<JobCore> job) noexcept {
  retain();
  job_ = std::move(job);
  job_->is_finished() ? job_finished() : job_->waiters.push(*this);
}

void RemoteCore::job_finished() noexcept {
  const auto self = Ref<RemoteCore>::adopt(this);
  const Ref<JobCore> job = std::move(job_);
  if (!is_only_end_) {
    if (job->outcome.is_cancelled()) return end_cancelled(job->outcome.cancelled());
    if (job->outcome.is_failed()) return fail(*job->loop, job->outcome.failed(), job.get());
  }
  try {
    store_value(job.get());
  } catch (...) {
    return fail(*job->loop, Failed(std::current_exception()), nullptr);
  }
  light();
}

void RemoteCore::fail(LoopCore& loop, const Failed& failure, JobCore* job) noexcept {
  if (job == nullptr || job->needs_answer()) {
    unread_ = make_anchor<UnreadFailure>(loop, failure, job);
  }
  store_failure(failure);
  light();
}

void RemoteCore::cancel(LoopCore& loop, const Cancelled& request) {
  if (!is_lit()) loop.send(*new CancelMessage(*this, request));
}

void RemoteCore::mark_read() noexcept {
  if (unread_) unread_->is_settled = true;
}

}  // namespace solo::detail
