#include "solo/controller/pending.hpp"

#include <ostream>
#include <utility>

#include "controller/controller_core.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/controller/lane.hpp"

namespace solo {
namespace detail {
namespace {

PendingEntry::Phase pending_phase(const JobCore& root) noexcept {
  if (root.phase() <= Phase::body) return PendingEntry::Phase::body;
  return root.children.empty() ? PendingEntry::Phase::cleanup : PendingEntry::Phase::children;
}

void describe_root(JobCore& root, PendingEntry& entry) {
  entry.job = handle_of(root);
  entry.phase = pending_phase(root);
  if (root.is_cancelled()) entry.cancellation = root.cancellation();
  if (root.has_failed()) entry.failure = root.failure();
  if (const Cancelled* held = held_request(root)) entry.held_cancellation = *held;
  for (JobCore* child = root.children.newest(); child != nullptr; child = child->older()) {
    ++entry.children;
  }
  entry.in_uncancellable_section = is_in_section(root);
  entry.cancellable = root.is_cancellable;
}

std::string bracketed(const AnyJob& job) { return "[" + label_text(*job_of(job)) + "]"; }

std::string queued_text(const std::vector<AnyJob>& jobs) {
  std::string text = std::to_string(jobs.size()) + " queued";
  const char* separator = ": ";
  for (const AnyJob& job : jobs) text += std::exchange(separator, ", ") + bracketed(job);
  return text;
}

std::string root_text(const PendingEntry& entry) {
  std::string text = bracketed(entry.job);
  if (entry.phase == PendingEntry::Phase::children) {
    text += " waiting for " + std::to_string(entry.children) + " children";
  } else {
    text += entry.phase == PendingEntry::Phase::body ? " in its body" : " in its cleanup";
  }
  if (entry.failure) text += ", failed with " + entry.failure->message();
  if (entry.closing) text += entry.draining ? ", draining" : ", closing";
  if (entry.cancellation) text += ", cancelled by " + text_of(*entry.cancellation);
  if (entry.held_cancellation) {
    text += ", holding " + text_of(*entry.held_cancellation) + " back";
  } else if (entry.in_uncancellable_section) {
    text += ", in an uncancellable section";
  }
  if (!entry.cancellable) text += ", created cancellable: false";
  return entry.queued.empty() ? text : text + ", " + queued_text(entry.queued);
}

}  // namespace

void LaneCore::list_pending(Pending& pending) {
  const PendingEntry blank{.lane = id_of(*this),
                           .phase = PendingEntry::Phase::queue,
                           .closing = controller_.is_closed(),
                           .draining = controller_.stage() == Stage::draining};
  // In a pool, a job whose key is held is listed with the holder.
  PendingEntry others = blank;
  for (JobCore* job = queue_.front(); job != nullptr; job = queue_.after(*job)) {
    const KeyEntry* const entry = is_pool && job->label ? ticket_of(*job)->entry : nullptr;
    const bool is_held = entry != nullptr && entry->running != nullptr;
    if (lists(*job) && !is_held) others.queued.push_back(handle_of(*job));
  }
  Vector<Ref<JobCore>> running;
  list_running(running);
  for (const Ref<JobCore>& root : running) {
    PendingEntry& listed = pending.entries.emplace_back(blank);
    describe_root(*root, listed);
    if (!is_pool) {
      listed.queued.swap(others.queued);
    } else if (const KeyEntry* const entry = root->label ? ticket_of(*root)->entry : nullptr) {
      for (Ticket* behind = entry->queued.front(); behind != nullptr;
           behind = entry->queued.after(*behind)) {
        listed.queued.push_back(handle_of(behind->job));
      }
    }
  }
  if (!others.queued.empty() && (blank.draining || !has_free_place())) {
    pending.entries.push_back(std::move(others));
  }
}

Pending pending_in(Scope& lane) {
  Pending pending;
  as_lane(lane).list_pending(pending);
  return pending;
}

}  // namespace detail

Pending AnyController::pending() const {
  Pending pending;
  core().for_each_lane([&pending](detail::LaneCore& lane) { lane.list_pending(pending); });
  if (is_finished() && core().has_feeds()) {
    PendingEntry& entry = pending.entries.emplace_back();
    entry.phase = PendingEntry::Phase::stream;
    entry.closing = true;
  }
  return pending;
}

const PendingEntry& Pending::operator*() const {
  if (entries.empty()) throw StateError("nothing is pending");
  return entries.front();
}

std::string to_string(const PendingEntry& entry) {
  std::string text = (entry.lane ? entry.lane.name() + ": " : "") + "SoloPending(";
  switch (entry.phase) {
    case PendingEntry::Phase::stream:
      return text + "stream: a subscription has not taken its done event)";
    case PendingEntry::Phase::queue:
      return text + (entry.draining ? "draining, " : "") + detail::queued_text(entry.queued) + ")";
    default:
      return text + detail::root_text(entry) + ")";
  }
}

std::string to_string(const Pending& pending) {
  std::string text;
  for (const PendingEntry& entry : pending.entries) {
    text.append(text.empty() ? "" : "\n").append(to_string(entry));
  }
  return pending ? text : "SoloPending()";
}

std::ostream& operator<<(std::ostream& out, const PendingEntry& entry) {
  return out << to_string(entry);
}

std::ostream& operator<<(std::ostream& out, const Pending& pending) {
  return out << to_string(pending);
}

}  // namespace solo
