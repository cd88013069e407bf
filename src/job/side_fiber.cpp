#include "job/side_fiber.hpp"

#include <utility>

#include "job/parts.hpp"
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
    : Fiber(*owner.loop, Role::beside_job), owner_(owner), borrows_frames_(borrows_frames) {
  need<Loans>(owner).lend(borrows_frames);
}

void SideFiber::start() noexcept {
  if (!loop->is_shut_down()) loop->add(*this);
  // What the work's callable reads, its task may borrow.
  Frame maker{};
  Task<> task;
  try {
    const bool must_wait = is_stack_deep();
    const Scoped<Frame*> making(top, &maker);
    const Running running(*this);
    task = work();
    if (task && must_wait) task = on_a_later_turn(std::move(task));
  } catch (...) {
    return end_if_over(std::current_exception());
  }
  if (task) {
    push(*Access::core(task).release());
    top->kept_states = std::move(maker.kept_states);
    drive();
  }
  end_if_over(nullptr);
}

void SideFiber::run() noexcept {
  if (state == State::suspended) resume();
  end_if_over(nullptr);
}

void SideFiber::end_if_over(std::exception_ptr error) noexcept {
  if (state == State::suspended) return;
  Work::unlink_if_linked();
  Resident::unlink_if_linked();
  const bool is_cut_short = state == State::stopped;
  if (is_cut_short && borrows_frames_ && loop->is_shut_down() && !owner_->children.empty()) {
    end(nullptr, true);
    return find<Loans>(*owner_)->strand(*this);
  }
  if (!error) error = unwind();
  end(error, is_cut_short);
  dispose();
}

void SideFiber::dispose() noexcept {
  unwind();
  const Ref<JobCore> owner = owner_;
  const bool frames = borrows_frames_;
  delete this;
  find<Loans>(*owner)->take_back(frames);
}

void SideFiber::cover(std::exception_ptr error) noexcept {
  need<ErrorRoute>(*owner_).report_unawaited(error);
}

void SideFiber::abort() noexcept {
  sever();
  run();
}

}  // namespace solo::detail
