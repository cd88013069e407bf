// The chances to intervene that a run gives, and what each intervention does.

#include <algorithm>
#include <array>

#include "diagnostics/wording.hpp"
#include "job/cancellation.hpp"
#include "job/support.hpp"
#include "solo/job/detail/polled_wait.hpp"
#include "solo/job/reasons.hpp"
#include "testing/trial.hpp"

namespace solo::detail {
namespace {

/// A name as a small number that is the same in every run. Names that share one share its count.
std::uint32_t number_for(std::string_view name) noexcept {
  std::uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash % 1000;
}

/// An operation with no latency can only be slower.
constexpr std::array latency_factors{2.0, 10.0, 0.5, 0.0};
constexpr std::size_t slower_factors = 2;

Duration varied_latency(Duration latency, std::uint32_t variant) noexcept {
  const Duration base = latency > Duration::zero() ? latency : std::chrono::milliseconds(1);
  return to_duration(base * latency_factors[variant - 1]);
}

}  // namespace

std::uint32_t Trial::choose(Move::Kind kind, Subject& subject, std::size_t variants) {
  if (mishap_) return 0;
  return chooser_.choose(
      {kind, subject.number, subject.chances++, static_cast<std::uint32_t>(variants)});
}

void Trial::intervene() {
  if (mishap_) return;
  const std::size_t moves = chooser_.made().size();
  offer_races();
  if (chooser_.allows(Move::Kind::cancel)) offer_cancels();
  offer_closes();
  offer_drops();
  if (chooser_.made().size() != moves) check_invariants();
}

Trial::Root* Trial::find_root(const JobCore& job) noexcept {
  const auto found = std::ranges::find(roots_, &root_above(job), &Root::job);
  return found != roots_.end() ? &*found : nullptr;
}

void Trial::note_move(JobCore& job) {
  if (Root* const root = find_root(job)) {
    root->has_moved = true;
  } else if (job.parent == nullptr && !job.is_finished() &&
             std::ranges::find(drivers_, &job, &Ref<JobCore>::get) == drivers_.end()) {
    roots_.push_back({{roots_seen_++}, &job});
  }
}

void Trial::on_finish(JobCore& job) {
  Root* const root = find_root(job);
  if (root == nullptr) {
    std::erase(drivers_, Ref<JobCore>(job));
    return;
  }
  root->has_moved = true;
  // It is taken out at the next step, since this may come in the middle of one.
  if (root->job == &job) root->job = nullptr;
}

/// The fiber that a turn may resume, if any.
static Fiber* fiber_of(Work* turn) noexcept {
  auto* const wait = dynamic_cast<PolledWait*>(turn);
  return wait != nullptr ? &wait->fiber() : dynamic_cast<Fiber*>(turn);
}

void Trial::offer_cancels() {
  std::erase_if(roots_, [](const Root& root) { return root.job == nullptr; });
  Fiber* next = fiber_of(next_turn());
  const Root* const next_root = next != nullptr ? find_root(next->job()) : nullptr;
  const JobCore* const runs_next = next_root != nullptr ? next_root->job : nullptr;

  // By index, since a cancellation runs code that may add roots.
  for (std::size_t index = 0; index < roots_.size(); ++index) {
    JobCore* const job = roots_[index].job;
    const bool is_next = job == runs_next;
    if (job == nullptr || !(std::exchange(roots_[index].has_moved, is_next) || is_next)) continue;
    const bool has_request = job->is_cancelled() || held_request(*job) != nullptr;
    if (!job->is_cancellable || has_request || choose_cancel(roots_[index]) == 0) continue;

    tell(
        [&] { return job->name() + " is cancelled " + moment_in(*job, is_next ? next : nullptr); });
    job->cancel(Cancelled(ManualCancelReason(), {}, job->where));
    if (next != fiber_of(next_turn())) next = nullptr;
  }
}

std::uint32_t Trial::choose_cancel(Root& root) {
  try {
    if (options_.may_cancel && !options_.may_cancel(handle_of(*root.job))) {
      ++root.chances;
      return 0;
    }
  } catch (...) {
    fail(Fault::exception, "may_cancel throws: " + Failed(std::current_exception()).message());
  }
  return choose(Move::Kind::cancel, root);
}

void Trial::on_create(ControllerCore& controller) {
  closables_.push_back(
      {{static_cast<std::uint32_t>(closables_.size())}, Ref<ControllerCore>(controller)});
}

void Trial::offer_closes() {
  if (!chooser_.allows(Move::Kind::close)) return;
  for (std::size_t index = 0; index < closables_.size(); ++index) {
    ControllerCore& controller = *closables_[index].controller;
    if (controller.stage() > Stage::draining) continue;
    const std::size_t modes = controller.is_closed() ? 1 : 2;
    const std::uint32_t variant = choose(Move::Kind::close, closables_[index], modes);
    if (variant == 0) continue;
    tell([&] {
      return short_name(controller.type) + (variant == 1 ? " is closed " : " begins to drain ") +
             moment_in(controller);
    });
    controller.close(variant == 1 ? CloseMode::cancel : CloseMode::drain, std::nullopt);
  }
}

void Trial::add_owner(std::source_location where, ControllerCore& controller,
                      Callback<void()> drop) {
  owners_.push_back(
      {{{static_cast<std::uint32_t>(owners_.size())}, Ref<ControllerCore>(controller)},
       std::move(drop),
       where});
}

void Trial::offer_drops() {
  for (std::size_t index = 0; index < owners_.size(); ++index) {
    ControllerCore& controller = *owners_[index].controller;
    if (controller.is_abandoned() || choose(Move::Kind::drop, owners_[index]) == 0) continue;
    tell([&] {
      return short_name(controller.type) + " (" + place_text(owners_[index].where) +
             ") is dropped " + moment_in(controller);
    });
    Callback<void()>(owners_[index].drop)();
  }
}

void Trial::add_action(Mark mark, Callback<void()> action) {
  actions_.push_back(
      {{static_cast<std::uint32_t>(actions_.size())}, std::move(mark), std::move(action)});
}

void Trial::offer_races() {
  for (std::size_t index = 0; index < actions_.size();) {
    Action& action = actions_[index++];
    if (!action.perform || choose(Move::Kind::race, action) == 0) continue;
    tell([&] { return action.mark.text() + " comes early" + situation(); });
    perform(action);
    // Any other may follow it at once.
    index = 0;
  }
}

void Trial::perform(Action& action) {
  const Callback<void()> once = std::move(action.perform);
  const std::size_t index = action.number;
  try {
    once();
  } catch (...) {
    fail(Fault::exception,
         actions_[index].mark.text() + " throws: " + Failed(std::current_exception()).message());
  }
}

/// For the story: what the busy controllers are doing.
std::string Trial::situation() const {
  std::string text;
  if (story_ == nullptr) return text;
  for (const Closable& closable : closables_) {
    bool is_running = false;
    closable.controller->for_each_lane(
        [&is_running](const LaneCore& lane) { is_running = is_running || !lane.roots.empty(); });
    if (is_running) text += (text.empty() ? " " : "\nand ") + moment_in(*closable.controller);
  }
  return text;
}

Timer& Trial::pick_timer() {
  if (due_.size() == 1) return *due_.front();
  const std::uint32_t first = choose(Move::Kind::timer_order, ties_, due_.size() - 1);
  if (first != 0) {
    tell([&] {
      return "Of the timers due together, " + timer_text(core_of(*this), *due_[first]) +
             "\nends before " + timer_text(core_of(*this), *due_.front());
    });
  }
  return *due_[first];
}

bool Trial::shape_operation(const Fiber& fiber, const std::string& name, Duration& latency) {
  const std::uint32_t number = number_for(name);
  auto known = std::ranges::find(operations_, number,
                                 [](const OperationName& seen) { return seen.failure.number; });
  if (known == operations_.end())
    known = operations_.insert(known, OperationName{{number}, {number}});
  const auto subject = [&] { return "The operation \"" + name + "\"" + at_wait(fiber); };

  const std::size_t factors = latency > Duration::zero() ? latency_factors.size() : slower_factors;
  if (const std::uint32_t variant = choose(Move::Kind::latency, known->latency, factors)) {
    const Duration usual = std::exchange(latency, varied_latency(latency, variant));
    tell([&] {
      return subject() + " takes " + duration_text(latency) + ", not " + duration_text(usual);
    });
  }
  if (choose(Move::Kind::failure, known->failure) == 0) return false;
  tell([&] { return subject() + " begins, and will fail"; });
  return true;
}

}  // namespace solo::detail
