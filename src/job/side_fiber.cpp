#include "job/side_fiber.hpp"

#include <utility>

#include "job/extras.hpp"
#include "job/support.hpp"
#include "solo/job/waits.hpp"

namespace solo::detail {
namespace {

Task<> on_a_later_turn(Task<> task) {
  co_await yield();
  co_await task;
}

}  // namespace

SideFiber::SideFiber(JobCore& owner, bool borrows_frames)
    : owner_(owner), borrows_frames_(borrows_frames) {
  loop = owner.loop;
  owner.lend(borrows_frames);
}

template <class F>
void SideFiber::step(F advance) noexcept {
  std::exception_ptr error;
  try {
    std::uint32_t& level = owner_->extras->unattended_level;
    const Scoped<std::uint32_t> unattended(level, is_unattended_ ? loop->batch_level() : level);
    advance();
  } catch (...) {
    error = std::current_exception();
  }
  if (state == State::suspended) return;

  Work::unlink_if_linked();
  Resident::unlink_if_linked();
  const bool is_cut_short = state == State::stopped;
  if (!error) error = unwind();
  end(error, is_cut_short);
  const Ref<JobCore> owner = owner_;
  const bool frames = borrows_frames_;
  delete this;
  owner->end_loan(frames);
}

void SideFiber::start() noexcept {
  if (!loop->is_shut_down()) loop->add(*this);
  step([this] {
    // What the work's callable reads, its task may borrow.
    Frame maker;
    Task<> task = [&] {
      const Scoped<Frame*> making(top, &maker);
      const Running running(*this);
      return work();
    }();
    if (!task) return;
    if (loop->nested_starts >= max_nested_starts) task = on_a_later_turn(std::move(task));
    push(*Access::core(task).release());
    top->kept_states = std::move(maker.kept_states);
    ++loop->nested_starts;
    drive();
    --loop->nested_starts;
  });
}

void SideFiber::run() noexcept {
  step([this] {
    if (state == State::suspended) resume();
  });
}

void SideFiber::abort() noexcept {
  sever();
  run();
}

}  // namespace solo::detail
