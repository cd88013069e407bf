#include "solo/view/status.hpp"

#include <array>
#include <memory>
#include <ostream>
#include <utility>

namespace solo {
namespace {

JobStatus status_after(const AnyOutcome& outcome) {
  using enum JobStatus::Phase;
  if (outcome.is_failed()) return {.phase = failed, .failure = outcome.failed()};
  if (outcome.is_cancelled()) return {.phase = cancelled, .cancellation = outcome.cancelled()};
  return {.phase = done};
}

Subscription wake_for_jobs(const WeakController& controller, Key key, Callback<void()> wake) {
  return controller->subscribe_to_jobs(std::move(key),
                                       [wake = std::move(wake)](const AnyJob& /*job*/) { wake(); });
}

/// It asks the controller what is under way, and so cannot be left saying that something is.
class StatusOrigin final : public detail::RereadOrigin<JobStatus> {
 public:
  StatusOrigin(const AnyController& source, Key key)
      : RereadOrigin(source.weak()),
        key_(std::move(key)),
        ends_(source.subscribe_to_jobs(key_, [this](const AnyJob& job) {
          if (job.is_finished()) last_ = status_after(*job.outcome());
        })) {}

  void connect(const Callback<void()>& wake, std::vector<Subscription>& sources) const override {
    sources.push_back(wake_for_jobs(controller(), key_, wake));
  }
  JobStatus read() const override {
    const AnyJob job = controller()->find_job(key_);
    if (!job) return last_;
    // One that has finished keeps its place while its state handler runs.
    const bool has_place = job.is_running() || job.is_finished();
    return {.phase = has_place ? JobStatus::Phase::running : JobStatus::Phase::queued};
  }

 private:
  Key key_;
  JobStatus last_;
  /// It comes before any listener's, and so hears first.
  Subscription ends_;
};

class ActivityOrigin final : public detail::RereadOrigin<Activity> {
 public:
  ActivityOrigin(WeakController source, Callback<Activity()> read) noexcept
      : RereadOrigin(std::move(source)), read_(std::move(read)) {}

  void connect(const Callback<void()>& wake, std::vector<Subscription>& sources) const override {
    sources.push_back(wake_for_jobs(controller(), {}, wake));
  }
  Activity read() const override { return read_(); }

 private:
  Callback<Activity()> read_;
};

}  // namespace

std::string JobStatus::message() const {
  if (failure) return failure->message();
  return cancellation ? cancellation->reason().name() : std::string();
}

bool JobStatus::operator==(const JobStatus& other) const {
  const auto text = [](const std::optional<Cancelled>& why) { return why ? to_string(*why) : ""; };
  return phase == other.phase && failure == other.failure &&
         text(cancellation) == text(other.cancellation);
}

std::string to_string(const JobStatus& status) {
  constexpr std::array names{"idle", "queued", "running", "done", "failed: ", "cancelled: "};
  return names[static_cast<std::size_t>(status.phase)] + status.message();
}

std::ostream& operator<<(std::ostream& out, const JobStatus& status) {
  return out << to_string(status);
}

Selection<JobStatus> status_of(const AnyController& controller, Key key) {
  if (!key.has_value()) throw ArgumentError("status_of needs a key; activity_of covers all jobs");
  return detail::Selections::of<JobStatus>(
      std::make_shared<StatusOrigin>(controller, std::move(key)));
}

Selection<Activity> activity_of(const AnyController& controller) {
  return detail::select_activity(controller.weak(),
                                 [source = controller.weak()] { return source->activity(); });
}

Selection<Activity> detail::select_activity(WeakController controller, Callback<Activity()> read) {
  return Selections::of<Activity>(
      std::make_shared<ActivityOrigin>(std::move(controller), std::move(read)));
}

}  // namespace solo
