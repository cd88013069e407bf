#pragma once

#include <cstddef>
#include <exception>
#include <span>

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

class GroupWait;

/// The branches of one `run_all`, and the two barriers at which they wait for each other. It owns
/// a count of itself until its last branch has finished.
///
/// In a race only the winner waits, at the second barrier, until the others have finished.
class Group final : public Counted, Work {
 public:
  enum class Mode : bool { all, race };

  /// Checks the whole list, then starts it.
  static Ref<Group> start(JobCore& parent, Vector<Ref<JobCore>> branches, Mode mode);

  Group(JobCore& parent, Vector<Ref<JobCore>> branches, Mode mode) noexcept
      : parent_(parent), branches_(std::move(branches)), is_race_(mode == Mode::race) {}

  std::span<const Ref<JobCore>> branches() const noexcept { return branches_; }
  /// Whether the branch cannot end `Done` before all have reached the second barrier. In a race
  /// that goes for any that may yet win.
  bool holds(const JobCore& branch) const noexcept {
    return stage_ <= Stage::running && (decider_ == nullptr || is_wanted(branch));
  }
  void claim() noexcept { is_claimed_ = true; }

  /// A branch is done with its body and children. Returns whether it may begin its cleanup.
  bool pass_first_barrier(JobCore& branch) noexcept;
  /// A branch has run its cleanup. Returns whether it may finish.
  bool pass_second_barrier(JobCore& branch) noexcept;
  /// A branch's body has ended in an error or a cancellation.
  void branch_failed(JobCore& branch) noexcept;
  void branch_finished(JobCore& branch) noexcept;

 private:
  friend class GroupWait;
  enum class Stage : std::uint8_t { starting, running, failing, committed, failed };

  void run() noexcept override;
  void start_branches() noexcept;
  /// Whether the group's value needs that of the branch.
  bool is_wanted(const JobCore& branch) const noexcept { return !is_race_ || &branch == decider_; }
  void note_finished(JobCore& branch) noexcept;
  void note_decider(JobCore& branch) noexcept;
  void act_on_decider() noexcept;
  void cancel_others(const JobCore* spared, const std::exception_ptr& cause) noexcept;
  void answer_losers() noexcept;
  void open_first_barrier(const JobCore& last) noexcept;
  void post_turn() noexcept;
  void commit_or_fail() noexcept;
  void fail(JobCore* culprit) noexcept;
  void conclude_failure() noexcept;
  bool is_over() const noexcept { return stage_ >= Stage::committed; }

  Ref<JobCore> parent_;
  Vector<Ref<JobCore>> branches_;
  /// The branches that finished other than `Done` and not at the group's request, earliest first.
  Vector<JobCore*> losers_;
  /// The first branch to fail, or in a race the first to end.
  JobCore* decider_ = nullptr;
  /// What awaiting the group throws.
  std::exception_ptr error_;
  /// The branch failure that `error_` is, if it is one.
  JobCore* thrown_ = nullptr;
  std::optional<Cancelled> sibling_request_;
  Stack<GroupWait> waiters_;
  std::size_t at_first_ = 0;
  std::size_t at_second_ = 0;
  std::size_t finished_ = 0;
  Stage stage_ = Stage::starting;
  /// An error is somebody's to handle: the group was awaited or ignored.
  bool is_claimed_ = false;
  /// Until then nobody can claim its error, so a turn in a nested loop must not report it.
  bool has_started_ = false;
  bool is_race_;
};

class GroupWait : public Wait, public StackLink<GroupWait> {
 public:
  static constexpr bool starts_when_cancelled = true;

  bool start();

  const char* what() const noexcept override { return "a group of children"; }
  bool has_result() const noexcept override { return true; }
  void sever() noexcept override;
  void forgo() noexcept override;

 protected:
  explicit GroupWait(Ref<Group> group) noexcept : Wait(Checkpoint()), group_(std::move(group)) {}
  ~GroupWait() = default;

  void rethrow_unless_committed() const;

  Ref<Group> group_;
};

}  // namespace solo::detail
