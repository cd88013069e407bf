#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "controller/job_queue.hpp"
#include "controller/key_index.hpp"
#include "solo/controller/activity.hpp"
#include "solo/controller/pending.hpp"

namespace solo::detail {

class ControllerCore;

Ticket& need_ticket(JobCore& job);
/// The number, or no limit for none. Throws if it is zero.
std::size_t checked_capacity(std::optional<std::size_t> capacity);
std::uint32_t checked_concurrency(const std::string& pool, std::size_t places);

/// A queue of root jobs with one place or several, and the home of those jobs' descendants. The
/// controller's own queue, a lane and a pool are all this.
class LaneCore : public Scope {
 public:
  LaneCore(LoopCore& loop, ControllerCore& controller);

  ControllerCore& controller() const noexcept { return controller_; }
  /// Null for the controller's own queue.
  virtual const std::string* name() const noexcept { return nullptr; }

  // Joining the queue: enqueue.cpp.

  void enqueue_plain(JobCore& job);
  void enqueue(Ref<JobCore>& job, Placement placement);
  /// These two move a queued job to the tail of a priority: another, and its own.
  void set_priority(JobCore& job, int priority);
  void move_to_tail(Ticket& ticket) noexcept { move(ticket, ticket.priority, false); }

  // Leaving it: lane_core.cpp.

  /// Starts what can start, as far as the loop's batch has room for.
  void start_ready() noexcept;
  void reconsider(Ticket& ticket) noexcept;
  /// Makes every accumulator's group here ready.
  void flush_groups() noexcept;
  void set_concurrency(std::size_t places);
  /// Empties the queue into `evicted`, where the jobs wait to be ended.
  void empty_into(List<JobCore, Work>& evicted) noexcept;
  /// Visits the roots that are running at the call, in the order of their starts.
  template <class F>
  void for_each_running(F visit) {
    // One place is the usual case, and needs no memory.
    if (running_ == 1) return visit(*roots.newest());
    Vector<Ref<JobCore>> jobs;
    list_running(jobs);
    for (const Ref<JobCore>& job : jobs) visit(*job);
  }

  // Looking at it: queue.cpp and pending.cpp.

  const JobQueue& queue() const noexcept { return queue_; }
  const KeyIndex& keys() const noexcept { return keys_; }
  Activity activity() const noexcept { return {running_, queue_.size()}; }
  /// The queued job whose start rules are running, which is hidden from users.
  JobCore* being_vetted() const noexcept { return being_vetted_; }
  bool is_idle() const noexcept { return running_ == 0 && queue_.empty(); }
  bool holds(const JobCore& job) const noexcept {
    return job.phase() == Phase::queued && job.scope.get() == this;
  }
  /// In order, with the one being vetted first.
  void list_queued(Vector<Ref<JobCore>>& jobs) const;
  void list_running(Vector<Ref<JobCore>>& jobs) const;
  /// Returns whether it removed the job.
  bool remove(JobCore& job, const Cancelled& cancellation, Force force) noexcept;
  void list_pending(Pending& pending);

  // The scope's side: lane_core.cpp and hooks.cpp.

  void prepare_child(JobCore& maker, JobCore& child) final;
  std::optional<Cancelled> vet(JobCore& job) final;
  std::optional<Cancelled> consult(JobCore& job) final;
  void withdraw(JobCore& job) noexcept final;
  void find_blockers(const JobCore& job, Blockers& blockers) const final;
  bool lists(const JobCore& queued) const noexcept final { return &queued != being_vetted_; }
  bool waits_for_roots() const noexcept final;
  bool may_describe() const noexcept final;
  bool hears_all() const noexcept final;
  void on_start(JobCore& job) noexcept final;
  void on_finish(JobCore& job) noexcept final;
  void remove_root(JobCore& root) noexcept final;
  void on_error(JobCore& job, const Failed& failure, Answer answer) noexcept final;
  void on_log(JobCore& job, const LogMessage& message) noexcept final;
  void on_unanswered(JobCore& job, const Failed& failure) final;

  void set_options(const LaneOptions& options) {
    queue_.set_capacity(checked_capacity(options.capacity));
  }

  bool is_pool = false;
  std::uint32_t concurrency = 1;

 private:
  void on_unpinned() noexcept final;

  bool has_free_place() const noexcept { return running_ < concurrency; }
  bool is_full() const noexcept { return queue_.is_full(); }
  void enqueue_with_checks(JobCore& job);
  void enqueue_in_place_of_others(JobCore& job, KeyEntry* entry, Placement placement);
  void join(JobCore& job, KeyEntry* entry, Placement placement);
  void turn_away(JobCore& job);
  JobCore* find_match(const KeyEntry& entry) const noexcept;
  void drop_duplicate(Ref<JobCore>& job, JobCore& match, int priority);
  /// Does all that can fail before a job joins. `entry` is that of its key, if there is one yet.
  void prepare(JobCore& job, KeyEntry* entry, Placement placement);
  void insert(JobCore& job, bool first) noexcept;
  void note_arrival(JobCore& job, bool first) noexcept;
  void move(Ticket& ticket, int priority, bool first) noexcept;
  /// For the debug trace: what a queued job waits for, if anything.
  std::string wait_text(const JobCore& queued) const;
  /// How many free places will go to jobs ahead of this one. Zero if there is room for all.
  std::uint32_t places_promised_before(const JobCore& queued) const noexcept;
  void restart(const JobCore& newcomer, const KeyEntry& entry) noexcept;

  bool can_start(const Ticket& ticket) const noexcept;
  bool passes_start_rules(JobCore& job) noexcept;
  void take_out(JobCore& job, bool starts) noexcept;
  void take_out_of_books(Ticket& ticket, bool starts) noexcept;
  void free_place(JobCore& root) noexcept;
  void free_key(Ticket& ticket) noexcept;
  void offer_place() noexcept;
  void review_key(KeyEntry& entry) noexcept;

  std::uint32_t running_ = 0;
  ControllerCore& controller_;
  JobQueue queue_;
  KeyIndex keys_;
  JobCore* being_vetted_ = nullptr;
};

inline LaneCore& as_lane(Scope& scope) noexcept { return static_cast<LaneCore&>(scope); }

}  // namespace solo::detail
