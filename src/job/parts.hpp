#pragma once

#include <memory>
#include <tuple>

#include "job/cancellation.hpp"
#include "job/chain.hpp"
#include "job/cleanup.hpp"
#include "job/error_route.hpp"
#include "job/listeners.hpp"
#include "job/loans.hpp"
#include "job/nursery.hpp"
#include "solo/job/detail/job_calls.hpp"

namespace solo::detail {

/// What most jobs do without. Each part is made when the job first needs it.
struct OptionalParts : Pooled, Pinned {
  template <class... Part>
  using Table = std::tuple<std::unique_ptr<Part>...>;

  Table<Cancellation, Listeners, Cleanup, ErrorRoute, Chain, Loans, NurseryCore> table;
  /// For the layer above: the states that the job's references may point into.
  Ref<Counted> kept_states;
  /// The values of its `JobLocal`s.
  Ref<Counted> locals;
  Kind kind = Kind::plain;
};

inline OptionalParts& need_parts(JobCore& job) {
  if (job.parts == nullptr) job.parts = new OptionalParts;
  job.add_mark(mark::parts);
  return *job.parts;
}

/// Reading the state is what most jobs do, so this sets no mark.
inline Ref<Counted>& kept_states_of(JobCore& job) {
  if (job.parts == nullptr) job.parts = new OptionalParts;
  return job.parts->kept_states;
}

/// Null if the job has not needed it.
template <class Part>
SOLO_INLINE Part* find(const JobCore& job) noexcept {
  return job.parts != nullptr ? std::get<std::unique_ptr<Part>>(job.parts->table).get() : nullptr;
}

template <class Part>
SOLO_NOINLINE Part& need(JobCore& job) {
  auto& part = std::get<std::unique_ptr<Part>>(need_parts(job).table);
  if (!part) part = std::make_unique<Part>(job);
  return *part;
}

}  // namespace solo::detail
