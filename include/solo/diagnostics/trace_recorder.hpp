#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>

#include "solo/export.hpp"
#include "solo/loop/loop.hpp"

namespace solo {

/// For the constructor of `TraceRecorder`. A value below its least is an argument error.
struct TraceOptions {
  /// The most events that are kept, at least 1. The oldest give way. An event is a finished job, a
  /// state, a request to cancel, an error, a log message or a step of closing.
  std::size_t capacity = 20'000;
  /// The most bytes that are kept of each name, state, outcome or message, at least 4.
  std::size_t max_text = 200;
};

/// Records what happens on a loop from now on. Its memory is bounded by its options, plus an entry
/// for each live job and controller. It prints each job, state, outcome and message as it happens,
/// and leaves the loop's observer free. What it writes shows unfinished jobs too, and the recording
/// goes on.
///
/// It belongs to the loop's thread. Either may be destroyed first, and the trace outlasts the loop.
class SOLO_API TraceRecorder {
 public:
  /// Begins to record, until it or the loop is destroyed.
  explicit TraceRecorder(Loop& loop, TraceOptions options = {});
  TraceRecorder(const TraceRecorder&) = delete;
  TraceRecorder& operator=(const TraceRecorder&) = delete;
  ~TraceRecorder();

  /// Its `size` is the events that are kept, and those that have given way are `dropped`.
  std::size_t size() const;
  std::uint64_t dropped() const;

  /// Chrome's trace format, which Perfetto opens.
  void write_json(std::ostream& out) const;
  /// A timeline in one page that needs no other file.
  void write_html(std::ostream& out) const;
  /// The timeline if the name ends in `.html`, and JSON otherwise. Throws `std::system_error` if
  /// the file cannot be written.
  void save(const std::filesystem::path& file) const;

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace solo
