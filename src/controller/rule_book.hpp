#pragma once

#include <cstdint>
#include <optional>

#include "solo/controller/detail/ticket.hpp"

namespace solo::detail {

class ControllerCore;

/// Asks a controller's jobs' rules about its state, and knows which jobs a write concerns.
///
/// It lists the running jobs that have a `keep_while`. Those with only a working type are not
/// listed: they are found in the job trees when the state changes its alternative.
class RuleBook : Pinned {
 public:
  using Jobs = Vector<Ref<JobCore>>;

  /// These two throw what a rule throws. The checkpoint cancels a job that is in its body.
  std::optional<Cancelled> vet(JobCore& job);
  std::optional<Cancelled> consult(JobCore& job);
  /// The same checkpoint for a job that has asked for a type which the state does not have.
  [[noreturn]] void refuse_type(JobCore& job, const WorkingType& type);

  /// From a job's start until its state handler is over.
  void watch(Ticket& ticket) noexcept;
  void unwatch(Ticket& ticket) noexcept;
  /// Whether its rules, or an ancestor's, have rejected a state.
  bool has_lost_handlers(const JobCore& job) const noexcept;

  bool is_asking_keep_while() const noexcept { return is_asking_keep_while_; }
  /// Whether a write may concern any job even if it keeps the alternative.
  bool has_watchers() const noexcept { return !with_keep_while_.empty() || may_have_misfits_; }
  /// The jobs whose rules could reject a state of that alternative, latest started first.
  void find_concerned(ControllerCore& controller, std::uint8_t alternative, const JobCore* writer,
                      Jobs& jobs);
  /// The same after a write inside the write.
  void find_concerned_again(ControllerCore& controller, const JobCore* writer, Jobs& jobs) noexcept;
  /// Takes away the handlers of those that reject the present state.
  void judge_handlers(const Jobs& jobs) noexcept;
  /// Cancels those in their bodies that do.
  void enforce(const Jobs& jobs) noexcept;

 private:
  enum class Ruling : std::uint8_t { keep, wrong_type, keep_while };

  Ruling ask(const JobCore& job);
  Ruling judge(JobCore& job) noexcept;
  bool still_judges(const JobCore& job) const noexcept;
  void find_misfits(ControllerCore& controller, std::uint8_t alternative, const JobCore* writer,
                    Jobs& jobs);
  void take_handlers_from(JobCore& job) noexcept;
  void cancel_by_rules(JobCore& job, const Cancelled& refusal) noexcept;
  static Cancelled refusal_of(const JobCore& job, Ruling ruling) noexcept;

  Stack<Ticket> with_keep_while_;
  /// How many running jobs have handlers, and how many have a ticket that says they are lost.
  std::uint32_t with_handlers_ = 0;
  std::uint32_t with_lost_handlers_ = 0;
  /// A job may be running in a state that is not of its working type, as a writer can.
  bool may_have_misfits_ = false;
  bool is_asking_keep_while_ = false;
};

}  // namespace solo::detail
