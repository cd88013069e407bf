#pragma once

#include <cstddef>
#include <forward_list>
#include <optional>

#include "solo/controller/detail/terms.hpp"

namespace solo::detail {

class StateStore;

/// Asks a controller's jobs' rules about its state, and knows which jobs a write concerns.
class RuleBook : Pinned {
 public:
  using Jobs = Vector<Ref<JobCore>>;

  explicit RuleBook(const StateStore& state) noexcept : state_(state) {}

  /// These three throw what a rule throws. The two checkpoints cancel a job that is in its body.
  std::optional<Cancelled> vet(JobCore& job);
  std::optional<Cancelled> consult(JobCore& job);
  void require_type(JobCore& job, const WorkingType& type);

  /// From a job's start until its state handler is over.
  void watch(Terms& terms) noexcept;
  void unwatch(Terms& terms) noexcept;

  bool is_asking_keep_while() const noexcept { return is_asking_keep_while_; }
  bool has_watchers() const noexcept {
    return SOLO_RARELY(!by_rule_.empty()) || SOLO_RARELY(!by_type_.empty());
  }
  /// The jobs whose rules could reject `next`, latest started first.
  void find_concerned(const StateCell& next, const JobCore* writer, Jobs& jobs);
  /// The same after a write inside the write.
  void find_concerned_again(const JobCore* writer, Jobs& jobs) noexcept;
  /// Takes away the handlers of those that reject the present state.
  void judge_handlers(const Jobs& jobs) noexcept;
  /// Cancels those in their bodies that do.
  void enforce(const Jobs& jobs) noexcept;

 private:
  /// The watchers that have this working type and no `keep_while`.
  struct TypeWatchers {
    explicit TypeWatchers(const WorkingType& watched) noexcept : type(watched) {}
    const WorkingType& type;
    Stack<Terms> jobs;
  };

  Stack<Terms>* watchers_of(const WorkingType& type) noexcept;
  Ruling ask(const Terms& terms);
  Ruling judge(Terms& terms) noexcept;

  const StateStore& state_;
  Stack<Terms> by_rule_;
  std::forward_list<TypeWatchers, PoolAllocator<TypeWatchers>> by_type_;
  std::uint32_t jobs_with_handlers_ = 0;
  bool is_asking_keep_while_ = false;
};

}  // namespace solo::detail
