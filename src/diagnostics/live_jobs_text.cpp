// How live jobs print.

#include <algorithm>
#include <ostream>

#include "diagnostics/wording.hpp"
#include "solo/diagnostics/live_jobs.hpp"

namespace solo {
namespace {

constexpr std::size_t max_queued_shown = 20;
constexpr std::size_t max_callers_shown = 4;
/// Deeper jobs show their level as a number, so that the text stays linear in their count.
constexpr std::size_t max_levels_indented = 24;

const char* phase_wording(LiveJob::Phase phase) {
  switch (phase) {
    case LiveJob::Phase::queued:
      return "queued";
    case LiveJob::Phase::starting:
      return "not started";
    case LiveJob::Phase::body:
      return "in its body";
    case LiveJob::Phase::children:
      return "waiting for its children";
    case LiveJob::Phase::group:
      return "waiting for its group";
    default:
      return "in its cleanup";
  }
}

/// Ends the line with the wait, or with where the job was made, and adds one for each caller.
void add_whereabouts(std::string& text, const LiveJob& job, const std::string& indent) {
  if (!job.waiting_for.empty()) {
    text += ", waiting for " + job.waiting_for + (job.is_joined ? " inside join" : "");
  }
  text += job.waiting_at.empty() ? ", made at " + detail::place_text(job.made_at)
                                 : " at " + detail::place_text(job.waiting_at.front());
  for (std::size_t index = 1; index < job.waiting_at.size(); ++index) {
    if (index == max_callers_shown && index + 1 < job.waiting_at.size()) {
      text += "\n" + indent + "    ...";
      index = job.waiting_at.size() - 1;
    }
    text += "\n" + indent + "    from " + detail::place_text(job.waiting_at[index]);
  }
  text += '\n';
}

void add_job_line(std::string& text, const LiveJob& job) {
  const std::string indent(2 * (1 + std::min(job.level, max_levels_indented)), ' ');
  text += indent;
  if (job.level > max_levels_indented) text += "[level " + std::to_string(job.level) + "] ";
  text += job.name + " " + phase_wording(job.phase);
  if (job.age) text += ", " + detail::duration_text(*job.age) + " old";
  if (!job.failure.empty()) text += ", failed with " + job.failure;
  if (!job.cancellation.empty()) text += ", " + job.cancellation;
  if (!job.held_cancellation.empty()) text += ", holding " + job.held_cancellation + " back";
  if (!job.cancellable) text += ", not cancellable";
  add_whereabouts(text, job, indent);
}

void add_lane_lines(std::string& text, const LiveLane& lane) {
  text += lane.controller.empty() ? "No controller" : lane.controller;
  if (!lane.lane.empty()) text += ", lane " + lane.lane;
  text += lane.closing ? " (closing)\n" : "\n";

  for (const LiveJob& job : lane.running) add_job_line(text, job);
  for (const LiveJob& work : lane.beside) {
    text += "  work beside " + work.name;
    add_whereabouts(text, work, "  ");
  }
  const std::size_t shown = std::min(lane.queued.size(), max_queued_shown);
  for (std::size_t index = 0; index < shown; ++index) add_job_line(text, lane.queued[index]);
  if (shown < lane.queued.size()) {
    text += "  and " + std::to_string(lane.queued.size() - shown) + " more queued\n";
  }
  if (lane.has_unread_states) text += "  a reader of states() has not taken the end\n";
}

}  // namespace

std::string to_string(const LiveJobs& jobs) {
  if (!jobs) return "No live jobs\n";
  std::string text;
  for (const LiveLane& lane : jobs.lanes) add_lane_lines(text, lane);
  return text;
}

std::ostream& operator<<(std::ostream& out, const LiveJobs& jobs) { return out << to_string(jobs); }

}  // namespace solo
