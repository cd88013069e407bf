// How one run goes, and what makes it fail.

#include "testing/trial.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "diagnostics/census.hpp"
#include "diagnostics/wording.hpp"
#include "job/support.hpp"

namespace solo::detail {
namespace {

/// As on any loop, timers and other threads get their chance after this many turns.
constexpr int turns_per_round = 1024;

/// Ends a scenario that has run out of steps. It is no `std::exception`, which that might catch.
struct OutOfSteps {};

/// Keeps, within reach of a leak checker, the loops whose jobs refer to a scenario that is over.
void keep_for_ever(std::unique_ptr<Trial> trial) {
  static std::mutex mutex;
  static auto* const kept = new std::vector<std::unique_ptr<Trial>>;
  const std::lock_guard lock(mutex);
  kept->push_back(std::move(trial));
}

std::string text_of_current_exception() {
  if (!is_cancelled_exception(std::current_exception())) {
    return Failed(std::current_exception()).message();
  }
  return text_of(cancellation_in(std::current_exception())) +
         "\nAny job may be cancelled here: run the loop, or job.done(), in place of the job.";
}

/// Empty if it holds.
template <class F>
std::string breach_of(const Trial::Mark& invariant, F holds) {
  std::string how = "is broken";
  try {
    if (holds()) return {};
  } catch (...) {
    how = "throws: " + Failed(std::current_exception()).message();
  }
  return "The invariant " + invariant.text() + " " + how;
}

}  // namespace

std::string Trial::Mark::text() const { return "\"" + what + "\" (" + place_text(where) + ")"; }

std::optional<Mishap> Trial::make(const Scenario& scenario, const testing::ExploreOptions& options,
                                  Chooser& chooser, Story* story) {
  std::optional<Mishap> mishap;
  std::unique_ptr<Trial> trial(new Trial(options, chooser, story, mishap));
  trial->play(scenario);
  if (trial->has_live_jobs()) {
    trial->abandon();
    keep_for_ever(std::move(trial));
  }
  trial = nullptr;
  return mishap;
}

Trial::Trial(const testing::ExploreOptions& options, Chooser& chooser, Story* story,
             std::optional<Mishap>& mishap)
    : Probe(core_of(*this)),
      Conductor(core_of(*this)),
      options_(options),
      chooser_(chooser),
      story_(story),
      mishap_(mishap) {
  on_uncaught([this](const Failed& failure) {
    fail(Fault::uncaught_error, "Nobody answers for an error: " + full_report(failure));
  });
  if (story != nullptr) track_ages(*this);
}

void Trial::play(const Scenario& scenario) noexcept {
  try {
    scenario(*this);
  } catch (...) {
    fail(Fault::exception, "The scenario throws: " + text_of_current_exception());
  }
  invariants_.clear();
  state_invariants_.clear();
  for (const Action& action : actions_) {
    if (!action.perform) continue;
    fail(Fault::never_ends, "The scenario returns before " + action.mark.text() +
                                " has happened: end it with loop.run()");
  }
}

bool Trial::has_live_jobs() {
  // No job is named here, since a `describe` may refer to the scenario's locals too.
  bool has_any = !side_fibers_of(core_of(*this)).empty();
  for (const Ref<Scope>& scope : scopes_of(core_of(*this))) {
    const LaneCore* const lane = lane_in(*scope);
    has_any = has_any || !scope->roots.empty() || (lane != nullptr && !lane->is_idle());
  }
  if (!has_any && !had_running_root_) return false;
  fail(Fault::never_ends,
       left_alive_
           ? "These jobs have not ended when the scenario returns:\n" + to_string(left_alive_)
           : "The scenario returns with jobs alive: end it with loop.run()");
  return has_any;
}

void Trial::abandon() noexcept {
  detach();
  core_of(*this).conductor = nullptr;
  core_of(*this).settings.uncaught = nullptr;
}

void Trial::fail(Fault fault, std::string message) {
  if (mishap_) return;
  if (story_ != nullptr) story_->add_ending(elapsed(), message);
  mishap_ = Mishap{fault, std::move(message)};
}

bool Trial::run_batch() noexcept {
  const Scoped<bool> in_batch(is_in_batch_, true);
  if (std::exchange(is_action_due_, false)) {
    Action& oldest = *std::ranges::find_if(
        actions_, [](const Action& action) { return static_cast<bool>(action.perform); });
    if (story_ != nullptr && !mishap_) story_->add_context(elapsed(), oldest.mark.what);
    perform(oldest);
  }
  for (int turns_left = turns_per_round; steps_ < options_.max_steps;) {
    if (!std::exchange(is_mid_step_, false)) {
      ++steps_;
      check_invariants();
      intervene();
    }
    if (!advance_one(turns_left)) return true;
  }
  steps_ = options_.max_steps + 1;
  fail(Fault::never_ends, "The loop is still busy after " + std::to_string(options_.max_steps) +
                              " steps:\n" + to_string(live_jobs(*this)));
  return false;
}

/// Takes a turn or ends a timer. Returns whether the batch goes on.
bool Trial::advance_one(int& turns_left) {
  if (next_turn() != nullptr && turns_left > 0) {
    --turns_left;
    take_turn();
    return true;
  }
  list_due(due_);
  // Messages wait for a quiet moment, so that their timing changes the run as little as it can.
  if (due_.empty() || turns_left == 0) {
    read_inbox();
    if (next_turn() != nullptr && turns_left > 0) return true;
    list_due(due_);
  }
  if (due_.empty()) {
    is_mid_step_ = next_turn() == nullptr && core_of(*this).expected_threads() != 0;
    return false;
  }
  expire(pick_timer());
  return turns_left > 0;
}

bool Trial::wait_for_work(const Backlog& backlog) {
  if (steps_ > options_.max_steps) return false;
  if (TestLoop::wait_for_work(backlog)) return true;
  is_action_due_ = std::ranges::any_of(
      actions_, [](const Action& action) { return static_cast<bool>(action.perform); });
  return is_action_due_;
}

void Trial::after_running() {
  TestLoop::after_running();
  had_running_root_ = std::ranges::any_of(scopes_of(core_of(*this)), [](const Ref<Scope>& scope) {
    return scope->family() != nullptr && !scope->roots.empty();
  });
  if (story_ != nullptr) left_alive_ = live_jobs(*this);
  if (steps_ > options_.max_steps) throw OutOfSteps();
}

void Trial::add_invariant(Mark mark, Callback<bool()> holds) {
  invariants_.push_back({std::move(mark), std::move(holds)});
}

void Trial::add_invariant(Mark mark, ControllerCore& controller,
                          Callback<bool(const AnyState&)> holds) {
  state_invariants_.push_back({std::move(mark), Ref<ControllerCore>(controller), std::move(holds)});
  check_state(state_invariants_.back(), AnyState(controller.state.current()), {});
}

void Trial::check_invariants() {
  for (const Invariant& invariant : invariants_) {
    if (mishap_) return;
    const std::string breach = breach_of(invariant.mark, [&] { return invariant.holds(); });
    if (!breach.empty()) fail(Fault::invariant, breach + situation());
  }
}

void Trial::check_state(const StateInvariant& invariant, const AnyState& state,
                        const AnyJob& writer) {
  const std::string breach = breach_of(invariant.mark, [&] { return invariant.holds(state); });
  if (breach.empty()) return;
  std::string message = breach + "\nThe state is " + state.text();
  if (writer) {
    const Ref<JobCore> job = job_of(writer);
    const std::vector<std::source_location> places = wait_places(*job);
    message += ", written by " + job->name() +
               (places.empty() ? ", made at " + place_text(job->where)
                               : " after its wait at " + place_text(places.front()));
  }
  fail(Fault::invariant, message);
}

void Trial::on_change(ControllerCore& controller, const AnyTransition& change) {
  if (mishap_) return;
  if (story_ != nullptr) {
    story_->add_context(
        elapsed(), (change.job ? to_string(change.job) : short_name(controller.type)) + " writes " +
                       clipped_text(change.current.text(), 200));
  }
  // The scenario may be returning, and have destroyed what an invariant refers to.
  if (controller.is_abandoned() && !is_in_batch_) return;
  for (const StateInvariant& invariant : state_invariants_) {
    if (invariant.controller.get() == &controller) {
      check_state(invariant, change.current, change.job);
    }
  }
}

}  // namespace solo::detail
