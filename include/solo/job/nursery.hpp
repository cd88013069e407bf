#pragma once

#include <concepts>
#include <source_location>
#include <type_traits>
#include <utility>

#include "solo/job/context.hpp"
#include "solo/job/detail/nursery_calls.hpp"

namespace solo {

/// What `Nursery::start` gives. It may be dropped.
///
/// Awaiting it waits until the child has started, and gives its handle. If that wait is stopped
/// first, the child is withdrawn and ends unstarted. A child that holds a place does not wait,
/// since the room that it would wait for may be its own.
class Starting {
 public:
  class wait_type final : public detail::PlaceWait {
   public:
    explicit wait_type(const Starting& starting) : PlaceWait(detail::job_of(starting)) {}
    AnyJob result() const { return detail::handle_of(*child_); }
  };

  /// The child, whether or not it has started.
  AnyJob job() const { return detail::handle_of(*detail::job_of(*this)); }

 private:
  friend struct detail::Access;
  explicit Starting(detail::Ref<detail::JobCore> core) noexcept : core_(std::move(core)) {}

  detail::HandleRef<detail::JobCore> core_;
};

/// The handle that the block of `ctx.nursery` is given. Copies are cheap, and belong to the loop's
/// thread. The block's own parameter lasts until all children have ended, so they may refer to it.
class Nursery {
  using Where = std::source_location;

 public:
  Nursery(const Nursery& other) noexcept : Nursery(other.block_) {}
  Nursery& operator=(const Nursery&) = default;
  ~Nursery() = default;

  /// Starts a child within the call or, past the limit, puts it in line for a place. `body` is a
  /// callable that takes a context or nothing, or a `Task`; its value is dropped. In a nursery that
  /// is being cancelled the child ends unstarted. A state error once the children have all ended.
  template <class F>
  Starting start(F&& body, Where where = detail::Site<F>::current()) const {
    return start_body(nullptr, detail::as_body(std::forward<F>(body)), where);
  }
  template <class F>
  Starting start(ChildOptions options, F&& body,
                 Where where = detail::OptionsSite::current()) const {
    return start_body(&options, detail::as_body(std::forward<F>(body)), where);
  }

  /// Cancels the block and the children, within the call. The code that awaits the nursery goes on
  /// once they have ended.
  void cancel(AnyReason reason = {}, Where where = Where::current()) const {
    detail::cancel_nursery(block_.core(), Cancelled(std::move(reason), {}, where));
  }

 private:
  friend struct detail::Access;
  explicit Nursery(JobContext block) noexcept : block_(std::move(block)) {
    detail::note_handle(*block_.core_, this);
  }

  template <class F>
  Starting start_body(ChildOptions* options, F&& body, Where where) const {
    using Named = std::remove_cvref_t<detail::FirstParameter<F>>;
    using Context = std::conditional_t<std::derived_from<Named, JobContext>, Named, JobContext>;
    detail::JobCore& block = block_.core();
    detail::require_open(block);
    detail::ContextCheck<Context>::require(block);
    auto child =
        detail::job_of(block_.make_child<Job, Context>(options, std::forward<F>(body), where));
    detail::start_in_nursery(block, *child);
    return detail::Access::make<Starting>(std::move(child));
  }

  JobContext block_;
};

namespace detail {

template <class F>
class BlockBody {
  static_assert(!std::is_reference_v<FirstParameter<F>> && std::invocable<F&, Nursery>,
                "the block of a nursery takes a solo::Nursery by value");
  static_assert(std::is_void_v<Eventual<std::invoke_result_t<F&, Nursery>>>,
                "the block of a nursery gives no value: put results in the caller's locals");

 public:
  explicit BlockBody(F block) : block_(std::move(block)) {}

  Task<> operator()(JobContext context) {
    JobCore& job = *Access::core(context);
    return run_block(job, call_as_task(block_, Access::make<Nursery>(std::move(context))));
  }

 private:
  F block_;
};

}  // namespace detail

template <class F>
Task<> JobContext::nursery(NurseryOptions options, F&& block, Where where) const {
  detail::require_before_cleanup(core(), "nursery");
  auto job = make_child<Job, JobContext>(
      nullptr, detail::BlockBody<std::decay_t<F>>(std::forward<F>(block)), where);
  return detail::open_nursery(*core_, detail::job_of(std::move(job)), options.limit);
}

}  // namespace solo
