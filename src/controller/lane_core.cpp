// How queued jobs start, and how they give up their place.

#include "controller/lane_core.hpp"

#include <utility>

#include "controller/controller_core.hpp"
#include "job/support.hpp"

namespace solo::detail {

LaneCore::LaneCore(LoopCore& loop, ControllerCore& controller) noexcept
    : Scope(loop, &controller), controller_(controller) {}

bool LaneCore::can_start(const Terms& terms) const noexcept {
  if (terms.is_timed && !terms.is_ready()) return false;
  const KeyEntry* const entry = is_pool ? terms.entry : nullptr;
  return entry == nullptr || (entry->running == nullptr && entry->queued.front() == &terms);
}

void LaneCore::start_ready(int& budget) noexcept {
  for (;
       budget > 0 && !queue_.empty() && has_free_place() && !SOLO_RARELY(being_vetted_ != nullptr);
       --budget) {
    JobCore* const job =
        queue_.find_startable([this](const Terms& terms) { return can_start(terms); });
    if (job == nullptr) return trace(loop(), [] { return "queue has no ready jobs"; });
    if (job->is_ruled && !passes_start_rules(*job)) {
      // A refusal is a whole job, so a batch must not hold a turn's worth of them for each turn.
      loop().count_turns(1);
      continue;
    }
    take_out(*job, true);
    ++running_;
    roots.push(*job);
    if (!job->begin()) continue;
    if (!job->has_only_to_finish() || !controller_.is_alone_on_loop()) {
      loop().post(*job);
      continue;
    }
    // The next two turns would be this job's finish and this loop's next round.
    loop().count_turns(2);
    job->finish();
    if (!controller_.is_next_on_loop()) return;
  }
}

[[gnu::noinline]] bool LaneCore::passes_start_rules(JobCore& job) noexcept {
  const Ref<JobCore> kept(job);
  if (job.traits) terms_of(job)->on_picked();
  std::optional<Cancelled> refusal;
  std::exception_ptr error;
  being_vetted_ = &job;
  job.is_being_vetted = true;
  try {
    refusal = vet(job);
  } catch (...) {
    error = std::current_exception();
    trace(loop(), [&] { return "rule of " + job.name() + " threw: " + Failed(error).message(); });
  }
  job.is_being_vetted = false;
  being_vetted_ = nullptr;

  if (job.phase != Phase::queued) {
    if (error) job.report_stray(error);
  } else if (error) {
    job.fail_unstarted(error, false);
  } else if (refusal) {
    trace(loop(), [&] { return "drop " + job.name() + ": " + text_of(*refusal); });
    job.cancel(*refusal, Force::yes);
  }
  return job.phase == Phase::queued;
}

void LaneCore::take_out(JobCore& job, bool starts) noexcept {
  queue_.remove(job);
  job.phase = Phase::waiting;
  Terms* const terms = terms_of(job);
  if (!SOLO_RARELY(terms != nullptr)) return;
  if (KeyEntry* const entry = terms->entry) {
    entry->queued.remove(*terms);
    if (job.cancellable) --entry->cancellable_queued;
    if (starts) {
      entry->running = terms;
    } else {
      terms->entry = nullptr;
      review_key(*entry);
    }
  }
  if (terms->is_timed) terms->on_left_queue(starts);
}

void LaneCore::withdraw(JobCore& job) noexcept {
  take_out(job, false);
  if (controller_.is_closed()) controller_.wake();
}

void LaneCore::free_place(JobCore& root) noexcept {
  root.unstack();
  --running_;
  Terms* const terms = terms_of(root);
  if (!SOLO_RARELY(terms != nullptr)) return;
  if (KeyEntry* const entry = std::exchange(terms->entry, nullptr)) {
    entry->running = nullptr;
    review_key(*entry);
  }
  if (terms->is_timed) terms->on_run_over();
}

[[gnu::noinline]] void LaneCore::review_key(KeyEntry& entry) noexcept {
  if (entry.queued.empty()) return keys_.prune(entry);
  if (is_pool) reconsider(*entry.queued.front());
}

void LaneCore::reconsider(Terms& terms) noexcept {
  queue_.reconsider(terms);
  if (has_free_place()) controller_.wake();
}

void LaneCore::move_to_tail(Terms& terms) noexcept {
  queue_.remove(terms.job);
  queue_.push_back(terms.job);
  if (terms.entry == nullptr) return;
  terms.entry->queued.remove(terms);
  terms.entry->queued.push_back(terms);
  review_key(*terms.entry);
}

void LaneCore::empty_into(List<JobCore, Work>& evicted) noexcept {
  while (JobCore* job =
             being_vetted_ != nullptr && holds(*being_vetted_) ? being_vetted_ : queue_.front()) {
    take_out(*job, false);
    evicted.push_back(*job);
  }
}

void LaneCore::cancel_running(const Cancelled& cancellation) noexcept {
  if (running_ == 0) return;
  if (running_ == 1) return static_cast<void>(roots.newest()->cancel(cancellation));
  Vector<Ref<JobCore>> jobs;
  list_running(jobs);
  for (const Ref<JobCore>& job : jobs) job->cancel(cancellation);
}

void LaneCore::find_blockers(const JobCore& job, Blockers& blockers) const {
  const KeyEntry* const entry = is_pool && job.traits ? terms_of(job)->entry : nullptr;
  if (entry != nullptr && entry->running != nullptr) {
    blockers.all_of.push_back(&entry->running->job);
  } else if (!has_free_place()) {
    for (JobCore* root = roots.newest(); root != nullptr; root = root->older()) {
      blockers.any_of.push_back(root);
    }
  }
}

void LaneCore::on_unpinned() noexcept {
  if (controller_.is_abandoned()) controller_.wake();
}

}  // namespace solo::detail
