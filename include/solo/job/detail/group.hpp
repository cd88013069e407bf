#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <span>

#include "solo/export.hpp"
#include "solo/job/detail/job_wait.hpp"

namespace solo::detail {

/// The branches of one `run_all` or `race`, which succeed or fail as one. It owns a count of itself
/// until its last branch has finished.
///
/// A branch with cleanup waits at the first barrier until all bodies and children are over. Every
/// branch then waits at the second, with no outcome, until the group commits or fails. In a race
/// there is no first barrier, and only the winner waits at the second.
class SOLO_API Group final : public Counted, Work {
 public:
  enum class Mode : bool { all, race };

  /// Checks the whole list, then starts it.
  static Ref<Group> start(JobCore& parent, Vector<Ref<JobCore>> branches, Mode mode);

  Group(JobCore& parent, Vector<Ref<JobCore>> branches, Mode mode) noexcept;

  std::span<const Ref<JobCore>> branches() const noexcept { return branches_; }
  /// The position of the branch that has decided a race.
  std::size_t winner() const noexcept;
  /// Whether the branch cannot end `Done` before the group commits. In a race that goes for any
  /// that may yet win.
  bool holds(const JobCore& branch) const noexcept {
    return stage_ <= Stage::running && (decider_ == nullptr || is_wanted(branch));
  }
  /// Whether the branch's value has been delivered, so that nothing can cancel it.
  bool has_committed(const JobCore& branch) const noexcept {
    return stage_ == Stage::committed && is_wanted(branch);
  }
  void claim() noexcept { is_claimed_ = true; }

  // What a branch tells it. One that may not pass a barrier is held, and gets a turn when it may.

  void body_failed(JobCore& branch) noexcept;
  bool pass_first_barrier(JobCore& branch) noexcept;
  bool pass_second_barrier(JobCore& branch) noexcept;
  void branch_finished(JobCore& branch) noexcept;

  /// Some job other than the parent has awaited a branch.
  bool is_awaited_from_outside = false;

 private:
  friend class GroupWait;
  enum class Stage : std::uint8_t { starting, running, failing, committed, failed };

  /// Whether the group's value needs that of the branch.
  bool is_wanted(const JobCore& branch) const noexcept { return !is_race_ || &branch == decider_; }
  bool is_over() const noexcept { return stage_ >= Stage::committed; }

  void start_branches() noexcept;
  void start_branch(JobCore& branch) noexcept;
  const Cancelled& request_to_losers() noexcept;
  void leave_out(JobCore& branch) noexcept;
  void let_go_of(JobCore& branch) noexcept;
  void arrive_at_first_barrier(const JobCore* branch) noexcept;
  /// Gives a turn to the branches that are held in that phase or an earlier one.
  void release_held(Phase latest) noexcept;
  void note_decider(JobCore& branch) noexcept;
  void act_on_decider() noexcept;
  const Cancelled& sibling_request(const std::exception_ptr& cause) noexcept;
  void cancel_others(const JobCore* spared, const std::exception_ptr& cause) noexcept;
  void fail(JobCore* culprit) noexcept;
  void post_turn_if_due() noexcept;

  void run() noexcept override;
  void commit_or_fail() noexcept;
  void finish_committed() noexcept;
  void conclude_failure() noexcept;
  void answer_losers() noexcept;

  Ref<JobCore> parent_;
  Vector<Ref<JobCore>> branches_;
  /// The branches that finished other than `Done` and not at the group's request, earliest first.
  Vector<JobCore*> losers_;
  /// The first branch to fail, or in a race the first to end.
  JobCore* decider_ = nullptr;
  /// What awaiting the group throws.
  std::exception_ptr error_;
  /// The branch whose failure that is, if it is one.
  JobCore* thrown_ = nullptr;
  std::optional<Cancelled> sibling_request_;
  Stack<Waiter> waiters_;
  /// How many have yet to reach each barrier, and to finish. At the first, the start counts as one.
  std::size_t before_first_;
  std::size_t before_second_;
  std::size_t unfinished_;
  /// After the commit: how many branches it has let through the second barrier.
  std::size_t let_through_ = 0;
  Stage stage_ = Stage::starting;
  /// An error is somebody's to handle: the group was awaited or ignored.
  bool is_claimed_ = false;
  /// Until then nobody can claim its error, so a turn in a nested loop must not report it.
  bool has_started_ = false;
  bool is_race_;
};

class SOLO_API GroupWait : public JoinWait {
 public:
  bool start();

  const char* what() const noexcept override { return "a group of children"; }
  void sever() noexcept override;
  void hurry() noexcept override;
  void forgo() noexcept override;

 protected:
  explicit GroupWait(Ref<Group> group) noexcept : group_(std::move(group)) {}
  ~GroupWait() = default;

  void rethrow_unless_committed() const;

  Ref<Group> group_;

 private:
  std::exception_ptr error() const;
};

}  // namespace solo::detail
