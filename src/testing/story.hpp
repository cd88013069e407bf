#pragma once

#include <string>
#include <vector>

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

/// What happened in the one run that is told.
class Story {
 public:
  /// Something that would have happened anyway. A repeat of the latest is left out.
  void add_context(Duration time, std::string text);
  void add_intervention(Duration time, std::string text);
  void add_ending(Duration time, std::string text);

  std::vector<std::string> interventions() const;
  /// A line for each, with only the last few of a long stretch of context.
  std::string text() const;

 private:
  enum class Role : std::uint8_t { context, intervention, ending };
  struct Line {
    Role role;
    Duration time;
    std::string text;
  };

  std::vector<Line> lines_;
};

/// What a root's tree is doing, as in `while it waits for a timer at FILE:LINE`. `next` is the
/// fiber of that tree that has the next turn, if any.
std::string moment_in(JobCore& root, Fiber* next);

/// The same for the running roots of a controller, or `while it is idle`.
std::string moment_in(Scope& controller);

/// Whose timer it is.
std::string timer_text(const LoopCore& loop, const Timer& timer);

/// ` at FILE:LINE` for a fiber's innermost `co_await` outside the library, or nothing.
std::string at_wait(const Fiber& fiber);

}  // namespace solo::detail
