#include "solo/diagnostics/trace_recorder.hpp"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <fstream>
#include <system_error>
#include <unordered_map>

#include "controller/controller_core.hpp"
#include "diagnostics/census.hpp"
#include "diagnostics/trace.hpp"
#include "diagnostics/wording.hpp"
#include "job/support.hpp"

namespace solo {

class TraceRecorder::Core final : detail::Probe {
  using ControllerCore = detail::ControllerCore;
  using JobCore = detail::JobCore;
  using Event = detail::TraceEvent;

 public:
  Core(Loop& host, TraceOptions options) : Probe(detail::core_of(host)), options_(options) {
    for (const auto& scope : detail::scopes_of(detail::core_of(host))) adopt_present(*scope);
  }

  const Core& checked() const {
    if (loop() != nullptr) loop()->require_own_thread();
    return *this;
  }
  std::size_t size() const noexcept { return events_.size(); }
  std::uint64_t dropped() const noexcept { return dropped_; }

  void write(std::ostream& out, void (*writer)(std::ostream&, const detail::TraceLayout&)) const {
    std::vector<Event> unfinished;
    const Duration time = loop() != nullptr ? now() : Duration::zero();
    for (const auto& [job, event] : live_) unfinished.emplace_back(event).end = time;
    std::ranges::sort(unfinished, {}, &Event::number);

    std::vector<const Event*> all;
    for (const Event& event : events_) all.push_back(&event);
    for (const Event& event : unfinished) all.push_back(&event);
    writer(out, detail::lay_out(all, dropped_));
  }

 private:
  struct Seen {
    std::string name;
    std::uint64_t instance;
    bool is_closed = false;
  };

  /// Takes in what was under way before the recording began.
  void adopt_present(detail::Scope& scope) {
    detail::LaneCore* const lane = detail::lane_in(scope);
    if (lane != nullptr && lane == &lane->controller() && lane->controller().user() != nullptr) {
      on_create(lane->controller());
    }
    for (const auto& job : detail::running_in(scope)) {
      if (job->has_started()) on_start(*job);
    }
    if (lane == nullptr) return;
    detail::Vector<detail::Ref<JobCore>> queued;
    lane->list_queued(queued);
    for (const auto& job : queued) on_queued(*job);
  }

  void on_queued(JobCore& job) override { entry_of(job).queued = now(); }

  void on_start(JobCore& job) override {
    Event& event = entry_of(job);
    event.start = now();
    const auto parent = live_.find(job.parent);
    if (parent != live_.end()) event.parent = parent->second.number;
  }

  void on_finish(JobCore& job) override {
    entry_of(job);
    Event event = std::move(live_.extract(&job).mapped());
    event.kind = job.is_cancelled() ? Event::Kind::cancelled
                 : job.has_failed() ? Event::Kind::failed
                                    : Event::Kind::done;
    event.note = clip(detail::text_or_threw("outcome", [&job] { return job.outcome_text(); }));
    event.end = now();
    keep(std::move(event));
  }

  void on_cancel(JobCore& job, const Cancelled& request, detail::Verdict verdict) override {
    // The outcomes tell of these well enough.
    const bool is_inherited = job.parent != nullptr && job.parent->is_cancelled();
    if (verdict == detail::Verdict::before_start) return;
    if (verdict == detail::Verdict::accepted && is_inherited) return;
    const char* const fate = verdict == detail::Verdict::refused ? ", refused"
                             : verdict == detail::Verdict::held  ? ", held"
                                                                 : "";
    mark(Event::Kind::cancel, *job.scope, detail::text_of(request) + fate, &job);
  }

  void on_error(JobCore& job, const Failed& failure) override {
    mark(Event::Kind::error, *job.scope, failure.message(), &job);
  }

  void on_log(JobCore& job, const LogMessage& message) override {
    mark(Event::Kind::log, *job.scope,
         detail::text_or_threw("message", [&message] { return message.text(); }), &job);
  }

  void on_create(ControllerCore& controller) override {
    controllers_.insert_or_assign(&controller,
                                  Seen{clip(detail::short_name(controller.type)), ++instances_,
                                       controller.stage() == detail::Stage::finished});
    mark(Event::Kind::state, controller, AnyState(controller.state.current()).text(), nullptr);
  }

  void on_change(ControllerCore& controller, const AnyTransition& change) override {
    mark(Event::Kind::state, controller, change.current.text(),
         detail::Access::core(change.job).get());
  }

  void on_closing(ControllerCore& controller) override {
    const bool drains = controller.stage() == detail::Stage::draining;
    mark(Event::Kind::close, controller, drains ? "draining" : "closing", nullptr);
  }

  void on_closed(ControllerCore& controller) override {
    const auto seen = controllers_.find(&controller);
    if (seen == controllers_.end() || std::exchange(seen->second.is_closed, true)) return;
    mark(Event::Kind::close, controller, "closed", nullptr);
  }

  void on_delete(ControllerCore& controller) override { controllers_.erase(&controller); }

  Duration now() const noexcept { return loop()->now() - origin_; }
  std::string clip(std::string_view text) const {
    return detail::clipped_text(text, options_.max_text);
  }

  Event event_in(detail::Scope& scope) const {
    Event event;
    const detail::LaneCore* const lane = detail::lane_in(scope);
    if (lane == nullptr) return event;
    if (lane->name() != nullptr) event.lane = clip(*lane->name());
    if (const auto seen = controllers_.find(&lane->controller()); seen != controllers_.end()) {
      event.controller = seen->second.name;
      event.instance = seen->second.instance;
    } else {
      event.controller = clip(detail::short_name(lane->controller().type));
    }
    return event;
  }

  Event& entry_of(JobCore& job) {
    if (const auto found = live_.find(&job); found != live_.end()) return found->second;
    Event event = event_in(*job.scope);
    event.title = clip(job.name());
    event.made_at = job.where;
    event.number = ++jobs_;
    return live_.emplace(&job, std::move(event)).first->second;
  }

  void mark(Event::Kind kind, detail::Scope& scope, std::string_view title, const JobCore* job) {
    Event event = event_in(scope);
    event.kind = kind;
    event.title = clip(title);
    if (job != nullptr) event.note = clip(job->name());
    event.end = now();
    keep(std::move(event));
  }

  void keep(Event&& event) {
    if (events_.size() == options_.capacity) {
      events_.pop_front();
      ++dropped_;
    }
    events_.push_back(std::move(event));
  }

  TraceOptions options_;
  TimePoint origin_ = loop()->now();
  std::deque<Event> events_;
  std::unordered_map<const JobCore*, Event> live_;
  std::unordered_map<const ControllerCore*, Seen> controllers_;
  std::uint64_t dropped_ = 0;
  std::uint64_t jobs_ = 0;
  std::uint64_t instances_ = 0;
};

TraceRecorder::TraceRecorder(Loop& loop, TraceOptions options) {
  if (options.capacity == 0) throw ArgumentError("a trace's capacity must be at least 1");
  if (options.max_text < 4) throw ArgumentError("a trace's max_text must be at least 4");
  core_ = std::make_unique<Core>(loop, options);
}

TraceRecorder::~TraceRecorder() = default;

std::size_t TraceRecorder::size() const { return core_->checked().size(); }

std::uint64_t TraceRecorder::dropped() const { return core_->checked().dropped(); }

void TraceRecorder::write_json(std::ostream& out) const {
  core_->checked().write(out, &detail::write_trace_json);
}

void TraceRecorder::write_html(std::ostream& out) const {
  core_->checked().write(out, &detail::write_trace_html);
}

void TraceRecorder::save(const std::filesystem::path& file) const {
  const Core& core = core_->checked();
  errno = 0;
  std::ofstream out(file, std::ios::binary);
  if (out) {
    const bool is_page = file.extension() == ".html";
    core.write(out, is_page ? &detail::write_trace_html : &detail::write_trace_json);
    out.close();
  }
  if (out) return;
  throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                          "cannot write the trace to " + file.string());
}

}  // namespace solo
