// Writes a trace in Chrome's format: a process for each row, and a thread for each track.

#include <ostream>
#include <string_view>
#include <utility>

#include "diagnostics/trace.hpp"
#include "diagnostics/wording.hpp"

namespace solo::detail {
namespace {

std::string json_string(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char c : clipped_text(text, std::string::npos)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20) {
      quoted.append("\\u00").append({hex[byte >> 4U], hex[byte & 0xFU]});
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + '"';
}

std::string json_time(Duration time) {
  return fixed_text(std::chrono::duration<double, std::micro>(time).count(), 3);
}

std::string json_args(const TraceEvent& event) {
  if (!event.is_job()) {
    return event.note.empty() ? "" : R"(,"args":{"job":)" + json_string(event.note) + "}";
  }
  std::string args = R"(,"args":{"number":)" + std::to_string(event.number);
  if (event.parent != 0) args += R"(,"parent":)" + std::to_string(event.parent);
  if (!event.note.empty()) args += R"(,"outcome":)" + json_string(event.note);
  return args + R"(,"made_at":)" + json_string(place_text(event.made_at)) + "}";
}

class JsonRows {
 public:
  explicit JsonRows(std::ostream& out) : out_(out) {}

  void add(const TraceRow& row) {
    ++process_;
    name("process_name", 0, row.name);
    if (!row.states.empty()) name("thread_name", state_thread, "state");
    if (!row.marks.empty()) name("thread_name", mark_thread, "events");
    for (std::size_t track = 0; track < row.run_tracks; ++track) {
      name("thread_name", first_job_thread + track, "jobs");
    }

    for (const TraceBar& bar : row.states) span(bar, state_thread);
    for (const TraceBar& bar : row.runs) span(bar, first_job_thread + bar.track);
    for (const TraceBar& bar : row.waits) {
      const std::string id = R"(,"id":)" + std::to_string(bar.event->number);
      const std::string title = "queued " + bar.event->title;
      write('b', 0, title, stamp("queue", bar.from) + id + json_args(*bar.event));
      write('e', 0, title, stamp("queue", bar.to) + id);
    }
    for (const TraceEvent* mark : row.marks) {
      write('i', mark_thread, mark->title,
            stamp(kind_name(mark->kind), mark->end) + R"(,"s":"t")" + json_args(*mark));
    }
  }

 private:
  static constexpr std::size_t state_thread = 1;
  static constexpr std::size_t mark_thread = 2;
  static constexpr std::size_t first_job_thread = 3;

  static std::string stamp(const char* category, Duration time) {
    return R"(,"cat":)" + json_string(category) + R"(,"ts":)" + json_time(time);
  }

  void name(const char* what, std::size_t thread, std::string_view text) {
    write('M', thread, what, R"(,"args":{"name":)" + json_string(text) + "}");
  }

  void span(const TraceBar& bar, std::size_t thread) {
    write('X', thread, bar.event->title,
          stamp(kind_name(bar.event->kind), bar.from) + R"(,"dur":)" +
              json_time(bar.to - bar.from) + json_args(*bar.event));
  }

  void write(char phase, std::size_t thread, std::string_view title, const std::string& rest) {
    out_ << std::exchange(separator_, ",\n") << R"({"ph":")" << phase << R"(","pid":)"
         << std::to_string(process_) << R"(,"tid":)" << std::to_string(thread) << R"(,"name":)"
         << json_string(title) << rest << '}';
  }

  std::ostream& out_;
  const char* separator_ = "\n";
  std::size_t process_ = 0;
};

}  // namespace

void write_trace_json(std::ostream& out, const TraceLayout& trace) {
  out << R"({"displayTimeUnit":"ms","otherData":{"dropped":)" << std::to_string(trace.dropped)
      << R"(},"traceEvents":[)";
  JsonRows rows(out);
  for (const TraceRow& row : trace.rows) rows.add(row);
  out << "\n]}\n";
}

}  // namespace solo::detail
