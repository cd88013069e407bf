#include "solo/job/observer.hpp"

#include <algorithm>
#include <utility>

#include "job/support.hpp"
#include "solo/job/any_job.hpp"

namespace solo {
namespace {

class ObserverList final : public JobObserver {
 public:
  /// Adds the observer, or the members of a list.
  void add(const std::shared_ptr<JobObserver>& observer) {
    if (!observer) throw ArgumentError("JobObserver::all was given a null observer");
    if (const auto* list = dynamic_cast<const ObserverList*>(observer.get())) {
      for (const auto& member : list->members_) add(member);
      return;
    }
    if (std::ranges::count(members_, observer) != 0) {
      throw ArgumentError("JobObserver::all was given the same observer twice");
    }
    if (auto* answers = dynamic_cast<JobAnswerer*>(observer.get())) {
      if (std::exchange(answerer, answers) != nullptr) {
        throw ArgumentError(
            "JobObserver::all was given two answerers, and an error has one answer");
      }
    }
    members_.push_back(observer);
  }

  void on_start(const AnyJob& job) override { tell(&JobObserver::on_start, job); }
  void on_finish(const AnyJob& job) override { tell(&JobObserver::on_finish, job); }
  void on_error(const AnyJob& job, const Failed& failure, Answer answer) override {
    tell(&JobObserver::on_error, job, failure, answer);
  }
  void on_log(const AnyJob& job, const LogMessage& message) override {
    tell(&JobObserver::on_log, job, message);
  }

  JobAnswerer* answerer = nullptr;

 private:
  template <class Hook, class... Args>
  void tell(Hook hook, const AnyJob& job, const Args&... args) const {
    for (const auto& member : members_) {
      detail::isolate(*detail::job_of(job)->loop, [&] { (*member.*hook)(job, args...); });
    }
  }

  std::vector<std::shared_ptr<JobObserver>> members_;
};

}  // namespace

std::shared_ptr<JobObserver> JobObserver::all(std::vector<std::shared_ptr<JobObserver>> members) {
  auto list = std::make_shared<ObserverList>();
  for (const auto& member : members) list->add(member);
  return list;
}

void JobAnswerer::on_unanswered(const AnyJob& job, const Failed& failure) {
  detail::job_of(job)->loop->report_uncaught(failure);
}

JobAnswerer* detail::answerer_in(JobObserver* observer) noexcept {
  if (const auto* list = dynamic_cast<ObserverList*>(observer)) return list->answerer;
  return dynamic_cast<JobAnswerer*>(observer);
}

}  // namespace solo
