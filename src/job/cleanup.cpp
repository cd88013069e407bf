// The cleanup stack, and the values and objects that a job owns.

#include <utility>

#include "job/extras.hpp"
#include "job/side_fiber.hpp"
#include "job/support.hpp"
#include "solo/job/run.hpp"

namespace solo::detail {
namespace {

/// How many moved-out values a job keeps in place. The bound keeps a long-lived job small.
constexpr std::size_t max_emptied = 64;

/// The release of that very object, if it is still to run.
Registration* find_release(const Extras& extras, const void* object, const std::type_info& type) {
  if (!extras.values) return nullptr;
  const auto found = extras.values->by_address.find(object);
  if (found == extras.values->by_address.end()) return nullptr;
  return *found->second->object_type == type ? found->second : nullptr;
}

/// Releases a value that came too late, beside the job.
class LateRelease final : public SideFiber {
 public:
  LateRelease(JobCore& owner, Registration& entry)
      : SideFiber(owner, false), entry_(entry), holds_cleanup_(!owner.is_finished()) {
    if (holds_cleanup_) ++owner.extras->late_releases;
  }

 private:
  Task<> work() override { return entry_->run(job()); }
  void end(const std::exception_ptr& error, bool is_cut_short) noexcept override {
    JobCore& owner = job();
    if (error) owner.report_stray(error);
    if (is_cut_short) report_cut_short(owner);
    if (!holds_cleanup_ || --owner.extras->late_releases != 0) return;
    if (owner.phase == Phase::cleanup && owner.state == State::idle) loop->post(owner);
  }

  Ref<Registration> entry_;
  bool holds_cleanup_;
};

}  // namespace

void report_cut_short(JobCore& job) noexcept {
  job.report_stray(std::make_exception_ptr(
      StateError("the loop was destroyed before the cleanup of " + job.name() +
                 " could end: await close(), or the job, before destroying the loop")));
}

void JobCore::push_release(Registration& entry) noexcept {
  Extras& own = need_extras();
  if (is_finished()) {
    // The wait still yields a reference to the value.
    own.kept.push(*Ref<Registration>(entry).leak());
    return release_late(entry);
  }
  if (entry.is_stacked()) {
    entry.unstack();
  } else {
    entry.retain();
  }
  own.cleanups.push(entry);
  if (phase != Phase::body) entry.is_discard = false;
  if (entry.object == nullptr) return;
  if (!own.values) own.values = std::make_unique<OwnedValues>();
  own.values->by_address[entry.object] = &entry;
  owns_values = true;
}

void JobCore::release_late(Registration& entry) noexcept {
  entry.is_discard = false;
  if (phase == Phase::cleanup) return push_release(entry);
  (new LateRelease(*this, entry))->start();
}

bool JobCore::disown(const void* object, const std::type_info& type) {
  if (is_finished()) require_before_cleanup("disown");
  Registration* const entry = extras != nullptr ? find_release(*extras, object, type) : nullptr;
  if (entry == nullptr) return false;
  OwnedValues& values = *extras->values;
  if (values.returned.get() == entry) return false;
  if (values.emptied.size() == max_emptied) values.emptied.erase(values.emptied.begin());
  values.emptied.emplace_back(entry);
  values.by_address.erase(object);
  entry->unstack();
  entry->release();
  return true;
}

bool Fiber::hand_over(const Frame& frame, const void* object, const std::type_info& type,
                      bool is_result_type) noexcept {
  JobCore& owner = job();
  if (!owner.owns_values) return false;
  Registration* const entry = find_release(*owner.extras, object, type);
  if (entry == nullptr) return false;
  if (frame.caller != nullptr || !is_result_type || owner.phase != Phase::body) {
    owner.disown(object, type);
    return false;
  }
  entry->is_discard = true;
  owner.extras->values->returned = Ref<Registration>(entry);
  return true;
}

void JobCore::settle_value() noexcept {
  if (!extras->values || !extras->values->returned) return;
  const Ref<Registration> entry = std::move(extras->values->returned);
  try {
    take_owned_value(entry->object);
  } catch (...) {
    set_failure(make_failure(std::current_exception()));
  }
  entry->remove();
  extras->kept.push(*Ref<Registration>(entry).leak());
}

void JobCore::give_up_value() noexcept {
  try {
    if (has_extras() && extras->receiver != nullptr)
      std::exchange(extras->receiver, nullptr)->salvage();
  } catch (...) {
    report_stray(std::current_exception());
  }
  drop_value();
}

void JobCore::drop_discards() noexcept {
  while (Registration* entry = extras->skipped.pop()) {
    trace(*loop, [&] {
      return name() + " is Done, which drops a discard" +
             (entry->object != nullptr
                  ? " of a " + short_name(*entry->object_type) + " that is not its result"
                  : "");
    });
    entry->is_due = true;
    extras->kept.push(*entry);
  }
}

void JobCore::keep(Ref<Registration> object) {
  if (is_finished()) require_before_cleanup("make");
  need_extras().kept.push(*object.leak());
}

bool JobCore::run_cleanup() noexcept {
  if (state == State::suspended) {
    if (!wait->is_complete()) return false;
    resume();
  }
  for (;;) {
    if (state == State::suspended) return false;
    if (extras->running_cleanup) end_cleanup_entry();
    if (extras->late_releases != 0) return false;
    if (extras->cleanups.empty() && !outcome.is_done()) extras->skipped.pour_into(extras->cleanups);
    // The result's destructor is the last of the user's code that could add a cleanup.
    if (extras->cleanups.empty() && outcome.is_cancelled()) give_up_value();
    Registration* const entry = extras->cleanups.pop();
    if (entry == nullptr) return true;
    if (entry->is_discard && outcome.is_done()) {
      extras->skipped.push(*entry);
      continue;
    }
    if (entry->is_discard) extras->receiver = nullptr;
    entry->is_due = true;
    extras->running_cleanup = Ref<Registration>::adopt(entry);
    if (entry->object != nullptr && extras->values) extras->values->by_address.erase(entry->object);
    try {
      const Running running(*this);
      Task<> task = entry->run(*this);
      if (!task) continue;
      push(*Access::core(task).release());
    } catch (...) {
      report_stray(std::current_exception());
      continue;
    }
    drive();
  }
}

void JobCore::end_cleanup_entry() noexcept {
  const bool is_cut_short = state == State::stopped;
  if (const std::exception_ptr error = unwind()) report_stray(error);
  if (is_cut_short) report_cut_short(*this);
  Ref<Registration> entry = std::move(extras->running_cleanup);
  entry->clear();
  // An abandoned action, or a later cleanup, may still refer to the value.
  if (entry->object != nullptr) extras->kept.push(*entry.leak());
}

void JobCore::lend(bool frames) {
  Extras& own = need_extras();
  ++own.loans;
  if (frames) ++own.frame_loans;
}

void JobCore::end_loan(bool frames) noexcept {
  for (JobCore* job = this; job != nullptr;) {
    Extras& own = *job->extras;
    if (frames && --own.frame_loans == 0) destroy_frames(std::exchange(own.parked, nullptr));
    if (--own.loans != 0 || !job->awaits_loans_) return;
    frames = own.lender_keeps_frames;
    std::exchange(job, std::exchange(own.lender, nullptr))->retire_after_loans();
  }
}

}  // namespace solo::detail
