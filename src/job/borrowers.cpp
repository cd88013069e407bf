#include "job/borrowers.hpp"

#include <algorithm>
#include <cstdint>

#include "job/busy.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/detail/job_calls.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

/// Whose local an address is, in the order of how soon it may die.
enum class Lender : std::uint8_t { none, body, helper };

/// Only the nearest frames are searched, so that a deep nest of tasks costs no more.
constexpr int max_frames_searched = 16;
/// A word below this is a number or a flag, and what stands beside one of those may be stale.
constexpr std::uintptr_t lowest_address = std::uintptr_t{1} << 16U;

std::uintptr_t as_word(const void* address) noexcept {
  return reinterpret_cast<std::uintptr_t>(address);
}

Lender lender_of(const JobCore& job, std::uintptr_t address, int frames) noexcept {
  for (const Frame* frame = job.top; frame != nullptr && frames != 0; frame = frame->caller) {
    if (address - as_word(frame->handle.address()) < frame->size) {
      return frame->caller == nullptr ? Lender::body : Lender::helper;
    }
    --frames;
  }
  // A body that is no coroutine has its locals on the stack, and Clang keeps some there anyway.
  const Activation& innermost = *this_stack().innermost;
  const bool is_on_stack = innermost.fiber == &job && address < as_word(innermost.stack) &&
                           address > as_word(SOLO_STACK_POSITION());
  return is_on_stack ? Lender::body : Lender::none;
}

/// The parameter of a nursery's block, which outlasts the children. Zero for any other job.
std::uintptr_t lasting_local_of(const JobCore& job) noexcept {
  const auto* const nursery = find<NurseryCore>(job);
  return nursery != nullptr ? as_word(nursery->parameter) : 0;
}

Lender lender_of(const JobCore& job, const Closure& closure, int frames,
                 std::uintptr_t lasting = 0) noexcept {
  Lender lender = Lender::none;
  for (std::size_t index = 0; index < closure.size; ++index) {
    if (closure.words[index] < lowest_address) return Lender::none;
    if (closure.words[index] == lasting) continue;
    lender = std::max(lender, lender_of(job, closure.words[index], frames));
  }
  return lender;
}

/// A closure that has only made the body's task is done with its captures, so they do not count.
Lender lender_of(const JobCore& parent, const JobCore& child, const Frame& body,
                 int frames) noexcept {
  const Closure closure = child.closure();
  const std::uintptr_t lasting = lasting_local_of(parent);
  Lender lender = Lender::none;
  for (const std::uintptr_t* address = body.references + 1; *address != 0; ++address) {
    if (*address == lasting) continue;
    const bool is_closure = *address == own_closure || *address == as_word(closure.address);
    lender = std::max(lender, is_closure ? lender_of(parent, closure, frames, lasting)
                                         : lender_of(parent, *address, frames));
  }
  return lender;
}

bool is_borrowing(const JobCore& child) noexcept {
  return child.borrows_from_parent && child.phase() == Phase::body;
}

}  // namespace

void throw_dangling(const Frame& task) {
  throw StateError("a callable returned the task of the coroutine at " + line_text(task.where) +
                   ", with a reference to a temporary or a local that is gone by now: take that "
                   "parameter by value, or co_await the task in place of returning it");
}

SOLO_NOINLINE bool refers_to_locals(const JobCore& job, const Closure& closure) noexcept {
  return job.phase() == Phase::body && lender_of(job, closure, max_frames_searched) != Lender::none;
}

SOLO_NOINLINE void mark_if_borrowing(const JobCore& parent, JobCore& child,
                                     const Frame& body) noexcept {
  if (parent.phase() != Phase::body) return;
  const Lender lender = lender_of(parent, child, body, max_frames_searched);
  child.borrows_from_parent = lender != Lender::none;
  // A body's end is an event, but a helper's is not.
  if (lender == Lender::helper) child.add_mark(mark::borrows_from_helper);
}

void stop_borrower(JobCore& parent, const JobCore& lender, JobCore& child,
                   bool is_reported) noexcept {
  is_reported = is_reported && !child.is_cancelled();
  child.borrows_from_parent = false;
  child.remove_mark(mark::borrows_from_helper);
  // Not even a `join` may go on.
  child.shielded = false;
  child.cancel(
      Cancelled(ParentCancelReason(), "the locals that it refers to are gone", child.where),
      Force::yes);
  child.interrupt();
  if (!is_reported) return;
  const auto error = std::make_exception_ptr(
      StateError(child.name() + ", made at " + line_text(child.where) + ", refers to locals of " +
                 lender.name() +
                 " that are gone, so it was cancelled: await it before they go, capture "
                 "by value, or make the object with ctx.make<T>()"));
  auto* const nursery = find<NurseryCore>(parent);
  nursery != nullptr ? nursery->fail(error) : report_stray(parent, error);
}

bool would_borrow(const JobCore& parent, const JobCore& child) noexcept {
  if (parent.phase() != Phase::body || child.phase() > Phase::body) return false;
  const Frame* body = child.top;
  if (body == nullptr)
    return lender_of(parent, child.closure(), -1, lasting_local_of(parent)) != Lender::none;
  while (body->caller != nullptr) body = body->caller;
  return body->references != nullptr && lender_of(parent, child, *body, -1) != Lender::none;
}

void stop_borrowing_children(JobCore& parent, bool has_returned) noexcept {
  Vector<Ref<JobCore>> borrowers;
  for (JobCore* child = parent.children.newest(); child != nullptr; child = child->older()) {
    if (is_borrowing(*child)) borrowers.emplace_back(child);
  }
  for (const Ref<JobCore>& child : borrowers) {
    if (is_borrowing(*child)) stop_borrower(parent, parent, *child, has_returned);
  }
}

void stop_if_lender_is_gone(JobCore& child) noexcept {
  if (!is_borrowing(child)) return child.remove_mark(mark::borrows_from_helper);
  const Frame* body = child.top;
  while (body->caller != nullptr) body = body->caller;
  // No frame may be left out here, since that would refuse a right program.
  if (lender_of(*child.parent, child, *body, -1) == Lender::helper) return;
  const Busy busy(child);
  stop_borrower(*child.parent, *child.parent, child, true);
}

}  // namespace solo::detail
