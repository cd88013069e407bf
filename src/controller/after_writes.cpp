#include "controller/after_writes.hpp"

#include <memory>
#include <utility>

#include "controller/controller_core.hpp"

namespace solo {
namespace detail {

constinit thread_local WritesInProgress writes_in_progress;

/// An action that waits for the end of the outermost write. It is also posted, since a listener
/// may spin a nested event loop for as long as a dialog is open.
class AfterWrites final : public Work, public StackLink<AfterWrites>, public Pooled {
 public:
  AfterWrites(WeakController controller, Callback<void()> action) noexcept
      : controller_(std::move(controller)), action_(std::move(action)) {}

  void run() noexcept override {
    const std::unique_ptr<AfterWrites> self(this);
    unlink_if_linked();
    unstack();
    try {
      action_();
    } catch (...) {
      controller_.report(std::current_exception());
    }
  }

 private:
  WeakController controller_;
  Callback<void()> action_;
};

void WritesInProgress::run_waiting() noexcept {
  Stack<AfterWrites> oldest_first;
  waiting.pour_into(oldest_first);
  while (AfterWrites* const action = oldest_first.pop()) action->run();
}

}  // namespace detail

void AnyController::after_writes(Callback<void()> action) const {
  detail::LoopCore& loop = core().loop();
  auto* const due = new detail::AfterWrites(weak(), std::move(action));
  if (detail::writes_in_progress.depth == 0) return due->run();
  detail::writes_in_progress.waiting.push(*due);
  loop.post(*due);
}

}  // namespace solo
