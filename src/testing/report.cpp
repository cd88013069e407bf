// How a report prints.

#include <ostream>

#include "solo/testing/explore.hpp"

namespace solo::testing {
namespace {

std::string counted(std::size_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string finding_text(const Report& report) {
  const Finding& finding = *report.finding;
  std::string text = "The scenario fails ";
  if (finding.interventions.empty()) {
    text += "with no intervention";
  } else {
    text += "after " + counted(finding.interventions.size(), "intervention");
    if (finding.is_minimal) text += ", and never with fewer";
  }
  if (report.random_runs != 0)
    text += " (found at random, seed " + std::to_string(report.seed) + ")";
  return text + ":\n" + finding.story + "Replay it with {.replay = \"" + finding.token + "\"}.\n";
}

std::string coverage_text(const Report& report) {
  std::string text = counted(report.runs, "run") + " passed";
  if (report.is_complete) return text + ": exhaustive, as there is no other run.\n";
  if (report.exhaustive_depth) {
    text += ": exhaustive up to " + counted(*report.exhaustive_depth, "intervention");
  }
  if (report.random_runs != 0) {
    text += ", with " + std::to_string(report.random_runs) + " at random (seed " +
            std::to_string(report.seed) + ")";
  }
  return text + ".\n";
}

}  // namespace

std::string to_string(const Report& report) {
  std::string text = report.finding ? finding_text(report) : coverage_text(report);
  for (const std::string& warning : report.warnings) text += "Warning: " + warning + ".\n";
  return text;
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  return out << to_string(report);
}

}  // namespace solo::testing
