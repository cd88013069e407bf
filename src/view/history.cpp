#include "solo/view/history.hpp"

#include <deque>
#include <exception>
#include <utility>

#include "solo/controller/listener_list.hpp"

namespace solo {
namespace {

class RecordedStep final : public detail::UndoStep {
 public:
  RecordedStep(Callback<void()> undo, Callback<void()> redo) noexcept
      : undo_(std::move(undo)), redo_(std::move(redo)) {}

  void undo() override { undo_(); }
  void redo() override { redo_(); }
  bool absorb(UndoStep& step) override {
    const auto* const next = dynamic_cast<RecordedStep*>(&step);
    if (next != nullptr) redo_ = next->redo_;
    return next != nullptr;
  }

 private:
  Callback<void()> undo_;
  Callback<void()> redo_;
};

/// Calls `action` with the flag set.
template <class F>
std::exception_ptr error_of_step(bool& is_in_step, const F& action) noexcept {
  const bool was_in_step = std::exchange(is_in_step, true);
  std::exception_ptr error;
  try {
    action();
  } catch (...) {
    error = std::current_exception();
  }
  is_in_step = was_in_step;
  return error;
}

}  // namespace

class History::Core final : public detail::RereadOrigin<HistoryState> {
 public:
  enum class Direction : bool { back, forward };

  Core(const AnyController& owner, const HistoryOptions& options)
      : RereadOrigin(owner.weak()), options_(options), listeners_(controller()) {
    if (options.limit == 0) throw ArgumentError("the limit of a history must be at least 1");
    if (options.merge_within && *options.merge_within < Duration::zero()) {
      throw ArgumentError("merge_within must not be negative");
    }
  }

  void connect(const Callback<void()>& wake, std::vector<Subscription>& sources) const override {
    sources.push_back(listeners_.add(wake));
  }
  HistoryState read() const override {
    HistoryState state{{}, position_, clean_position_};
    for (const Entry& entry : entries_) state.texts.push_back(entry.options.text);
    return state;
  }
  std::size_t size() const noexcept { return entries_.size(); }
  std::size_t position() const noexcept { return position_; }

  void add(StepOptions options, std::unique_ptr<detail::UndoStep> step) {
    if (is_in_step_ || !is_live()) return;
    const TimePoint now = controller()->loop().now();
    if (!may_merge(options.merge_key, now) || !entries_.back().step->absorb(*step)) {
      push({std::move(options), std::move(step)});
    }
    last_added_ = now;
    listeners_.call_all();
  }

  void write(const WeakController& written, StepOptions options, const Write& make) {
    const std::uint64_t revision = written->revision();
    std::unique_ptr<detail::UndoStep> step;
    const std::exception_ptr error = error_of_step(is_in_step_, [&] { make(step); });
    // A write stands if it was only its publishing that threw.
    const bool stands = !error || (written.get() != nullptr && written->revision() != revision);
    if (step && stands) add(std::move(options), std::move(step));
    if (error) std::rethrow_exception(error);
  }

  bool step(Direction direction) {
    require_outside_step("undo or redo");
    const bool goes_back = direction == Direction::back;
    if (position_ == (goes_back ? 0 : entries_.size()) || !is_live()) return false;
    seal();
    const std::exception_ptr error = error_of_step(is_in_step_, [&] {
      goes_back ? entries_[position_ - 1].step->undo() : entries_[position_].step->redo();
    });
    if (error) std::rethrow_exception(error);
    goes_back ? --position_ : ++position_;
    listeners_.call_all();
    return true;
  }

  void seal() noexcept { last_added_.reset(); }
  void mark_clean() {
    seal();
    clean_position_ = position_;
    listeners_.call_all();
  }
  void clear() {
    require_outside_step("clear");
    const std::deque<Entry> forgotten = std::exchange(entries_, {});
    seal();
    clean_position_ = clean_position_ == position_ ? std::optional<std::size_t>(0) : std::nullopt;
    position_ = 0;
    listeners_.call_all();
  }

 private:
  struct Entry {
    StepOptions options;
    std::unique_ptr<detail::UndoStep> step;
  };

  /// Steps may have captured the controller, and write to it.
  bool is_live() const { return is_readable() && !controller()->is_finished(); }
  void require_outside_step(const char* call) const {
    if (!is_in_step_) return;
    throw StateError(std::string(call) + " was called from inside a step of the same history");
  }

  bool may_merge(const Key& key, TimePoint now) const {
    if (!last_added_ || !key.has_value() || key != entries_.back().options.merge_key) return false;
    return !options_.merge_within || now - *last_added_ <= *options_.merge_within;
  }

  void push(Entry entry) {
    entries_.push_back(std::move(entry));
    entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(position_), entries_.end() - 1);
    if (clean_position_ > position_) clean_position_.reset();
    ++position_;
    if (entries_.size() <= options_.limit) return;
    entries_.pop_front();
    --position_;
    if (clean_position_ == 0U) clean_position_.reset();
    if (clean_position_) --*clean_position_;
  }

  HistoryOptions options_;
  mutable ListenerList listeners_;
  std::deque<Entry> entries_;
  std::size_t position_ = 0;
  std::optional<std::size_t> clean_position_ = 0;
  /// Set while the last step is open to merging.
  std::optional<TimePoint> last_added_;
  bool is_in_step_ = false;
};

History::History(const AnyController& controller, const HistoryOptions& options)
    : core_(std::make_shared<Core>(controller, options)) {}

// Each call has an owner of its own, since a step or a listener may destroy this handle.
std::shared_ptr<History::Core> History::core() const {
  if (!core_) throw StateError("this History was moved from");
  // For its check of the thread.
  static_cast<void>(core_->is_readable());
  return core_;
}

void History::record(StepOptions options, Callback<void()> undo, Callback<void()> redo) const {
  if (!undo || !redo) throw ArgumentError("a step of a history needs both an undo and a redo");
  core()->add(std::move(options), std::make_unique<RecordedStep>(std::move(undo), std::move(redo)));
}

void History::write(const WeakController& written, StepOptions options, const Write& make) const {
  core()->write(WeakController(written), std::move(options), make);
}

bool History::undo() const { return core()->step(Core::Direction::back); }

bool History::redo() const { return core()->step(Core::Direction::forward); }

void History::go_to(std::size_t position) const {
  const std::shared_ptr<Core> history = core();
  if (position > history->size()) {
    throw ArgumentError("a history of " + std::to_string(history->size()) +
                        " steps has no position " + std::to_string(position));
  }
  while (history->position() > position && history->step(Core::Direction::back)) continue;
  while (history->position() < position && history->step(Core::Direction::forward)) continue;
}

void History::seal() const { core()->seal(); }

void History::mark_clean() const { core()->mark_clean(); }

void History::clear() const { core()->clear(); }

Selection<HistoryState> History::state() const {
  return detail::Selections::of<HistoryState>(core());
}

}  // namespace solo
