#include <getopt.h>

#include <array>
#include <iostream>
#include <memory>
#include <optional>
#include <solo/diagnostics.hpp>
#include <solo/solo.hpp>
#include <string>
#include <vector>

#include "disk/disk_transport.hpp"
#include "disk/sample_tree.hpp"
#include "terminal/session.hpp"

namespace solo_sync {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage =
    "usage: solo-sync SRC DST    copies the contents of SRC into DST\n"
    "       solo-sync            copies a sample tree, cancels one file and verifies the rest\n"
    "  --trace FILE              records the jobs, as a timeline if FILE is .html, else as JSON\n"
    "p pauses and resumes, and Ctrl-C stops. The exit status is 1 if a file failed.\n";

/// Most of them only wait, for their turn to write or for a flush that they share.
constexpr std::size_t files_in_flight = 512;

using TraceFile = std::optional<fs::path>;

/// Touches nothing.
void require_writable(const fs::path& trace) {
  const std::string what = "cannot write the trace to " + trace.string();
  if (fs::is_directory(trace)) throw std::system_error(EISDIR, std::generic_category(), what);
  const fs::path existing = fs::exists(trace) ? trace : trace.parent_path() / ".";
  checked(::access(existing.c_str(), W_OK), what.c_str());
}

/// `doomed` names a file to cancel as soon as it has made progress.
Ending copy_tree(const fs::path& source, const fs::path& destination, const TraceFile& trace,
                 const std::string& doomed = {}) {
  if (trace) require_writable(*trace);
  auto transport = std::make_unique<DiskTransport>(source, destination);
  solo::EventLoop loop;
  std::optional<solo::TraceRecorder> recorder;
  // Saving it empty finds what only writing can, before anything is copied.
  if (trace) recorder.emplace(loop).save(*trace);
  Session session(loop, source, std::move(transport), files_in_flight);
  const auto saboteur = session.controller().subscribe([&](const State& state) {
    const auto& file = state.changed;
    if (file && file->sent > 0 && file->entry->path == doomed)
      session.controller().cancel(file->id);
  });
  loop.run();
  if (trace) recorder->save(*trace);
  return session.conclude();
}

Ending demonstrate(const TraceFile& trace) {
  const TemporaryDirectory folder;
  const fs::path source = folder.path() / "source";
  const fs::path destination = folder.path() / "copy";
  make_sample_tree(source);
  std::cout << "Copying a sample tree, and cancelling " << sample_video << " midway" << std::endl;
  const Ending result = copy_tree(source, destination, trace, sample_video);
  if (result.status != Ending::success || result.signal != 0) return result;

  const bool is_right =
      differences(source, destination) == std::vector<std::string>{sample_video} &&
      !fs::exists(destination / sample_video);
  if (!is_right) return {Ending::some_failed, 0, "The copy is not what it should be\n"};
  return {.last_words = "Verified: the cancelled file left nothing, and the rest is identical\n"};
}

Ending run(int argc, char** argv) {
  constexpr std::array<option, 3> options{
      {{"help", no_argument, nullptr, 'h'}, {"trace", required_argument, nullptr, 't'}, {}}};
  TraceFile trace;
  for (int found = 0; (found = ::getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    if (found != 't') return show_usage(usage, found == 'h');
    trace = optarg;
  }
  if (argc == optind) return demonstrate(trace);
  if (argc - optind != 2) return show_usage(usage, false);
  return copy_tree(argv[optind], argv[optind + 1], trace);
}

}  // namespace
}  // namespace solo_sync

int main(int argc, char** argv) {
  return solo_sync::exit_status_of([&] { return solo_sync::run(argc, argv); });
}
