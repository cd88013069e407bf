#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>

#include "controller/job_listeners.hpp"
#include "controller/lane_core.hpp"
#include "controller/rule_book.hpp"
#include "controller/state_listeners.hpp"
#include "controller/state_store.hpp"
#include "job/latch.hpp"
#include "job/runtime.hpp"
#include "solo/controller/any_controller.hpp"
#include "solo/controller/detail/state_stream.hpp"

namespace solo::detail {

enum class Stage : std::uint8_t { open, draining, cancelling, in_on_close, finished };

/// The engine of a controller, and its first lane. It outlives the user's object for as long as
/// handles refer to it.
class ControllerCore final : public LaneCore {
 public:
  /// Keeps the controller from finishing and from being deleted while user code runs.
  class Hold : detail::Pinned {
   public:
    explicit Hold(ControllerCore& controller) noexcept : controller_(controller) {
      ++controller.holds_;
    }
    ~Hold() {
      if (--controller_.holds_ == 0 && controller_.is_closed()) {
        controller_.wake();
        controller_.loop().flush_if_shut_down();
      }
    }

   private:
    ControllerCore& controller_;
  };

  ControllerCore(LoopCore& loop, const std::type_info& its_type, Overrides overrides);
  ~ControllerCore() override;

  // Its life: controller_core.cpp.

  /// The user's object is being constructed, or destroyed.
  void attach(AnyController& user, Ref<StateCell> initial, const LaneOptions& options);
  void detach() noexcept { user_ = nullptr; }
  AnyController* user() const noexcept { return user_; }
  Ref<LaneCore> declare_lane(std::string name, std::optional<std::size_t> places,
                             const LaneOptions& options);
  void end_declarations() noexcept {
    if (may_declare_) end_first_turn_early();
  }
  /// Has the lanes and the closing looked at on a later turn.
  void wake() noexcept {
    if (pump_.is_linked()) return;
    retain();
    loop().post(pump_);
  }

  Stage stage() const noexcept { return stage_; }
  bool is_closed() const noexcept { return stage_ != Stage::open; }
  /// Whether it is open, and its declarations have ended.
  bool is_under_way() const noexcept { return !is_closed() && !may_declare_; }
  bool is_abandoned() const noexcept { return is_abandoned_; }
  /// With no line of the user's to name, each job's cancellation names the job's own.
  void close(CloseMode mode, std::optional<std::source_location> where) noexcept;
  /// Has a drain give way after `limit`, unless it will sooner. `closed` must have been called.
  void limit_drain(Duration limit, std::optional<std::source_location> where) noexcept;
  /// Whether somebody may be awaiting its `close`.
  bool has_close_latch() const noexcept { return rare_ && rare_->closed; }
  Completion closed();
  /// The owner has gone. From any thread.
  void abandon() noexcept;
  void evict() noexcept override;

  template <class F>
  void for_each_lane(F visit) {
    visit(static_cast<LaneCore&>(*this));
    if (!rare_) return;
    // By index, as a visit may declare another.
    for (std::size_t index = 0; index < rare_->lanes.size(); ++index) visit(*rare_->lanes[index]);
  }

  /// The streams of states whose readers have not taken the end.
  void add_feed(StateFeed& feed) { need_rare().feeds.push_back(feed); }
  bool has_feeds() const noexcept { return rare_ && !rare_->feeds.empty(); }

  // Calls to the user's object and the observer: hooks.cpp.

  void tell_created() noexcept;
  bool hears_changes() const noexcept {
    return overrides_.on_change || runtime_of(loop()).observer;
  }
  bool hears_jobs() const noexcept { return overrides_.job_hooks || runtime_of(loop()).observer; }
  void tell_change(const AnyTransition& change) noexcept;
  void publish(const AnyTransition& change) {
    overrides_.publish ? user_->publish_change(change) : listeners.call_all(change, *this);
  }
  void report_listener_error(const std::exception_ptr& error) noexcept;
  void tell_enqueue(JobCore& job) noexcept;
  void tell_start(JobCore& job) noexcept;
  void tell_finish(JobCore& job) noexcept;
  void tell_error(JobCore& job, const Failed& failure, Answer answer) noexcept;
  void tell_log(JobCore& job, const LogMessage& message) noexcept;
  void ask_to_answer(JobCore& job, const Failed& failure);
  void run_state_handler(Ticket& ticket) noexcept;

  // Those who listen to its jobs: activity.cpp.

  JobListeners& need_job_listeners();
  void tell_job_listeners(JobCore& job) noexcept;

  const std::type_info& type;
  StateStore state;
  RuleBook rules;
  StateListeners listeners;

 private:
  class CloseLatch;

  /// Its turn on the loop, which owns a count, and the news that another thread has dropped it.
  struct Pump final : Work, Message {
    explicit Pump(ControllerCore& owner) noexcept : controller(owner) {}
    void run() noexcept override { controller.take_turn(); }
    void deliver() noexcept override { controller.let_go(); }
    void discard() noexcept override { controller.loop().wind_up(*this); }
    ControllerCore& controller;
  };

  /// It is armed only during a drain.
  struct DrainLimit final : Timer {
    void expire() noexcept override;
    ControllerCore* controller = nullptr;
    std::optional<std::source_location> where;
  };

  /// What most controllers do without.
  struct Rare : Pooled {
    Vector<Ref<LaneCore>> lanes;
    List<StateFeed> feeds;
    Ref<Latch> closed;
    DrainLimit drain_limit;
    Ref<JobListeners> job_listeners;
  };

  Rare& need_rare();
  void end_first_turn_early() noexcept;
  void take_turn() noexcept;
  void let_go() noexcept;
  void end_drain_limit() noexcept;
  void report_if_draining(const char* event) noexcept;
  bool is_any_lane_pinned() noexcept;
  /// Takes the steps of closing that are due.
  void settle() noexcept;
  template <class... Args>
  void tell(void (Observer::*observer_hook)(const AnyController&, Args...),
            void (AnyController::*own_hook)(Args...), std::type_identity_t<Args>... args) noexcept;
  void tell_close() noexcept;

  AnyController* user_ = nullptr;
  Pump pump_{*this};
  std::unique_ptr<Rare> rare_;
  std::uint32_t holds_ = 0;
  Overrides overrides_;
  Stage stage_ = Stage::open;
  bool may_declare_ = true;
  bool was_attached_ : 1 = false;
  bool is_abandoned_ : 1 = false;
};

}  // namespace solo::detail
