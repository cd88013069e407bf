#pragma once

#include <cstdint>

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

class SideFiber;

/// The part of a job that counts the work beside it. A loan keeps the job's captures and objects
/// past its finish, and may keep the frames of its stopped body. Its ancestors lend theirs too.
class Loans : public Pooled, Pinned {
 public:
  explicit Loans(JobCore& job) noexcept : job_(job) {}

  void lend(bool frames) noexcept;
  /// The last one retires a job that has finished.
  void take_back(bool frames) noexcept;

  /// For an action that the loop's destruction has cut short. The job's children may refer to its
  /// frames, so it is let go only when they have ended.
  void strand(SideFiber& action) { stranded_.push_back(&action); }
  void let_stranded_go() noexcept;
  /// Takes the frames if they are on loan, and leaves null.
  void keep_if_lent(Frame*& top) noexcept;
  /// The job has finished. Returns whether it must wait for loans before it retires.
  bool outlast_job() noexcept;
  bool has_lent_frames() const noexcept { return count_with_frames_ != 0; }
  bool holds_up_retirement() const noexcept { return holds_up_retirement_; }

 private:
  JobCore& job_;
  Frame* kept_frames_ = nullptr;
  /// The innermost first.
  Vector<SideFiber*> stranded_;
  /// Those of the former parent, of which this holds one.
  Loans* lender_ = nullptr;
  std::uint32_t count_ = 0;
  std::uint32_t count_with_frames_ = 0;
  bool has_lenders_frames_ = false;
  bool holds_up_retirement_ = false;
};

}  // namespace solo::detail
