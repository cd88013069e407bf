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
  std::uint32_t& depth = owner_->extras->unattended_depth;
  if (is_unattended_) ++depth;
  try {
    advance();
  } catch (...) {
    error = std::current_exception();
  }
  if (is_unattended_) --depth;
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
    Task<> task = work();
    if (!task) return;
    if (loop->nested_starts >= max_nested_starts) task = on_a_later_turn(std::move(task));
    push(*Access::core(task).release());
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
