#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "controller/controller_core.hpp"
#include "job/probe.hpp"
#include "loop/conductor.hpp"
#include "solo/diagnostics/live_jobs.hpp"
#include "solo/testing/explore.hpp"
#include "testing/chooser.hpp"
#include "testing/story.hpp"

namespace solo::detail {

using Scenario = Callback<void(testing::TestLoop&)>;

/// The first thing that went wrong in a run.
struct Mishap {
  testing::Finding::Fault fault;
  std::string message;
};

/// One run of a scenario: the loop that it is given.
///
/// A step comes before each turn and each timer, and when nothing is left to do. Those are the
/// places at which a host could run other code, so an intervention there breaks no rule.
class Trial final : public testing::TestLoop, Probe, public Conductor {
 public:
  /// Makes the run. It is told to `story` if there is one, which costs far more.
  static std::optional<Mishap> make(const Scenario& scenario,
                                    const testing::ExploreOptions& options, Chooser& chooser,
                                    Story* story);

  /// Null unless the loop is being explored.
  static Trial* of(const LoopCore& loop) noexcept { return static_cast<Trial*>(loop.conductor); }

  ~Trial() override { shut_down(); }

  // The scenario's marks.
  struct Mark {
    /// `"WHAT" (FILE:LINE)`.
    std::string text() const;

    std::string what;
    std::source_location where;
  };
  void add_invariant(Mark mark, Callback<bool()> holds);
  void add_invariant(Mark mark, ControllerCore& controller, Callback<bool(const AnyState&)> holds);
  void add_action(Mark mark, Callback<void()> action);
  void add_owner(std::source_location where, ControllerCore& controller, Callback<void()> drop);

  /// An operation begins. This may change its latency, and returns whether it fails.
  bool shape_operation(const Fiber& fiber, const std::string& name, Duration& latency);

 private:
  using Fault = testing::Finding::Fault;

  /// Something that gives chances to intervene.
  struct Subject {
    std::uint32_t number = 0;
    std::uint32_t chances = 0;
  };
  struct Root : Subject {
    JobCore* job;
    /// Its tree has moved since it last gave a chance.
    bool has_moved = true;
  };
  struct Closable : Subject {
    Ref<ControllerCore> controller;
  };
  struct Owner : Closable {
    Callback<void()> drop;
    std::source_location where;
  };
  struct Action : Subject {
    Mark mark;
    /// Empty once it has happened.
    Callback<void()> perform;
  };
  struct OperationName {
    Subject failure;
    Subject latency;
  };
  struct Invariant {
    Mark mark;
    Callback<bool()> holds;
  };
  struct StateInvariant {
    Mark mark;
    Ref<ControllerCore> controller;
    Callback<bool(const AnyState&)> holds;
  };

  Trial(const testing::ExploreOptions& options, Chooser& chooser, Story* story,
        std::optional<Mishap>& mishap);

  // Running it: trial.cpp.
  bool run_batch() noexcept override;
  bool wait_for_work(const Backlog& backlog) override;
  void after_running() override;
  bool advance_one(int& turns_left);
  void play(const Scenario& scenario) noexcept;
  bool has_live_jobs();
  void abandon() noexcept;
  void fail(Fault fault, std::string message);
  void check_invariants();
  void check_state(const StateInvariant& invariant, const AnyState& state, const AnyJob& writer);
  void on_change(ControllerCore& controller, const AnyTransition& change) override;

  // Intervening: interventions.cpp.
  void on_queued(JobCore& job) override { note_move(job); }
  void on_start(JobCore& job) override { note_move(job); }
  void on_suspend(Fiber& fiber) override { note_move(fiber.job()); }
  void on_finish(JobCore& job) override;
  void on_driver(JobCore& job) override { drivers_.emplace_back(job); }
  void on_create(ControllerCore& controller) override;
  Root* find_root(const JobCore& job) noexcept;
  void note_move(JobCore& job);
  std::uint32_t choose(Move::Kind kind, Subject& subject, std::size_t variants = 1);
  void intervene();
  void offer_cancels();
  std::uint32_t choose_cancel(Root& root);
  void offer_closes();
  void offer_drops();
  void offer_races();
  void perform(Action& action);
  Timer& pick_timer();
  std::string situation() const;

  template <class F>
  void tell(F make_text) {
    if (story_ != nullptr) story_->add_intervention(elapsed(), make_text());
  }

  const testing::ExploreOptions& options_;
  Chooser& chooser_;
  Story* story_;
  std::optional<Mishap>& mishap_;

  Vector<Root> roots_;
  Vector<Ref<JobCore>> drivers_;
  Vector<Closable> closables_;
  Vector<Owner> owners_;
  Vector<Action> actions_;
  Vector<OperationName> operations_;
  Vector<Invariant> invariants_;
  Vector<StateInvariant> state_invariants_;
  std::vector<Timer*> due_;
  Subject ties_;
  /// For the story: what was alive when the loop last returned to the scenario.
  LiveJobs left_alive_;
  /// When the loop last returned. Dropping the controller may have ended that job since.
  bool had_running_root_ = false;

  std::uint32_t roots_seen_ = 0;
  std::size_t steps_ = 0;
  bool is_in_batch_ = false;
  /// The last step is still waiting for another thread.
  bool is_mid_step_ = false;
  /// The loop has nothing else to do, so the oldest action is due.
  bool is_action_due_ = false;
};

}  // namespace solo::detail
