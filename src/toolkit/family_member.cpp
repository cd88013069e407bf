#include "solo/toolkit/family_member.hpp"

#include <utility>

#include "solo/job.hpp"

namespace solo::toolkit_detail {
namespace {

/// It starts within the call, so that nothing can cancel it first.
Job<> start_chore(Loop& loop, const char* name, Task<> task) {
  DeferredJob<> chore =
      deferred({.key = name, .cancellable = false},
               [task = std::move(task)](JobContext /*unused*/) mutable { return std::move(task); });
  chore.start(loop);
  return chore;
}

Task<> await_each(std::vector<Task<>> tasks) {
  for (Task<>& task : tasks) co_await task;
}

}  // namespace

FamilyMember::FamilyMember(Owned<AnyController> controller, Duration idle_for,
                           Callback<void(const FamilyMember&)> forget)
    : controller_(std::move(controller)),
      idle_for_(idle_for),
      forget_(std::move(forget)),
      jobs_(controller_->subscribe_to_jobs({}, [this](const AnyJob& job) {
        if (job.is_finished()) note_use();
      })) {}

FamilyMember::~FamilyMember() { dismissed_.set(); }

void FamilyMember::begin_lease() {
  // This throws on another thread, before the count is touched.
  static_cast<void>(controller_->is_closed());
  ++leases_;
}

void FamilyMember::end_lease() noexcept {
  static_cast<void>(controller_->is_closed());
  --leases_;
  try {
    note_use();
  } catch (const StateError&) {
    return;  // The loop is gone, and has closed the controller.
  } catch (const std::bad_alloc&) {
    return;  // It stays until the end of its next use.
  }
}

void FamilyMember::disband() noexcept {
  dismissed_.set();
  // Dropping the owner closes it too, but a lease puts that off.
  if (leases_ != 0) controller_->close();
}

void FamilyMember::note_use() {
  if (leases_ != 0 || dismissed_.is_set()) return;
  Loop& loop = controller_->loop();
  last_use_ = loop.now();
  if (is_watched_) return;
  start_chore(loop, "evict", evict_when_idle(weak_from_this(), dismissed_));
  is_watched_ = true;
}

std::optional<Duration> FamilyMember::time_left() const {
  if (leases_ != 0 || controller_->activity().is_busy()) return std::nullopt;
  return idle_for_ - (controller_->loop().now() - last_use_);
}

// It holds no count across a wait, so that the family alone says when the controller is dropped.
Task<> FamilyMember::evict_when_idle(std::weak_ptr<FamilyMember> weak, Event dismissed) {
  // Whoever has awaited the last job may have another for it.
  co_await yield();
  co_await yield();
  while (!dismissed.is_set()) {
    FamilyMember& member = *weak.lock();
    const std::optional<Duration> left = member.time_left();
    if (!left) {
      member.is_watched_ = false;
      co_return;
    }
    if (*left <= Duration::zero()) {
      Task<> closing = forget_after(member.controller_->close(CloseMode::drain), weak);
      co_return co_await closing;
    }
    co_await with_timeout(*left, dismissed.wait());
  }
}

Task<> FamilyMember::forget_after(Completion closed, std::weak_ptr<FamilyMember> weak) {
  co_await closed;
  if (const std::shared_ptr<FamilyMember> member = weak.lock()) member->forget_(*member);
}

Job<> FamilyMember::close_all(Loop& loop, const std::vector<std::shared_ptr<FamilyMember>>& members,
                              const Callback<Completion(AnyController&)>& close) {
  std::vector<Task<>> closings;
  closings.reserve(members.size());
  for (const std::shared_ptr<FamilyMember>& member : members) {
    member->dismissed_.set();
    closings.push_back(forget_after(close(*member->controller_), member));
  }
  return start_chore(loop, "close the family", await_each(std::move(closings)));
}

}  // namespace solo::toolkit_detail
