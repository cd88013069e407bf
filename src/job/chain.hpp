#pragma once

#include "solo/job/detail/job_calls.hpp"

namespace solo::detail {

/// The part of a job that links it to its source, if it is a continuation or a shared handle, and
/// to those that follow it.
class Chain final : public Waiter, public Pooled, Pinned {
 public:
  struct Request {
    Ref<JobCore> job;
    Cancelled request;
  };

  explicit Chain(JobCore& job) noexcept : job_(job) {}

  /// Throws unless the job can have a follower of this kind.
  void require_followable(Kind kind) const;
  void follow(JobCore& source, Chain& sources) noexcept;
  /// The job's turn, once its source has finished.
  void follow_source() noexcept;
  void leave_source() noexcept;
  /// Null unless it is still following.
  JobCore* source() const noexcept { return source_; }
  JobCore& finished_source() const noexcept { return *finished_source_; }
  bool has_followers() const noexcept { return !followers_.empty(); }

  /// Adds what the job's cancellation asks of its neighbours.
  void list_neighbours(Vector<Request>& requests) const;
  /// The job has been given a loop, for which those that follow it have been waiting too.
  void move_followers() noexcept;
  void retire() noexcept;

 private:
  struct Place : StackLink<Place> {
    explicit Place(Chain& owner) noexcept : chain(owner) {}
    Chain& chain;
  };

  void job_finished() noexcept override;

  JobCore& job_;
  /// Until it has finished the source owns itself, or else is cancelled when it is dropped.
  JobCore* source_ = nullptr;
  Ref<JobCore> finished_source_;
  /// Among the source's followers.
  Place place_{*this};
  Stack<Place> followers_;
  /// The controller's scope at the head of the chain, which a continuation may have captured.
  Ref<Scope> pinned_scope_;
  bool has_continuation_ = false;
  bool has_shared_handles_ = false;
};

}  // namespace solo::detail
