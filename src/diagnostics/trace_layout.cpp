// Sorts a trace's events into rows and tracks.

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_map>

#include "diagnostics/trace.hpp"

namespace solo::detail {
namespace {

/// By their starts. A job is numbered before its children, so it comes before them.
std::vector<TraceBar*> in_order(std::vector<TraceBar>& bars) {
  std::ranges::sort(bars, {},
                    [](const TraceBar& bar) { return std::pair(bar.from, bar.event->number); });
  std::vector<TraceBar*> ordered;
  for (TraceBar& bar : bars) ordered.push_back(&bar);
  return ordered;
}

/// Gives each bar the first free track, after its parent's if that is among them. Returns how many
/// tracks there are.
std::size_t assign_tracks(const std::vector<TraceBar*>& bars) {
  std::multimap<Duration, std::size_t> busy_until;
  std::set<std::size_t> free;
  std::unordered_map<std::uint64_t, std::size_t> track_of;
  std::size_t tracks = 0;
  for (TraceBar* bar : bars) {
    while (!busy_until.empty() && busy_until.begin()->first <= bar->from) {
      free.insert(busy_until.extract(busy_until.begin()).mapped());
    }
    const auto parent = track_of.find(bar->event->parent);
    const auto found = free.lower_bound(parent != track_of.end() ? parent->second + 1 : 0);
    bar->track = found != free.end() ? free.extract(found).value() : tracks++;
    busy_until.emplace(bar->to, bar->track);
    track_of[bar->event->number] = bar->track;
  }
  return tracks;
}

/// The same, but it keeps each tree together: its root picks a band of tracks for all of it.
std::size_t assign_bands(const std::vector<TraceBar*>& bars) {
  std::vector<TraceBar*> roots;
  std::vector<std::vector<TraceBar*>> trees;
  std::unordered_map<std::uint64_t, std::size_t> tree_of;
  for (TraceBar* bar : bars) {
    const auto parent = tree_of.find(bar->event->parent);
    const std::size_t tree = parent != tree_of.end() ? parent->second : trees.size();
    if (tree == trees.size()) {
      roots.push_back(bar);
      trees.emplace_back();
    }
    trees[tree].push_back(bar);
    tree_of[bar->event->number] = tree;
  }

  // First the height of each band, one place on, and then where it begins.
  std::vector<std::size_t> first_track(assign_tracks(roots) + 1);
  std::vector<std::size_t> bands;
  for (const std::vector<TraceBar*>& tree : trees) {
    std::size_t& height = first_track[bands.emplace_back(tree.front()->track) + 1];
    height = std::max(height, assign_tracks(tree));
  }
  std::partial_sum(first_track.begin(), first_track.end(), first_track.begin());
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    for (TraceBar* bar : trees[tree]) bar->track += first_track[bands[tree]];
  }
  return first_track.back();
}

void add_to_row(TraceRow& row, const TraceEvent& event, Duration trace_end) {
  if (event.kind == TraceEvent::Kind::state) {
    if (!row.states.empty()) row.states.back().to = event.end;
    return row.states.push_back({&event, event.end, trace_end});
  }
  if (event.start) row.runs.push_back({&event, *event.start, event.end});
  if (event.queued && event.start != event.queued) {
    row.waits.push_back({&event, *event.queued, event.start.value_or(event.end)});
  }
  if (!event.start && !event.queued) row.marks.push_back(&event);
}

}  // namespace

const char* kind_name(TraceEvent::Kind kind) noexcept {
  constexpr std::array names{"done",   "failed", "cancelled", "unfinished", "state",
                             "cancel", "error",  "log",       "close"};
  return names[static_cast<std::size_t>(kind)];
}

TraceLayout lay_out(const std::vector<const TraceEvent*>& events, std::uint64_t dropped) {
  TraceLayout trace;
  trace.dropped = dropped;
  if (events.empty()) return trace;

  trace.from = Duration::max();
  std::map<std::string_view, std::set<std::uint64_t>> instances;
  for (const TraceEvent* event : events) {
    trace.from = std::min(trace.from, event->queued.value_or(event->start.value_or(event->end)));
    trace.to = std::max(trace.to, event->end);
    instances[event->controller].insert(event->instance);
  }

  // The jobs without a controller, whose instance is zero, come last.
  std::map<std::tuple<std::uint64_t, std::string_view, std::string_view>, TraceRow> rows;
  for (const TraceEvent* event : events) {
    TraceRow& row = rows[{event->instance - 1, event->controller, event->lane}];
    if (row.name.empty()) {
      row.name = event->controller.empty() ? "No controller" : event->controller;
      const bool has_twins = instances[event->controller].size() > 1;
      if (has_twins) row.name += " #" + std::to_string(event->instance);
      if (!event->lane.empty()) row.name += " / " + event->lane;
    }
    add_to_row(row, *event, trace.to);
  }
  for (auto& [key, row] : rows) {
    row.run_tracks = assign_bands(in_order(row.runs));
    row.wait_tracks = assign_tracks(in_order(row.waits));
    trace.rows.push_back(std::move(row));
  }
  return trace;
}

}  // namespace solo::detail
