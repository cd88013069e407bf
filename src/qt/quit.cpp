#include "solo/qt/quit.hpp"

#include <QCoreApplication>
#include <QEvent>
#include <QEventLoop>
#include <QPointer>
#include <QThread>
#include <QTimer>
#include <algorithm>
#include <vector>

#include "solo/job/spawn.hpp"
#include "solo/qt/detail/wait.hpp"
#include "solo/qt/loop.hpp"
#include "solo/thread/completer.hpp"

namespace solo {
namespace detail {
namespace {

Task<> await_ends(std::vector<AnyJob> jobs) {
  for (const AnyJob& job : jobs) {
    const auto listen = [&job](Completer<> ended) { job.when_finished([ended] { ended(); }); };
    co_await from_callback(listen);
  }
}

/// A job that ends once those that the controller has now are over.
Job<> follow_backlog(AnyController& controller) {
  std::vector<AnyJob> jobs;
  const Pending pending = controller.pending();
  for (const PendingEntry& entry : pending.entries) {
    if (entry.job) jobs.push_back(entry.job);
    jobs.insert(jobs.end(), entry.queued.begin(), entry.queued.end());
  }
  return solo::spawn(controller.loop(), [jobs = std::move(jobs)](JobContext) mutable {
    return await_ends(std::move(jobs));
  });
}

Job<> flush_and_follow(AnyController& controller) {
  controller.flush_accumulators();
  return follow_backlog(controller);
}

QuitStep closing(CloseMode mode) {
  return [mode](AnyController& controller) {
    controller.close(mode);
    return follow_backlog(controller);
  };
}

Job<> report_and_cancel(AnyController& controller) {
  if (const Pending pending = controller.pending()) {
    qCCritical(qt_log, "quitting ran out of time, and cancels what %s still had to do\n%s",
               controller.controller_name().c_str(), to_string(pending).c_str());
  }
  return closing(CloseMode::cancel)(controller);
}

/// Handles events until `is_over` or the deadline, and returns whether it is over. Unlike a
/// `QEventLoop` it is not ended by another `exit()`.
template <class F>
bool handle_events_until(TimePoint deadline, F is_over) {
  QTimer look;  // The controllers of other threads send this one no event.
  look.start(std::chrono::milliseconds(2));
  while (!is_over()) {
    if (Clock::now() >= deadline) return false;
    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
  return true;
}

/// False after an `exit()` that came before `exec()`, which announces a quit that does not happen.
bool are_event_loops_ending() {
  QEventLoop probe;
  QTimer::singleShot(0, &probe, &QEventLoop::quit);
  return probe.exec() == -1;
}

/// Closes controllers, which may need each other until the last has drained.
class JointClose {
 public:
  explicit JointClose(std::vector<QuitEntry> entries) : entries_(std::move(entries)) {
    for (const QuitEntry& entry : entries_) limit_ = std::max(limit_, entry.limit);
  }

  /// Returns whether they closed in time.
  bool run() const {
    const TimePoint deadline = time_after(Clock::now(), limit_);
    for (const QuitEntry& entry : entries_) {
      if (entry.mode == CloseMode::cancel) entry.take_step(closing(entry.mode));
    }
    // Each round lets work pass on to one more controller. Waiting until all are idle would never
    // end for one that keeps itself busy.
    for (std::size_t round = 1; round < entries_.size(); ++round) {
      if (!await_backlogs(deadline)) break;
    }
    for (const QuitEntry& entry : entries_) entry.take_step(closing(entry.mode));
    if (await_closed(deadline)) return true;
    give_up();
    return false;
  }

 private:
  /// Returns false if time has run out.
  bool await_backlogs(TimePoint deadline) const {
    std::vector<RemoteJob<>> backlogs;
    backlogs.reserve(entries_.size());
    for (const QuitEntry& entry : entries_) {
      const bool flushes = entry.mode == CloseMode::flush;
      backlogs.push_back(entry.take_step(flushes ? &flush_and_follow : &follow_backlog));
    }
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      // A controller that its owner has dropped takes no call, and is closing.
      const auto is_over = [&] {
        return entries_[i].closed.is_finished() ||
               (backlogs[i].is_finished() && backlogs[i].wait().is_done());
      };
      if (!handle_events_until(deadline, is_over)) return false;
    }
    return true;
  }

  static bool is_closed(const QuitEntry& entry) { return entry.closed.is_finished(); }

  bool await_closed(TimePoint deadline) const {
    return handle_events_until(deadline,
                               [this] { return std::ranges::all_of(entries_, is_closed); });
  }

  void give_up() const {
    for (const QuitEntry& entry : entries_) entry.take_step(&report_and_cancel);
    await_closed(time_after(Clock::now(), limit_));
    for (const QuitEntry& entry : entries_) {
      if (is_closed(entry)) continue;
      qCCritical(qt_log, "quitting no longer waits for the controller given at %s:%u",
                 entry.where.file_name(), static_cast<unsigned>(entry.where.line()));
    }
  }

  std::vector<QuitEntry> entries_;
  Duration limit_{};
};

/// The application's controllers, and the moment at which they are closed.
class QuitList final : public QObject {
 public:
  static QuitList& instance() {
    QCoreApplication* const application = QCoreApplication::instance();
    if (application == nullptr) throw StateError("closing at quit needs the application object");
    require_local(application);
    static QPointer<QuitList> list;
    if (!list) list = new QuitList(*application);
    return *list;
  }

  void add(QuitEntry entry) {
    // Windows may come and go for as long as the program runs.
    if (entries_.size() == entries_.capacity()) drop_closed();
    entries_.push_back(std::move(entry));
    was_in_time_ = true;
  }

  bool close_all() {
    for (drop_closed(); !entries_.empty(); drop_closed()) {
      if (!JointClose(std::exchange(entries_, {})).run()) was_in_time_ = false;
    }
    delete_spared_windows();
    return was_in_time_;
  }

 private:
  explicit QuitList(QCoreApplication& application) : QObject(&application) {
    connect(&application, &QCoreApplication::aboutToQuit, this, [this] {
      parent()->installEventFilter(this);
      close_at_end_of_exec();
    });
  }

  /// `aboutToQuit` may come from inside the job that called `quit()`, or above one that is blocked
  /// in a dialog. Deferred deletions are the last thing that `exec()` does, once all have returned.
  void close_at_end_of_exec() {
    auto* const last = new QObject(this);
    connect(last, &QObject::destroyed, this, [this] {
      if (thread()->loopLevel() == 0) return static_cast<void>(close_all());
      are_event_loops_ending() ? close_at_end_of_exec() : delete_spared_windows();
    });
    last->deleteLater();
  }

  /// A window that quitting has closed would take its controller with it, and cut the drain short.
  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() != QEvent::DeferredDelete) return false;
    if (!watched->isWidgetType() && !watched->isWindowType()) return false;
    spared_.emplace_back(watched);
    return true;
  }

  void delete_spared_windows() {
    parent()->removeEventFilter(this);
    for (const QPointer<QObject>& window : std::exchange(spared_, {})) delete window;
  }

  void drop_closed() {
    std::erase_if(entries_, [](const QuitEntry& entry) { return entry.closed.is_finished(); });
  }

  std::vector<QuitEntry> entries_;
  std::vector<QPointer<QObject>> spared_;
  bool was_in_time_ = true;
};

}  // namespace

void add_quit_entry(QuitEntry entry) {
  if (entry.limit <= Duration::zero()) throw ArgumentError("the limit of a quit must be positive");
  QuitList::instance().add(std::move(entry));
}

}  // namespace detail

bool finish_quitting() {
  if (detail::this_thread().loop != nullptr) {
    throw Deadlock(
        "deadlock: finish_quitting would wait for the job that calls it. "
        "Call QCoreApplication::quit() there.");
  }
  return detail::QuitList::instance().close_all();
}

}  // namespace solo
