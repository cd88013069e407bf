#include "solo/job/detail/locals.hpp"

#include <utility>

#include "job/parts.hpp"

namespace solo::detail {
namespace {

struct LocalTable final : Counted {
  struct Entry {
    LocalName name;
    std::shared_ptr<const void> value;
  };

  Vector<Entry> entries;
};

constinit thread_local const Counted* borrowed = nullptr;

Counted* table_of(const JobCore& job) noexcept {
  return job.parts != nullptr ? job.parts->locals.get() : nullptr;
}

}  // namespace

void set_local(JobCore& job, LocalName name, std::shared_ptr<const void> value) {
  if (job.is_finished()) throw StateError("a JobLocal was set after the end of " + job.name());
  auto table = make_ref<LocalTable>();
  table->entries.push_back({name, std::move(value)});
  if (const auto* const former = static_cast<const LocalTable*>(table_of(job))) {
    for (const LocalTable::Entry& entry : former->entries) {
      if (entry.name != name) table->entries.push_back(entry);
    }
  }
  // The former value's destructor is user code, and finds the new one in place.
  const Ref<Counted> replaced = std::exchange(need_parts(job).locals, std::move(table));
  job.add_mark(mark::wary_parent);
}

const void* find_local(LocalName name) noexcept {
  Fiber* const fiber = this_stack().innermost->fiber;
  const Counted* const table = fiber != nullptr ? table_of(fiber->job()) : borrowed;
  if (table == nullptr) return nullptr;
  for (const LocalTable::Entry& entry : static_cast<const LocalTable*>(table)->entries) {
    if (entry.name == name) return entry.value.get();
  }
  return nullptr;
}

Ref<Counted> running_locals() noexcept {
  Fiber* const fiber = this_stack().innermost->fiber;
  return Ref<Counted>(fiber != nullptr ? table_of(fiber->job()) : nullptr);
}

BorrowedLocals::BorrowedLocals(const Counted* table) noexcept
    : outer_(std::exchange(borrowed, table)) {}

BorrowedLocals::~BorrowedLocals() { borrowed = outer_; }

}  // namespace solo::detail
