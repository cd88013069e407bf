#include "solo/qt/loop.hpp"

#include <QAbstractEventDispatcher>
#include <QBasicTimer>
#include <QCoreApplication>
#include <QEvent>
#include <QPointer>
#include <QThreadPool>
#include <algorithm>
#include <atomic>
#include <optional>
#include <string>

#include "qt/support.hpp"

namespace solo {

Q_LOGGING_CATEGORY(qt_log, "solo")

void detail::log_uncaught(const Failed& failure) {
  qCCritical(qt_log, "uncaught error: %s", full_report(failure).c_str());
}

namespace {

/// A loop's entry in the chain of its thread's loops.
class LoopEntry : public QObject {
 public:
  explicit LoopEntry(QtLoop& its_loop) : loop(its_loop), older_(std::exchange(newest, this)) {}
  ~LoopEntry() override {
    LoopEntry** link = &newest;
    while (*link != nullptr && *link != this) link = &(*link)->older_;
    if (*link == this) *link = older_;
  }

  /// A plain pointer, since a static loop outlives the objects of its thread.
  static inline thread_local LoopEntry* newest = nullptr;
  QtLoop& loop;

 private:
  LoopEntry* older_;
};

}  // namespace

/// Runs the loop's batches from posted events and one timer.
class QtLoop::Pump final : public LoopEntry {
 public:
  explicit Pump(QtLoop& its_loop) : LoopEntry(its_loop) {
    const auto* const dispatcher = QAbstractEventDispatcher::instance();
    if (dispatcher == nullptr) {
      throw StateError(
          "a QtLoop needs Qt's event loop: make it after the application object, "
          "or inside a running QThread");
    }
    // A batch does not wake its host, so a nested event loop must be noticed as it begins. Some
    // dispatchers begin with one of these signals, and some with the other.
    const auto notice_nesting = [this] {
      if (std::exchange(is_batch_innermost_, false)) wake();
    };
    connect(dispatcher, &QAbstractEventDispatcher::awake, this, notice_nesting);
    connect(dispatcher, &QAbstractEventDispatcher::aboutToBlock, this, notice_nesting);
  }

  void wake() {
    if (!is_posted_.exchange(true)) QCoreApplication::postEvent(this, new QEvent(QEvent::User));
  }

 private:
  void customEvent(QEvent* /*event*/) override {
    is_posted_ = false;
    take_turn();
  }

  void timerEvent(QTimerEvent* /*event*/) override {
    set_alarm(std::nullopt);
    take_turn();
  }

  void take_turn() {
    is_batch_innermost_ = true;
    const Backlog backlog = loop.run_batch();
    is_batch_innermost_ = false;
    if (backlog.ready) wake();
    set_alarm(backlog.deadline);
  }

  void set_alarm(std::optional<TimePoint> deadline) {
    using std::chrono::milliseconds;
    if (deadline && alarm_ && *alarm_ <= *deadline) return;
    alarm_ = deadline;
    if (!deadline) return timer_.stop();
    const Duration delay =
        std::clamp<Duration>(*deadline - Clock::now(), Duration::zero(), std::chrono::hours(24));
    timer_.start(static_cast<int>(std::chrono::ceil<milliseconds>(delay).count()), Qt::PreciseTimer,
                 this);
  }

  QBasicTimer timer_;
  std::optional<TimePoint> alarm_;
  std::atomic<bool> is_posted_ = false;
  bool is_batch_innermost_ = false;
};

QtLoop::QtLoop() : pump_(std::make_unique<Pump>(*this)) { on_uncaught(&detail::log_uncaught); }

QtLoop::~QtLoop() { shut_down(); }

QtLoop& QtLoop::current() {
  if (LoopEntry::newest == nullptr) {
    throw StateError("this thread has no solo::QtLoop: make one before the objects that need it");
  }
  return LoopEntry::newest->loop;
}

QObject* detail::loop_object() noexcept { return LoopEntry::newest; }

void detail::require_qt_loop(const Loop& loop, const char* what) {
  if (dynamic_cast<const QtLoop*>(&loop) != nullptr) return;
  throw StateError(std::string(what) + " can be awaited only by a job on a solo::QtLoop");
}

void QtLoop::wake() noexcept { pump_->wake(); }

void QtLoop::set_thread_pool(QThreadPool& pool) {
  set_blocking_pool([pool = QPointer(&pool)](Callback<void()> work) {
    if (pool) pool->start(std::function<void()>(std::move(work)));
  });
}

}  // namespace solo
