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
  /// The values of its `JobLocal`s.
  Ref<Counted> locals;
  Kind kind = Kind::plain;
};

inline OptionalParts& need_parts(JobCore& job) {
  if (job.parts == nullptr) job.parts = new OptionalParts;
  job.add_mark(mark::parts);
  return *job.parts;
}

/// Null if the job has not needed it.
template <class Part>
Part* find(const JobCore& job) noexcept {
  return job.has(mark::parts) ? std::get<std::unique_ptr<Part>>(job.parts->table).get() : nullptr;
}

inline bool is_in_section(const JobCore& job) noexcept {
  const auto* const cancellation = find<Cancellation>(job);
  return cancellation != nullptr && cancellation->is_in_section();
}

template <class Part>
SOLO_NOINLINE Part& need(JobCore& job) {
  auto& part = std::get<std::unique_ptr<Part>>(need_parts(job).table);
  if (!part) part = std::make_unique<Part>(job);
  return *part;
}

}  // namespace solo::detail
