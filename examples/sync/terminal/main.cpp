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
    "  --trace FILE              records the jobs: a timeline in FILE.html, or else Perfetto's "
    "JSON\n"
    "p pauses and resumes, and Ctrl-C stops. The exit status is 1 if a file failed.\n";

constexpr std::size_t files_in_flight = 16;

struct Result {
  bool is_success;
  int signal;
};

using TraceFile = std::optional<fs::path>;

/// `doomed` names a file to cancel as soon as it has made progress.
Result copy_tree(const fs::path& source, const fs::path& destination, const TraceFile& trace,
                 const std::string& doomed = {}) {
  solo::EventLoop loop;
  std::optional<solo::TraceRecorder> recorder;
  // Saving it empty finds a file that cannot be written before anything is copied.
  if (trace) recorder.emplace(loop).save(*trace);
  Session session(loop, source, std::make_unique<DiskTransport>(source, destination),
                  files_in_flight);
  const auto saboteur = session.controller().subscribe([&](const State& state) {
    const auto& file = state.changed;
    if (file && file->sent > 0 && file->entry->path == doomed)
      session.controller().cancel(file->id);
  });
  loop.run();
  if (trace) recorder->save(*trace);
  return {session.conclude().failed == 0, session.interruption()};
}

Result demonstrate(const TraceFile& trace) {
  const TemporaryDirectory folder;
  const fs::path source = folder.path() / "source";
  const fs::path destination = folder.path() / "copy";
  make_sample_tree(source);
  std::cout << "Copying a sample tree, and cancelling " << sample_video << " midway\n";
  const Result result = copy_tree(source, destination, trace, sample_video);
  if (!result.is_success || result.signal != 0) return result;

  const bool is_right =
      differences(source, destination) == std::vector<std::string>{sample_video} &&
      !fs::exists(destination / sample_video);
  std::cout << (is_right ? "Verified: the cancelled file left nothing, and the rest is identical\n"
                         : "The copy is not what it should be\n");
  return {is_right, 0};
}

int run(int argc, char** argv) {
  constexpr std::array<option, 3> options{
      {{"help", no_argument, nullptr, 'h'}, {"trace", required_argument, nullptr, 't'}, {}}};
  TraceFile trace;
  for (int found = 0; (found = ::getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    if (found != 't') {
      (found == 'h' ? std::cout : std::cerr) << usage;
      return found == 'h' ? 0 : 2;
    }
    trace = optarg;
  }
  const std::vector<fs::path> paths(argv + optind, argv + argc);
  if (!paths.empty() && paths.size() != 2) {
    std::cerr << usage;
    return 2;
  }
  const Result result = paths.empty() ? demonstrate(trace) : copy_tree(paths[0], paths[1], trace);
  if (result.signal != 0) die_of(result.signal);
  return result.is_success ? 0 : 1;
}

}  // namespace
}  // namespace solo_sync

int main(int argc, char** argv) {
  try {
    return solo_sync::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "solo-sync: " << solo_sync::printable(error.what()) << '\n';
    return 2;
  }
}
