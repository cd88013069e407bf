#include "job/cleanup.hpp"

#include <unordered_map>
#include <utility>

#include "job/parts.hpp"
#include "job/side_fiber.hpp"
#include "job/support.hpp"
#include "solo/job/detail/group.hpp"
#include "solo/job/run.hpp"

namespace solo::detail {

struct Cleanup::OwnedValues : Pooled {
  /// How many moved-out values stay in place. The bound keeps a long-lived job small.
  static constexpr std::size_t max_emptied = 64;

  std::unordered_map<const void*, Registration*, std::hash<const void*>, std::equal_to<>,
                     PoolAllocator<std::pair<const void* const, Registration*>>>
      by_address;
  /// The one that the body has returned.
  Ref<Registration> returned;
  /// The latest ones that were moved out, since the body may still hold references to them.
  Vector<Ref<Registration>> emptied;
};

/// Releases a value that came too late, beside the job.
class Cleanup::LateRelease final : public SideFiber {
 public:
  LateRelease(Cleanup& cleanup, Registration& entry)
      : SideFiber(cleanup.job_, false), entry_(entry) {
    if (job().is_finished()) return;
    held_up_ = &cleanup;
    ++cleanup.late_releases_;
  }

 private:
  Task<> work() override { return entry_->run(job()); }
  void end(const std::exception_ptr& error, bool is_cut_short) noexcept override {
    JobCore& owner = job();
    if (error) report_stray(owner, error);
    if (is_cut_short) report_cut_short(owner);
    if (held_up_ == nullptr || --held_up_->late_releases_ != 0) return;
    if (owner.phase() == Phase::cleanup && owner.state == State::idle) loop->post(owner);
  }

  Ref<Registration> entry_;
  Cleanup* held_up_ = nullptr;
};

Cleanup::Cleanup(JobCore& job) noexcept : job_(job) {}

Cleanup::~Cleanup() = default;

// Owned values.

void Cleanup::push_release(Registration& entry) noexcept {
  if (job_.is_finished()) {
    // The wait still yields a reference to the value.
    keep(Ref<Registration>(entry));
    return release_late(entry);
  }
  if (!entry.is_stacked()) entry.retain();
  entry.unstack();
  stack_.push(Ref<Registration>::adopt(&entry));
  if (job_.phase() != Phase::body) entry.is_discard = false;
  if (entry.object == nullptr) return;
  if (!values_) values_ = std::make_unique<OwnedValues>();
  values_->by_address[entry.object] = &entry;
  job_.owns_values = true;
}

void Cleanup::release_late(Registration& entry) noexcept {
  entry.is_discard = false;
  if (job_.phase() == Phase::cleanup && !job_.has(mark::held)) return push_release(entry);
  (new LateRelease(*this, entry))->start();
}

Registration* Cleanup::find_release(const void* object, const std::type_info& type) const noexcept {
  if (!values_) return nullptr;
  const auto found = values_->by_address.find(object);
  if (found == values_->by_address.end() || found->second == values_->returned.get())
    return nullptr;
  return same_type(*found->second->object_type, type) ? found->second : nullptr;
}

void Cleanup::disown(const void* object) noexcept {
  const auto found = values_->by_address.find(object);
  // The value's move is user code, and may have got here first.
  if (found == values_->by_address.end()) return;
  auto entry = Ref<Registration>::adopt(found->second);
  values_->by_address.erase(found);
  entry->unstack();
  Vector<Ref<Registration>>& emptied = values_->emptied;
  emptied.push_back(std::move(entry));
  if (emptied.size() <= OwnedValues::max_emptied) return;
  const Ref<Registration> oldest = std::move(emptied.front());
  emptied.erase(emptied.begin());
}

void Cleanup::note_returned(Registration& release) noexcept {
  release.is_discard = true;
  values_->returned = Ref<Registration>(release);
}

void Cleanup::hand_over_returned() noexcept {
  if (!values_ || !values_->returned || !job_.is_done()) return;
  Ref<Registration> entry = std::move(values_->returned);
  try {
    job_.take_owned_value(entry->object);
  } catch (...) {
    // The job is no longer heading for `Done`, so the release runs after all.
    return need<ErrorRoute>(job_).fail(std::current_exception());
  }
  values_->by_address.erase(entry->object);
  entry->remove();
  keep(std::move(entry));
}

void Cleanup::give_up_value() noexcept {
  try {
    if (receiver_ != nullptr) std::exchange(receiver_, nullptr)->salvage();
  } catch (...) {
    report_stray(job_, std::current_exception());
  }
  job_.drop_value();
}

// The stack.

bool Cleanup::run() noexcept {
  if (!std::exchange(has_begun_, true)) refuse_borrowers();
  while (job_.state != Fiber::State::suspended) {
    if (running_) end_entry();
    if (late_releases_ != 0) return false;
    running_ = next_entry();
    if (!running_) return true;
    begin_entry();
  }
  return false;
}

/// One that was removed in time did no harm, so these are not refused when they are added.
void Cleanup::refuse_borrowers() noexcept {
  Callbacks refused;
  for (Registration* next = stack_.newest(); next != nullptr;) {
    Registration& entry = *std::exchange(next, next->older());
    if (!entry.borrows_at) continue;
    entry.unstack();
    entry.is_due = true;
    if (values_) values_->by_address.erase(entry.object);
    refused.push(Ref<Registration>::adopt(&entry));
  }
  while (Ref<Registration> entry = refused.pop()) {
    const auto error = std::make_exception_ptr(StateError(
        "the cleanup at " + line_text(*entry->borrows_at) + " refers to a local of the body of " +
        job_.name() +
        ", which is gone by now, so it was not run: capture by value, or make the object with "
        "ctx.make<T>()"));
    keep(std::move(entry));
    job_.is_done() ? need<ErrorRoute>(job_).fail(error) : report_stray(job_, error);
  }
}

Ref<Registration> Cleanup::next_entry() noexcept {
  for (;;) {
    // The moves and the destructor of the result are the last of the user's code that could add an
    // entry, or turn the job from `Done`.
    if (stack_.empty() && (job_.group == nullptr || !job_.group->holds(job_))) hand_over_returned();
    if (stack_.empty() && !job_.is_done()) {
      while (Ref<Registration> discard = skipped_.pop()) stack_.push(std::move(discard));
    }
    if (stack_.empty() && job_.is_cancelled()) give_up_value();
    Ref<Registration> entry = stack_.pop();
    if (!entry || !entry->is_discard || !job_.is_done()) return entry;
    skipped_.push(std::move(entry));
  }
}

void Cleanup::begin_entry() noexcept {
  if (running_->is_discard) receiver_ = nullptr;
  running_->is_due = true;
  if (running_->object != nullptr && values_) values_->by_address.erase(running_->object);
  try {
    const Fiber::Running running(job_);
    Task<> task = running_->run(job_);
    if (!task) return;
    job_.push(*Access::core(task).release());
  } catch (...) {
    return report_stray(job_, std::current_exception());
  }
  job_.drive();
}

void Cleanup::end_entry() noexcept {
  const bool is_cut_short = job_.state == Fiber::State::stopped;
  if (const std::exception_ptr error = job_.unwind()) report_stray(job_, error);
  if (is_cut_short) report_cut_short(job_);
  Ref<Registration> entry = std::move(running_);
  entry->clear();
  // An abandoned action, or a later cleanup, may still refer to the value.
  if (entry->object != nullptr) keep(std::move(entry));
}

void Cleanup::close() noexcept {
  if (job_.is_cancelled()) return give_up_value();
  hand_over_returned();
  while (Ref<Registration> entry = skipped_.pop()) {
    trace(*job_.loop, [&] {
      return job_.name() + " is Done, which drops a discard" +
             (entry->object != nullptr
                  ? " of a " + short_name(*entry->object_type) + " that is not its result"
                  : "");
    });
    entry->is_due = true;
    keep(std::move(entry));
  }
}

void Cleanup::retire() noexcept {
  stack_.clear();
  skipped_.clear();
  kept_.clear();
  values_.reset();
}

void report_cut_short(JobCore& job) noexcept {
  report_stray(job, std::make_exception_ptr(StateError(
                        "the loop was destroyed before the cleanup of " + job.name() +
                        " could end: await close(), or the job, before destroying the loop")));
}

// The calls from contexts and tasks.

Remover push_cleanup(JobCore& job, Ref<Registration> entry, const char* call) {
  if (job.is_finished()) require_before_cleanup(job, call);
  return need<Cleanup>(job).push(std::move(entry));
}

bool may_disown(const JobCore& job, const void* object, const std::type_info& type) {
  if (job.is_finished()) require_before_cleanup(job, "disown");
  return job.owns_values && find<Cleanup>(job)->find_release(object, type) != nullptr;
}

void disown(JobCore& job, const void* object) noexcept { find<Cleanup>(job)->disown(object); }

void keep(JobCore& job, Ref<Registration> object) {
  if (job.is_finished()) require_before_cleanup(job, "make");
  need<Cleanup>(job).keep(std::move(object));
}

bool Fiber::hand_over(const Frame& frame, const void* object, const std::type_info& type) noexcept {
  JobCore& owner = job();
  if (this != &owner || frame.caller != nullptr || owner.phase() != Phase::body) return false;
  Cleanup& cleanup = *find<Cleanup>(owner);
  Registration* const release = cleanup.find_release(object, type);
  if (release != nullptr) cleanup.note_returned(*release);
  return release != nullptr;
}

void Fiber::note_moved_out(const void* object, const std::type_info& type) noexcept {
  if (!job().is_finished() && may_disown(job(), object, type)) disown(job(), object);
}

}  // namespace solo::detail
