// Who keeps the states that were read through temporary snapshots, and for how long.

#include "solo/controller/detail/kept_states.hpp"

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <utility>

#include "job/parts.hpp"
#include "platform/per_thread.hpp"

namespace solo::detail {
namespace {

struct ReadingPlace {
  bool operator==(const ReadingPlace&) const = default;
  struct Hash {
    std::size_t operator()(const ReadingPlace& place) const noexcept {
      return std::hash<const void*>()(place.code) * 31 + std::hash<const void*>()(place.caller);
    }
  };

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

/// What one task, job or thread keeps. Most read at one place, which needs no look-up.
class KeptStates final : public Counted {
 public:
  static KeptStates& in(Ref<Counted>& slot) {
    if (!slot) slot = make_ref<KeptStates>();
    return static_cast<KeptStates&>(*slot);
  }

  Readings& at(const ReadingPlace& place) {
    if (first_place_.code == nullptr) first_place_ = place;
    if (first_place_ == place) return first_;
    if (!others_) others_ = make_ref<Others>();
    return others_->by_place[place];
  }

  void forget(const void* store) noexcept {
    first_.forget(store);
    if (!others_) return;
    for (auto entry = others_->by_place.begin(); entry != others_->by_place.end();) {
      // A state's destructor may add a place, and so reorder them.
      const std::size_t places = others_->by_place.size();
      entry->second.forget(store);
      entry = places == others_->by_place.size() ? std::next(entry) : others_->by_place.begin();
    }
  }

 private:
  struct Others final : Counted {
    std::unordered_map<ReadingPlace, Readings, ReadingPlace::Hash, std::equal_to<>,
                       PoolAllocator<std::pair<const ReadingPlace, Readings>>>
        by_place;
  };

  ReadingPlace first_place_;
  Readings first_;
  Ref<Others> others_;
};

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
    kept = make_ref<KeptStates>().leak();
    at_thread_end<drop_kept_by_thread>();
  }
  return *kept;
}

}  // namespace

void keep_state(const StateCell& state, const void* caller) {
  const void* const code = SOLO_RETURN_ADDRESS();
  const auto stack = reinterpret_cast<std::uintptr_t>(SOLO_STACK_POSITION());
  Fiber* const fiber = this_stack().innermost->fiber;
  if (fiber == nullptr) return need_kept_by_thread().at({code, caller}).keep(state, stack);

  JobCore& job = fiber->job();
  KeptStates& by_job = KeptStates::in(kept_states_of(job));
  Frame* const frame = fiber->top;
  const bool is_in_body = fiber == &job && (frame == nullptr || frame->caller == nullptr);
  if (is_in_body || frame == nullptr) return by_job.at({code, caller}).keep(state, stack);

  // Several tasks may be at one place, so each keeps its own. The job keeps the latest too, for a
  // task that returns a pointer into it.
  KeptStates::in(frame->kept_states).at({code, caller}).keep(state, stack);
  by_job.at({code, nullptr}).keep(state, 0);
}

void forget_states_of(const void* store) noexcept {
  if (KeptStates* const kept = per_thread<KeptByThread>().states) kept->forget(store);
}

}  // namespace solo::detail
