// How queued jobs start, and how they give up their place.

#include "controller/lane_core.hpp"

#include <algorithm>
#include <utility>

#include "controller/controller_core.hpp"
#include "job/parts.hpp"
#include "job/plain_path.hpp"
#include "job/support.hpp"

namespace solo::detail {

LaneCore::LaneCore(LoopCore& loop, ControllerCore& controller)
    : Scope(loop, &controller), controller_(controller) {}

bool LaneCore::can_start(const Ticket& ticket) const noexcept {
  if (ticket.is_timed && !ticket.is_ready()) return false;
  const KeyEntry* const entry = is_pool ? ticket.entry : nullptr;
  return entry == nullptr || (entry->running == nullptr && entry->queued.front() == &ticket);
}

void LaneCore::start_ready() noexcept {
  // A start rule may spin a nested event loop, in which its job must stay the next.
  const auto may_start = [this] {
    return has_free_place() && !queue_.empty() && being_vetted_ == nullptr;
  };
  while (may_start()) {
    JobCore* const job =
        queue_.find_startable([this](const Ticket& ticket) { return can_start(ticket); });
    if (job == nullptr) return trace(loop(), [] { return "queue has no ready jobs"; });
    if (!job->needs_ruling() || passes_start_rules(*job)) {
      take_out(*job, true);
      ++running_;
      roots.push(*job);
      job->start();
    }
    // The turn has paid for one start, or one refusal.
    if (may_start() && !loop().take_step()) return controller_.wake();
  }
}

SOLO_NOINLINE bool LaneCore::passes_start_rules(JobCore& job) noexcept {
  const Ref<JobCore> kept(job);
  if (job.label) ticket_of(job)->on_picked();
  std::optional<Cancelled> refusal;
  std::exception_ptr error;
  being_vetted_ = &job;
  try {
    refusal = vet(job);
  } catch (...) {
    error = std::current_exception();
    trace(loop(), [&] { return "rule of " + job.name() + " threw: " + Failed(error).message(); });
  }
  being_vetted_ = nullptr;

  if (job.phase() != Phase::queued) {
    if (error) report_stray(job, error);
  } else if (error) {
    need<ErrorRoute>(job).fail_unstarted(error, false);
  } else if (refusal) {
    trace(loop(), [&] { return "drop " + job.name() + ": " + text_of(*refusal); });
    job.cancel(*refusal, Force::yes);
  }
  return job.phase() == Phase::queued;
}

void LaneCore::take_out(JobCore& job, bool starts) noexcept {
  queue_.remove(job);
  job.leave_queue();
  if (job.label) take_out_of_books(*ticket_of(job), starts);
}

void LaneCore::take_out_of_books(Ticket& ticket, bool starts) noexcept {
  if (KeyEntry* const entry = ticket.entry) {
    entry->queued.remove(ticket);
    if (ticket.job.is_cancellable) --entry->cancellable_queued;
    if (starts) {
      entry->running = &ticket;
    } else {
      ticket.entry = nullptr;
      review_key(*entry);
    }
  }
  if (ticket.is_timed) ticket.on_left_queue(starts);
}

void LaneCore::withdraw(JobCore& job) noexcept {
  take_out(job, false);
  if (controller_.is_closed()) controller_.wake();
}

void LaneCore::free_place(JobCore& root) noexcept {
  root.leave_stack();
  --running_;
  controller_.state.forget_reads(root);
  if (root.label) free_key(*ticket_of(root));
}

SOLO_NOINLINE void LaneCore::free_key(Ticket& ticket) noexcept {
  if (KeyEntry* const entry = std::exchange(ticket.entry, nullptr)) {
    entry->running = nullptr;
    review_key(*entry);
  }
  if (ticket.is_timed) ticket.on_run_over();
}

SOLO_NOINLINE void LaneCore::review_key(KeyEntry& entry) noexcept {
  if (entry.queued.empty()) return keys_.prune(entry);
  if (is_pool) reconsider(*entry.queued.front());
}

void LaneCore::reconsider(Ticket& ticket) noexcept {
  queue_.reconsider(ticket);
  if (has_free_place()) controller_.wake();
}

void LaneCore::flush_groups() noexcept {
  for (JobCore* job = queue_.front(); job != nullptr; job = queue_.after(*job)) {
    if (job->label) ticket_of(*job)->flush();
  }
}

std::uint32_t checked_concurrency(const std::string& pool, std::size_t places) {
  if (places == 0) throw ArgumentError("the concurrency of pool " + pool + " must be at least 1");
  return static_cast<std::uint32_t>(
      std::min<std::size_t>(places, std::numeric_limits<std::uint32_t>::max()));
}

void LaneCore::set_concurrency(std::size_t places) {
  if (!is_pool)
    throw StateError(*name() + " is a lane, and runs one job at a time: make it a pool");
  concurrency = checked_concurrency(*name(), places);
  if (has_free_place() && !queue_.empty()) controller_.wake();
}

void LaneCore::empty_into(List<JobCore, Work>& evicted) noexcept {
  while (JobCore* job =
             being_vetted_ != nullptr && holds(*being_vetted_) ? being_vetted_ : queue_.front()) {
    take_out(*job, false);
    evicted.push_back(*job);
  }
}

void LaneCore::find_blockers(const JobCore& job, Blockers& blockers) const {
  const KeyEntry* const entry = is_pool && job.label ? ticket_of(job)->entry : nullptr;
  if (entry != nullptr && entry->running != nullptr) {
    blockers.all_of.push_back(&entry->running->job);
  } else if (!has_free_place()) {
    for (JobCore* root = roots.newest(); root != nullptr; root = root->older()) {
      // One that has awaited no other job will make room whatever the others do.
      if (!root->reaches_out) return blockers.any_of.clear();
      blockers.any_of.push_back(root);
    }
  }
}

bool LaneCore::waits_for_roots() const noexcept {
  return !queue_.empty() || controller_.has_close_latch();
}

void LaneCore::on_unpinned() noexcept {
  if (controller_.is_abandoned()) controller_.wake();
}

}  // namespace solo::detail
