#pragma once

#include <deque>

#include "solo/job/any_job.hpp"

namespace solo::detail {

/// The groups that an accumulator's flushes wait for, with each flush behind its last group. So a
/// flush costs no more for the groups that an earlier one waits for already.
class FlushLine final : public Counted {
 public:
  /// For a job that has not finished.
  void add(JobCore& group);
  /// Completes when all that have been added have finished.
  Completion end_of_those_added(LoopCore& loop);

 private:
  class Flush;

  void advance() noexcept;

  std::deque<Ref<JobCore>> line_;
};

}  // namespace solo::detail
