// The search: which runs to make, and how to shrink one that fails.

#include "solo/testing/explore.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "testing/trial.hpp"

namespace solo {
namespace detail {
namespace {

using testing::ExploreOptions;
using testing::Report;

constexpr std::size_t max_shrinking_runs = 5000;
/// A random run aims at up to this many interventions more than the exhaustive depth.
constexpr std::size_t max_extra_moves = 4;

struct KindOption {
  bool ExploreOptions::* is_on;
  const char* name;
  /// What must be there for it to act on, if that may well be missing by mistake.
  const char* needs;
  /// The scenario itself marks it, so it surely wants the option.
  bool is_marked;
};

/// In the order of `Move::Kind`.
constexpr std::array<KindOption, Move::kinds> kind_options{{
    {&ExploreOptions::cancel, "cancel", "a root job that may be cancelled", false},
    {&ExploreOptions::timer_order, "timer_order", nullptr, false},
    {&ExploreOptions::close, "close", "a controller", false},
    {&ExploreOptions::drop, "drop", "may_drop", true},
    {&ExploreOptions::failures, "failures", "an operation", false},
    {&ExploreOptions::latencies, "latencies", "an operation", false},
    {&ExploreOptions::races, "races", "race", true},
}};

MoveKinds kinds_allowed_by(const ExploreOptions& options) noexcept {
  MoveKinds kinds;
  for (std::size_t kind = 0; kind < Move::kinds; ++kind) {
    kinds[kind] = options.*kind_options[kind].is_on || !options.replay.empty();
  }
  return kinds;
}

class Search {
 public:
  Search(const Scenario& scenario, const ExploreOptions& options)
      : scenario_(scenario), options_(options), chooser_(kinds_allowed_by(options)) {}

  Report explore() && {
    report_.seed = options_.seed;
    const bool fits = try_each_depth();
    if (!mishap_ && !is_exhausted_) {
      const std::size_t spare = fits ? 0 : options_.max_runs - report_.runs;
      try_at_random(std::max(options_.random_runs, spare));
      if (mishap_) shrink();
    }
    if (diverged_ == 0) {
      report_.exhaustive_depth = depth_passed_;
      report_.is_complete = is_exhausted_;
    } else {
      report_.warnings.push_back(std::to_string(diverged_) +
                                 " runs did not repeat the run that they were to follow, so the "
                                 "scenario depends on something that it does not make");
    }
    mishap_ ? tell() : warn_of_unused();
    return std::move(report_);
  }

  Report replay() && {
    failing_ = plan_of(options_.replay);
    report_.runs = 1;
    Story story;
    mishap_ = run(failing_, &story);
    if (mishap_) {
      set_finding(story);
    } else if (chooser_.made().size() != failing_.size()) {
      report_.warnings.emplace_back("the token names an intervention for which no chance came");
    }
    return std::move(report_);
  }

 private:
  /// A plan, as its last move and the rest.
  struct Branch {
    std::size_t stem;
    Move last;
  };

  std::optional<Mishap> run(const Plan& plan, Story* story = nullptr) {
    chooser_.follow(plan);
    return Trial::make(scenario_, options_, chooser_, story);
  }

  bool note_result(std::optional<Mishap> mishap) {
    ++report_.runs;
    mishap_ = std::move(mishap);
    if (mishap_) failing_ = chooser_.made();
    return !mishap_;
  }

  /// Breadth first, so that a failure has the fewest moves. Returns false if it ran out of runs.
  bool try_each_depth() {
    std::vector<Branch> branches(1);
    Plan plan;
    for (std::size_t depth = 0, first = 0;; ++depth) {
      const std::size_t end = branches.size();
      bool has_more = false;
      for (; first < end; ++first) {
        plan.clear();
        for (std::size_t at = first; at != 0; at = branches[at].stem) {
          plan.push_back(branches[at].last);
        }
        if (!note_result(run(plan))) return true;
        if (chooser_.made().size() != plan.size()) ++diverged_;
        if (depth == 0) usual_chances_ = chooser_.passed().size();

        const auto later = std::span(chooser_.passed()).subspan(chooser_.passed_before_last_move());
        has_more = has_more || !later.empty();
        if (depth < options_.depth) add_branches(branches, first, later);
      }
      depth_passed_ = depth;
      is_exhausted_ = !has_more;
      if (is_exhausted_ || depth == options_.depth) return true;
      if (branches.size() > options_.max_runs) return false;
    }
  }

  void add_branches(std::vector<Branch>& branches, std::size_t stem,
                    std::span<const Move> chances) const {
    for (const Move& chance : chances) {
      for (Move move = chance; move.variant != 0; --move.variant) {
        if (branches.size() > options_.max_runs) return;
        branches.push_back({stem, move});
        branches.back().last.variant = chance.variant + 1 - move.variant;
      }
    }
  }

  void try_at_random(std::size_t runs) {
    Dice dice(options_.seed);
    while (report_.random_runs < runs) {
      ++report_.random_runs;
      const std::size_t moves = *depth_passed_ + 1 + dice.below(max_extra_moves);
      // Never more than half of the chances, or the late ones would not be reached undisturbed.
      chooser_.gamble(dice, moves, std::max(usual_chances_, 2 * moves));
      if (!note_result(Trial::make(scenario_, options_, chooser_, nullptr))) return;
    }
  }

  void shrink() {
    while (failing_.size() > *depth_passed_ + 1 && shrink_by_one()) {
    }
  }

  /// Leaves a move out. Failing that, it also tries each other move at each other of its chances,
  /// since leaving one out shifts the chances of the rest.
  bool shrink_by_one() {
    const auto without = [](Plan plan, std::size_t index) {
      plan.erase(plan.begin() + static_cast<std::ptrdiff_t>(index));
      return plan;
    };
    for (std::size_t out = 0; out < failing_.size(); ++out) {
      if (fails_alike(without(failing_, out))) return true;
    }
    for (std::size_t out = 0; out < failing_.size(); ++out) {
      const Plan rest = without(failing_, out);
      for (std::size_t shifted = 0; shifted < rest.size(); ++shifted) {
        if (shrinking_runs_ >= max_shrinking_runs) return false;
        Plan plan = without(rest, shifted);
        if (fails_alike(plan)) return true;
        plan.push_back(rest[shifted]);
        for (const Move& chance : std::vector(chooser_.passed())) {
          if (!chance.has_subject_of(rest[shifted])) continue;
          plan.back().chance = chance.chance;
          if (fails_alike(plan)) return true;
        }
      }
    }
    return false;
  }

  bool fails_alike(const Plan& plan) {
    if (shrinking_runs_++ >= max_shrinking_runs) return false;
    std::optional<Mishap> mishap = run(plan);
    if (!mishap || mishap->fault != mishap_->fault) return false;
    mishap_ = std::move(mishap);
    failing_ = chooser_.made();
    return true;
  }

  void tell() {
    Story story;
    if (std::optional<Mishap> again = run(failing_, &story)) {
      mishap_ = std::move(again);
    } else {
      story.add_ending({}, mishap_->message);
      report_.warnings.emplace_back("the run that failed passed when it was repeated");
    }
    set_finding(story);
    report_.finding->is_minimal =
        failing_.empty() || (diverged_ == 0 && failing_.size() <= *depth_passed_ + 1);
  }

  void set_finding(const Story& story) {
    report_.finding = testing::Finding{.fault = mishap_->fault,
                                       .message = mishap_->message,
                                       .interventions = story.interventions(),
                                       .story = story.text(),
                                       .token = token_of(failing_)};
  }

  void warn_of_unused() {
    for (std::size_t kind = 0; kind < Move::kinds; ++kind) {
      const KindOption& option = kind_options[kind];
      const std::string name = std::string("the option ") + option.name;
      if (chooser_.allowed()[kind] && !chooser_.seen()[kind] && option.needs != nullptr) {
        report_.warnings.push_back(name + " had nothing to act on: it needs " + option.needs);
      } else if (!chooser_.allowed()[kind] && chooser_.seen()[kind] && option.is_marked) {
        report_.warnings.push_back(name + " is off, although the scenario calls " + option.needs);
      }
    }
  }

  const Scenario& scenario_;
  const ExploreOptions& options_;
  Chooser chooser_;
  Report report_;

  std::optional<Mishap> mishap_;
  Plan failing_;
  std::optional<std::size_t> depth_passed_;
  bool is_exhausted_ = false;
  /// How many the undisturbed run gives.
  std::size_t usual_chances_ = 0;
  std::size_t diverged_ = 0;
  std::size_t shrinking_runs_ = 0;
};

}  // namespace
}  // namespace detail

testing::Report testing::explore(const Callback<void(TestLoop&)>& scenario,
                                 const ExploreOptions& options) {
  if (!scenario) throw ArgumentError("explore needs a scenario to call");
  if (options.max_runs == 0 || options.max_steps == 0) {
    throw ArgumentError("max_runs and max_steps must be at least 1");
  }
  if (options.replay.empty()) return detail::Search(scenario, options).explore();
  ExploreOptions alone;
  alone.max_steps = options.max_steps;
  alone.replay = options.replay;
  return detail::Search(scenario, alone).replay();
}

}  // namespace solo
