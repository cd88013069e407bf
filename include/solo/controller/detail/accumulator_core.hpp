#pragma once

#include <cstddef>
#include <optional>
#include <source_location>

#include "solo/controller/detail/ticket.hpp"
#include "solo/controller/timing.hpp"
#include "solo/export.hpp"
#include "solo/job/any_job.hpp"

namespace solo::detail {

class AccumulatorCore;
class FlushLine;
struct GroupOrder;

/// The ticket of the job that serves some of an accumulator's events.
class SOLO_API EventGroup : public Ticket, public ListLink<GroupOrder> {
 public:
  EventGroup(JobCore& owner, AccumulatorCore& accumulator) noexcept;
  ~EventGroup() override;

  void drop_callbacks() noexcept final;
  bool is_ready() const noexcept final;
  void flush() noexcept final;
  void on_queued() noexcept final;
  void on_reranked() noexcept final;
  void on_picked() noexcept final { is_sealed_ = true; }
  void on_left_queue(bool starts) noexcept final;
  void on_run_over() noexcept final;

 protected:
  virtual void drop_events() noexcept = 0;

 private:
  friend class AccumulatorCore;

  struct SOLO_API Debounce final : Timer {
    explicit Debounce(EventGroup& owner) noexcept : group(owner) {}
    void expire() noexcept override;
    EventGroup& group;
  };

  Ref<AccumulatorCore> accumulator_;
  Debounce debounce_{*this};
  /// When `max_wait` runs out.
  TimePoint latest_ = (TimePoint::max)();
  std::size_t events_ = 0;
  bool is_sealed_ = false;
  bool is_flushed_ = false;
  bool is_in_flush_line_ = false;
};

/// An accumulator without the type of its events.
class SOLO_API AccumulatorCore : public Counted, Timer {
 public:
  struct Setup {
    /// Gives the job of a group its options.
    Callback<void(JobCore&)> equip;
    AccumulationPolicy policy;
    Timing timing;
    std::optional<std::size_t> capacity;
    int priority;
    std::source_location where;
  };

  /// Takes the event that `event` points to, and returns the job that will serve it.
  Ref<JobCore> add(void* event);
  Completion flush();

 protected:
  AccumulatorCore(Scope& lane, Setup setup);
  ~AccumulatorCore() override;

  /// Makes a job whose traits are an `EventGroup` with this first event.
  virtual Ref<JobCore> make_group(void* event) = 0;
  /// Calls `require_still_open` between the user's code and what cannot be undone.
  virtual void merge(EventGroup& group, void* event) = 0;
  void require_still_open(const EventGroup& group) const;

  Ref<Scope> lane_;
  Setup setup_;

 private:
  friend class EventGroup;

  EventGroup* find_open_group() const noexcept;
  void feed(EventGroup& group, void* event);
  void count_event(EventGroup& group) noexcept;
  void begin_interval() noexcept;
  /// The timer runs only while a group is waiting for the end of the interval.
  void review_interval() noexcept;
  void expire() noexcept final;

  List<EventGroup, GroupOrder> queued_;
  /// The running groups that no flush waits for yet.
  List<EventGroup, GroupOrder> running_;
  Ref<FlushLine> flushes_;
  EventGroup* merging_ = nullptr;
  std::size_t waiting_events_ = 0;
  std::size_t running_groups_ = 0;
  TimePoint interval_end_ = (TimePoint::min)();
  /// A group has changed its priority, so the oldest may not be the first in the lane's queue.
  bool is_out_of_order_ = false;
};

}  // namespace solo::detail
