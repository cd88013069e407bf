#include "solo/diagnostics/watchdog.hpp"

#include <cstdio>
#include <list>
#include <ostream>
#include <unordered_map>

#include "controller/controller_core.hpp"
#include "diagnostics/wording.hpp"
#include "job/support.hpp"

namespace solo {

class Watchdog::Core final : detail::Probe, detail::Timer {
  using JobCore = detail::JobCore;
  using ControllerCore = detail::ControllerCore;

 public:
  Core(Loop& host, Duration limit, Callback<void(const Stall&)> report)
      : Probe(detail::core_of(host)), limit_(limit), report_(std::move(report)) {}
  ~Core() override {
    if (is_armed()) loop()->disarm(*this);
  }

 private:
  /// A job or a controller. It is forgotten when that ends.
  struct Watch {
    const void* subject() const noexcept {
      return job != nullptr ? job : static_cast<const void*>(controller);
    }

    JobCore* job;
    ControllerCore* controller;
    TimePoint due;
  };

  void on_cancel(JobCore& job, const Cancelled& /*request*/, detail::Verdict verdict) override {
    if (verdict != detail::Verdict::accepted && verdict != detail::Verdict::held) return;
    // A cancelled parent ends after its children, so it is watched for them.
    if (job.parent == nullptr || !by_subject_.contains(job.parent) || !job.parent->is_cancelled()) {
      watch(&job, nullptr);
    } else {
      by_subject_.try_emplace(&job, watches_.end());
    }
  }
  void on_failed_early(JobCore& job) override { watch(&job, nullptr); }
  void on_finish(JobCore& job) override { forget(&job); }
  void on_closing(ControllerCore& controller) override { watch(nullptr, &controller); }
  void on_closed(ControllerCore& controller) override { forget(&controller); }
  void on_delete(ControllerCore& controller) override { forget(&controller); }

  void watch(JobCore* job, ControllerCore* controller) {
    if (loop()->is_shut_down()) return;
    const Watch added{job, controller, time_after(loop()->now(), limit_)};
    const auto [entry, is_new] = by_subject_.try_emplace(added.subject(), watches_.end());
    if (is_new) entry->second = watches_.insert(watches_.end(), added);
    review_timer();
  }

  void forget(const void* subject) noexcept {
    const auto entry = by_subject_.find(subject);
    if (entry == by_subject_.end()) return;
    if (entry->second != watches_.end()) watches_.erase(entry->second);
    by_subject_.erase(entry);
    review_timer();
  }

  void review_timer() noexcept {
    if (watches_.empty() || loop()->is_shut_down()) {
      if (is_armed()) loop()->disarm(*this);
    } else if (!is_armed() || deadline() != watches_.front().due) {
      loop()->arm_at(*this, watches_.front().due);
    }
  }

  // A close that waits for a reader of states can outlast the loop.
  void on_loop_end() noexcept override { home_->disarm(*this); }

  std::string complaint(const Watch& late) const {
    const std::string span = detail::duration_text(limit_);
    if (late.job == nullptr) {
      return detail::short_name(late.controller->type) + " has been closing for " + span;
    }
    const bool was_asked = late.job->is_cancelled() || !late.job->has_failed();
    return late.job->name() + (was_asked ? " was asked to cancel " : " failed ") + span +
           " ago and has not ended";
  }

  void expire() noexcept override {
    detail::isolate(*loop(), [this] {
      Stall stall;
      while (!watches_.empty() && watches_.front().due <= loop()->now()) {
        const Watch late = watches_.front();
        watches_.pop_front();
        by_subject_[late.subject()] = watches_.end();
        stall.overdue.push_back(complaint(late));
      }
      review_timer();
      stall.jobs = live_jobs(*loop()->host());
      // A copy, since the report may destroy the watchdog.
      if (const auto report = report_) return report(stall);
      std::fprintf(stderr, "solo: %s", to_string(stall).c_str());
    });
  }

  detail::LoopCore* home_ = loop();
  Duration limit_;
  Callback<void(const Stall&)> report_;
  /// In the order in which they fall due.
  std::list<Watch> watches_;
  /// It gives the end of the list for what has been reported, or is watched through its parent.
  std::unordered_map<const void*, std::list<Watch>::iterator> by_subject_;
};

Watchdog::Watchdog(Loop& loop, Timeout limit, Callback<void(const Stall&)> report) {
  if (!limit || *limit <= Duration::zero()) {
    throw ArgumentError("a watchdog needs a positive limit");
  }
  track_ages(loop);
  core_ = std::make_unique<Core>(loop, *limit, std::move(report));
}

Watchdog::~Watchdog() = default;

std::string to_string(const Stall& stall) {
  std::string text;
  for (const std::string& line : stall.overdue) text += line + "\n";
  return text + to_string(stall.jobs);
}

std::ostream& operator<<(std::ostream& out, const Stall& stall) { return out << to_string(stall); }

}  // namespace solo
