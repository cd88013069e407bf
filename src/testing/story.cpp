#include "testing/story.hpp"

#include <algorithm>
#include <utility>

#include "controller/controller_core.hpp"
#include "diagnostics/census.hpp"
#include "diagnostics/wording.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"

namespace solo::detail {
namespace {

constexpr std::size_t max_context_lines = 4;
constexpr std::size_t max_roots_told = 3;
constexpr std::size_t story_margin = 15;

std::string story_line(std::string_view mark, const std::string& time, std::string_view text) {
  std::string line = "  " + std::string(mark);
  line.append(story_margin - std::min(story_margin, line.size() + time.size() + 2), ' ');
  line += time + "  ";
  while (text.ends_with('\n')) text.remove_suffix(1);
  for (const char c : text) line.append(1, c).append(c == '\n' ? story_margin : 0, ' ');
  return line + '\n';
}

/// The root if it waits for anything but a child of its own, or else a descendant that does.
Fiber* find_waiting(JobCore& root) {
  Fiber* found = nullptr;
  walk_tree(root, [&found](JobCore& job) {
    if (!is_suspended(job)) return;
    const JobCore* const awaited = found != nullptr ? found->wait->awaited() : nullptr;
    if (found == nullptr || (awaited != nullptr && awaited->parent == found)) found = &job;
  });
  return found;
}

std::string moment_of(JobCore& root, Fiber* next, const std::string& root_name) {
  if (!root.has_started()) return "before " + root_name + " starts";
  Fiber* const fiber = next != nullptr ? next : find_waiting(root);
  const JobCore& job = fiber != nullptr ? fiber->job() : root;
  const std::string who = &job == &root ? root_name : "its descendant " + job.name();
  if (fiber == nullptr || !is_suspended(*fiber)) {
    return "just before " + who + " finishes (made at " + place_text(job.where) + ")";
  }
  const std::string wait = wait_text(*fiber) + at_wait(*fiber);
  return fiber->wait->is_complete() ? "just as " + who + " has finished waiting for " + wait
                                    : "while " + who + " waits for " + wait;
}

}  // namespace

void Story::add_context(Duration time, std::string text) {
  if (!lines_.empty() && lines_.back().text == text) return;
  lines_.push_back({Role::context, time, std::move(text)});
}

void Story::add_intervention(Duration time, std::string text) {
  lines_.push_back({Role::intervention, time, std::move(text)});
}

void Story::add_ending(Duration time, std::string text) {
  lines_.push_back({Role::ending, time, std::move(text)});
}

std::vector<std::string> Story::interventions() const {
  std::vector<std::string> found;
  for (const Line& line : lines_) {
    if (line.role == Role::intervention) found.push_back(line.text);
  }
  return found;
}

std::string Story::text() const {
  std::string text;
  std::size_t count = 0;
  for (auto line = lines_.begin(); line != lines_.end(); ++line) {
    const auto next_event = std::find_if(
        line, lines_.end(), [](const Line& later) { return later.role != Role::context; });
    if (std::cmp_greater(next_event - line, max_context_lines)) {
      text += story_line("", "", "...");
      line = next_event - max_context_lines;
    }
    const std::string mark = line->role == Role::intervention ? std::to_string(++count) + "."
                             : line->role == Role::ending     ? "=>"
                                                              : "";
    text += story_line(mark, duration_text(line->time), line->text);
  }
  return text;
}

std::string at_wait(const Fiber& fiber) {
  const std::vector<std::source_location> places = wait_places(fiber);
  if (places.empty()) return "";
  // The innermost is often in a fake, and the outermost in the body.
  return " at " + place_text(places.front()) +
         (places.size() > 1 ? ", from " + place_text(places.back()) : "");
}

std::string moment_in(JobCore& root, Fiber* next) {
  const std::string moment = moment_of(root, next, "it");
  return root.has_started() ? moment : moment + " (made at " + place_text(root.where) + ")";
}

std::string moment_in(Scope& controller) {
  Vector<Ref<JobCore>> roots;
  bool has_queued = false;
  as_lane(controller).controller().for_each_lane([&](const LaneCore& lane) {
    lane.list_running(roots);
    has_queued = has_queued || !lane.queue().empty();
  });
  if (roots.empty()) return has_queued ? "before its next job starts" : "while it is idle";
  std::string text;
  for (std::size_t index = 0; index < std::min(roots.size(), max_roots_told); ++index) {
    text += (index == 0 ? "" : "\nand ") + moment_of(*roots[index], nullptr, roots[index]->name());
  }
  return roots.size() > max_roots_told ? text + "\nand others run" : text;
}

std::string timer_text(const LoopCore& loop, const Timer& timer) {
  std::vector<Fiber*> fibers = side_fibers_of(loop);
  for (const Ref<Scope>& scope : scopes_of(loop)) {
    for (const Ref<JobCore>& job : running_in(*scope)) {
      if (find<Cancellation>(*job) == &timer) {
        return "the timeout of " + job->name();
      }
      fibers.push_back(job.get());
    }
  }
  for (Fiber* fiber : fibers) {
    // A wait that is a timer is so privately.
    if (dynamic_cast<const void*>(fiber->wait) != dynamic_cast<const void*>(&timer)) continue;
    return "the wait of " + fiber->job().name() + " for " + wait_text(*fiber) + at_wait(*fiber);
  }
  return "another timer, such as a debounce or a throttle";
}

}  // namespace solo::detail
