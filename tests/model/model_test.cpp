// Runs a range of seeds. README.md lists the properties and the settings.
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include "model/program.hpp"
#include "support/death.hpp"
#include "support/sanitizer.hpp"

namespace model {
namespace {

constexpr std::uint64_t quick_slice = 10000;
constexpr int most_failures = 10;
constexpr unsigned seconds_until_hung = 60;

/// How to replay the program that is running. It is ready for a signal handler to print.
std::array<char, 100> replay_line{};

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

struct Result {
  /// The first property that the program breaks, or an empty string.
  std::string violation;
  std::size_t story_hash;
};

Result run_program(std::uint64_t seed, Tally& tally, const Mode& mode) {
  Program program(seed, tally, mode);
  try {
    program.run();
  } catch (...) {
    // The program cannot be taken apart from the middle of a call.
    std::fprintf(stderr, "%s\n", solo::Failed(std::current_exception()).message().c_str());
    std::abort();
  }
  return {program.ledger.violation(), std::hash<std::string>()(program.ledger.story())};
}

/// One seed in eight runs again while it is watched, which takes the library off its shortest
/// paths.
std::string check_story(std::uint64_t seed, Tally& tally, bool is_telling) {
  const bool is_repeated = seed % 8 == 0;
  const Result plain =
      run_program(seed, tally, {.is_telling = is_telling, .is_keeping = is_repeated});
  if (!is_repeated || !plain.violation.empty()) return plain.violation;
  if (is_telling) std::fputs("== again, watched\n", stderr);
  Tally repeated;
  const Result watched = run_program(
      seed, repeated, {.is_telling = is_telling, .is_keeping = true, .is_watched = true});
  if (!watched.violation.empty()) return watched.violation;
  return plain.story_hash == watched.story_hash ? "" : "watching changes no order of events";
}

std::string check_seed(std::uint64_t seed, Tally& tally, bool is_telling) {
  std::size_t before = support::sanitized_bytes();
  std::string violation = check_story(seed, tally, is_telling);
  if (!violation.empty() || support::sanitized_bytes() <= before) return violation;
  // What is made once for the whole process does not come back in a second run.
  Tally repeated;
  before = support::sanitized_bytes();
  check_story(seed, repeated, false);
  return support::sanitized_bytes() > before ? "all memory is freed" : "";
}

TEST(Model, random_programs_keep_every_property) {
  const std::uint64_t first = setting("SOLO_MODEL_SEED", 1);
  const std::uint64_t count = setting("SOLO_MODEL_COUNT", quick_slice);
  support::print_on_death(replay_line.data());
  Tally tally;
  int failures = 0;
  for (std::uint64_t seed = first; seed - first < count && failures < most_failures; ++seed) {
    std::snprintf(replay_line.data(), replay_line.size(),
                  "Replay with SOLO_MODEL_SEED=%llu SOLO_MODEL_COUNT=1\n",
                  static_cast<unsigned long long>(seed));
    support::die_after(seconds_until_hung);
    const std::string violation = check_seed(seed, tally, count == 1);
    if (violation.empty()) continue;
    ++failures;
    ADD_FAILURE() << "Broken: " << violation << ". " << replay_line.data();
  }
  support::die_after(0);
  replay_line = {};

  const std::pair<const char*, std::uint64_t> figures[] = {
      {"jobs done", tally.done},
      {"failed", tally.failed},
      {"cancelled", tally.cancelled},
      {"accumulator groups", tally.groups},
      {"cleanups and callbacks", tally.callbacks},
      {"releases", tally.releases},
      {"answers", tally.answers},
      {"deadlocks refused", tally.deadlocks},
      {"calls from callbacks", tally.reentries},
      {"loops destroyed midway", tally.shutdowns},
      {"children of nurseries", tally.nurslings},
      {"messages read", tally.messages},
      {"permits", tally.permits},
      {"remote calls", tally.remote_calls},
      {"batches spent", tally.spent_batches},
#if UINTPTR_MAX != UINT32_MAX  // Most are borrows, which the programs leave out there.
      {"misuses reported", tally.misuses},
#endif
  };
  for (const auto& [name, figure] : figures) {
    std::printf("%12llu %s\n", static_cast<unsigned long long>(figure), name);
    if (count >= quick_slice && failures == 0) {
      EXPECT_GT(figure, count / 50) << "The programs hardly reach this: " << name;
    }
  }
}

}  // namespace
}  // namespace model
