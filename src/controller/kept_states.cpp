// Who keeps the states that were read through temporary snapshots, and for how long.

#include "solo/controller/detail/kept_states.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "platform/per_thread.hpp"
#include "platform/wasm.hpp"
#include "solo/job/detail/job_core.hpp"

namespace solo::detail {
namespace {

struct ReadingPlace {
  bool operator==(const ReadingPlace&) const = default;
  /// Its high bits are the well mixed ones.
  std::uint64_t hash() const noexcept {
    const auto word = [](const void* address) { return reinterpret_cast<std::uintptr_t>(address); };
    return (std::uint64_t{word(code)} * 31 + word(caller)) * 0x9E3779B97F4A7C15U;
  }

  const void* code = nullptr;
  const void* caller = nullptr;
};

/// The states that one place has read and may still be using: its latest, and those of the calls
/// that it has recursed from. The stack grows downwards, so those have higher addresses.
class Readings : Pinned {
 public:
  ~Readings() {
    while (latest_.state != nullptr) drop_latest();
  }

  void keep(const StateCell& state, std::uintptr_t stack) {
    if (latest_.state == &state && latest_.stack == stack) return;
    // A state's destructor may read again, so each round leaves all in order.
    while (latest_.state != nullptr && latest_.stack <= stack) drop_latest();
    // The call that this one has recursed from keeps the same state for longer.
    if (latest_.state == &state) return;
    if (latest_.state != nullptr) outer_.push_back(latest_);
    state.keep();
    latest_ = {&state, stack};
  }

  void forget(const void* store) noexcept {
    while (latest_.state != nullptr && latest_.state->store == store) drop_latest();
    for (std::size_t index = outer_.size(); index-- != 0;) {
      if (index >= outer_.size() || outer_[index].state->store != store) continue;
      const StateCell* const dropped = outer_[index].state;
      outer_.erase(outer_.begin() + static_cast<std::ptrdiff_t>(index));
      dropped->let_go();
    }
  }

 private:
  struct Reading {
    const StateCell* state = nullptr;
    std::uintptr_t stack = 0;
  };

  void drop_latest() noexcept {
    const StateCell* const dropped = std::exchange(latest_, {}).state;
    if (!outer_.empty()) {
      latest_ = outer_.back();
      outer_.pop_back();
    }
    dropped->let_go();
  }

  Reading latest_;
  Vector<Reading> outer_;
};

/// What one task, job or thread keeps: a tree with a node for each place, in which the bits of a
/// place's hash lead the way to it. Most have a node or two, for which a hash table would be dear.
class KeptStates final : public Counted {
 public:
  explicit KeptStates(const ReadingPlace& place) noexcept : place_(place) {}

  Readings& at(const ReadingPlace& place) {
    KeptStates* node = this;
    for (std::uint64_t way = place.hash(); node->place_ != place; way <<= 1U) {
      std::unique_ptr<KeptStates>& next = node->below_[static_cast<std::size_t>(way >> 63U)];
      if (!next) next = std::make_unique<KeptStates>(place);
      node = next.get();
    }
    return node->readings_;
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the number of places.
  void forget(const void* store) noexcept {
    readings_.forget(store);
    for (const auto& next : below_) {
      if (next) next->forget(store);
    }
  }

 private:
  ReadingPlace place_;
  Readings readings_;
  std::array<std::unique_ptr<KeptStates>, 2> below_;
};

/// What a job keeps once it has read a second state.
class KeptByJob final : public Keepable, public Pooled, Pinned {
 public:
  KeptByJob(const Keepable& first, const ReadingPlace& place) noexcept
      : others(place), first_(first) {}

  void let_go() const noexcept override {
    const Keepable& first = first_;
    delete this;
    first.let_go();
  }
  bool is_several() const noexcept override { return true; }

  mutable KeptStates others;

 private:
  const Keepable& first_;
};

Readings& readings_of(JobCore& job, const ReadingPlace& place) {
  if (!job.kept_states->is_several()) job.kept_states = new KeptByJob(*job.kept_states, place);
  return static_cast<const KeptByJob*>(job.kept_states)->others.at(place);
}

Readings& readings_of(Frame& task, const ReadingPlace& place) {
  if (!task.kept_states) task.kept_states = make_ref<KeptStates>(place);
  return static_cast<KeptStates&>(*task.kept_states).at(place);
}

struct KeptByThread {
  KeptStates* states = nullptr;
};

void drop_kept_by_thread() {
  Ref<KeptStates>::adopt(std::exchange(per_thread<KeptByThread>().states, nullptr));
}

/// What destructors read after the thread's own has run is kept for good.
KeptStates& need_kept_by_thread() {
  KeptStates*& kept = per_thread<KeptByThread>().states;
  if (kept == nullptr) {
    kept = new KeptStates(ReadingPlace());
    at_thread_end<drop_kept_by_thread>();
  }
  return *kept;
}

SOLO_NOINLINE void keep_by_place(const StateCell& state, const void* code, const void* caller,
                                 std::uintptr_t stack) {
  Fiber* const fiber = this_stack().innermost->fiber;
  if (fiber == nullptr) return need_kept_by_thread().at({code, caller}).keep(state, stack);

  JobCore& job = fiber->job();
  Frame* const frame = fiber->top;
  const bool is_in_body = frame == nullptr || (fiber == &job && frame->caller == nullptr);
  if (is_in_body) return readings_of(job, {code, caller}).keep(state, stack);

  // Several tasks may be at one place, so each keeps its own. The job keeps the latest too, for a
  // task that returns a pointer into it.
  readings_of(*frame, {code, caller}).keep(state, stack);
  readings_of(job, {code, nullptr}).keep(state, 0);
}

}  // namespace

void keep_state(const StateCell& state, const void* caller) {
  // Most jobs see one state. So the first is kept to the job's end, wherever it is read.
  if (Fiber* const fiber = this_stack().innermost->fiber) {
    JobCore& job = fiber->is_beside_job() ? fiber->job() : static_cast<JobCore&>(*fiber);
    if (job.kept_states == nullptr) {
      job.kept_states = &state;
      job.add_mark(mark::kept_states);
      state.keep();
    }
    // The frame of a stream may outlast the job.
    if (job.kept_states == &state && (fiber->top == nullptr || !fiber->top->stays)) return;
  }
  const void* code = SOLO_RETURN_ADDRESS();
#ifdef __EMSCRIPTEN__
  // Where places cannot be told apart, each state is a place of its own, and so none is dropped.
  if (!solo_wasm_return_addresses(&code, &caller)) code = &state;
#endif
  keep_by_place(state, code, caller, reinterpret_cast<std::uintptr_t>(SOLO_STACK_POSITION()));
}

void forget_states_of(const void* store) noexcept {
  if (KeptStates* const kept = per_thread<KeptByThread>().states) kept->forget(store);
}

}  // namespace solo::detail
