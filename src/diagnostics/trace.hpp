#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "solo/loop/time.hpp"

// A trace as the recorder keeps it, and as its two writers see it.

namespace solo::detail {

struct TraceEvent {
  /// The first four are jobs, and the rest are moments.
  enum class Kind : std::uint8_t {
    done,
    failed,
    cancelled,
    unfinished,
    state,
    cancel,
    error,
    log,
    close,
  };

  bool is_job() const noexcept { return kind <= Kind::unfinished; }

  Kind kind = Kind::unfinished;
  /// The controller's class, and its number among those seen. Empty and zero for none.
  std::string controller{};
  std::uint64_t instance = 0;
  std::string lane{};
  /// The job's name, or what happened.
  std::string title{};
  /// The job's outcome, or the job to which it happened.
  std::string note{};
  std::source_location made_at{};
  /// Times count from the start of the recording. A job that never ran has no start.
  std::optional<Duration> queued{};
  std::optional<Duration> start{};
  Duration end{};
  /// Jobs are numbered from 1, as they are first seen.
  std::uint64_t number = 0;
  std::uint64_t parent = 0;
};

const char* kind_name(TraceEvent::Kind kind) noexcept;

/// A span of time on one of a row's tracks.
struct TraceBar {
  const TraceEvent* event;
  Duration from;
  Duration to;
  std::size_t track = 0;
};

/// One lane. Bars of one track never overlap, and a child is on a later track than its parent.
struct TraceRow {
  std::string name;
  std::vector<TraceBar> runs{};
  std::vector<TraceBar> waits{};
  std::size_t run_tracks = 0;
  std::size_t wait_tracks = 0;
  /// Each lasts until the next. Only the row of a controller's own queue has any.
  std::vector<TraceBar> states{};
  /// The other moments, and the jobs that ended with no time in a queue or a body.
  std::vector<const TraceEvent*> marks{};
};

struct TraceLayout {
  std::vector<TraceRow> rows;
  Duration from{};
  Duration to{};
  std::uint64_t dropped = 0;
};

/// The events are in the order of their ends, and must outlive the result.
TraceLayout lay_out(const std::vector<const TraceEvent*>& events, std::uint64_t dropped);

void write_trace_json(std::ostream& out, const TraceLayout& trace);
void write_trace_html(std::ostream& out, const TraceLayout& trace);

}  // namespace solo::detail
