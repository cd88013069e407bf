#pragma once

#include <string>
#include <utility>

#include "solo/job.hpp"
#include "support/log.hpp"

namespace support {

/// An observer that logs each hook with the job's key: `start a`, `error a boom later`,
/// `log a TEXT`, `finish a Failed(boom)`, `answer a boom`.
class Recorder : public solo::JobAnswerer {
 public:
  explicit Recorder(Log& log) : log_(log) {}

  void on_start(const solo::AnyJob& job) override { log_("start " + to_string(job.key())); }
  void on_finish(const solo::AnyJob& job) override { add("finish ", job, job.outcome_text()); }
  void on_error(const solo::AnyJob& job, const solo::Failed& failure,
                solo::Answer answer) override {
    add("error ", job, text_of(failure) + " " + name_of(answer));
  }
  void on_log(const solo::AnyJob& job, const solo::LogMessage& message) override {
    add("log ", job, message.text());
  }
  void on_unanswered(const solo::AnyJob& job, const solo::Failed& failure) override {
    add("answer ", job, text_of(failure));
  }

 private:
  static std::string text_of(const solo::Failed& failure) {
    const auto* cancelled = failure.get_if<solo::Cancelled>();
    return cancelled != nullptr ? to_string(*cancelled) : failure.message();
  }
  static const char* name_of(solo::Answer answer) {
    if (answer == solo::Answer::answered) return "answered";
    if (answer == solo::Answer::later) return "later";
    return answer == solo::Answer::never ? "never" : "cancellation";
  }
  void add(const char* hook, const solo::AnyJob& job, const std::string& rest) {
    log_(hook + to_string(job.key()) + " " + rest);
  }

  Log& log_;
};

}  // namespace support
