#pragma once

#include <exception>
#include <type_traits>
#include <utility>

#include "solo/job/job.hpp"
#include "solo/job/release.hpp"

namespace solo {

namespace detail {

/// The wait of `ctx.run`: cancelling the parent does not shorten it, and its end is a checkpoint.
class ChildWait final : public JobWait {
 public:
  static constexpr bool starts_when_cancelled = true;

  struct Request {
    using wait_type = ChildWait;
    JobCore& child;
    JobCore& parent;
    /// The child has just finished in this turn, which puts the waiter behind all that is ready.
    bool has_just_finished;
  };
  explicit ChildWait(const Request& request) noexcept
      : JobWait(Ref<JobCore>(request.child), Checkpoint()),
        parent_(request.parent),
        has_just_finished_(request.has_just_finished) {}

  void vet();
  bool start() noexcept;
  /// What the `co_await` throws, if anything.
  std::exception_ptr result() { return job_->outcome.is_done() ? refusal_ : error_to_throw(); }

  const char* what() const noexcept override { return "a child"; }
  void interrupt() noexcept override {}
  void sever() noexcept override { unstack(); }
  bool proceed() noexcept override;
  void forgo() noexcept override;

 private:
  Ref<JobCore> parent_;
  /// What the parent's checkpoint threw.
  std::exception_ptr refusal_;
  bool has_just_finished_;
};

/// Awaits a child. One that has given its value by now needs no wait.
class ChildAwaiter : public Suspends, Pinned {
 public:
  ChildAwaiter(Ref<JobCore>&& child, JobCore* parent, Fiber& fiber) : child_(std::move(child)) {
    is_ready_ = begin(parent, fiber);
  }

  SOLO_INLINE ~ChildAwaiter() {
    if (has_wait_) drop_wait();
  }

  bool await_ready() const noexcept { return is_ready_; }

 protected:
  /// The throw is in the waiting frame, since each frame more to unwind is dear.
  SOLO_INLINE void end() {
    if (!has_wait_) return;
    if (std::exception_ptr error = end_wait()) std::rethrow_exception(std::move(error));
  }

  Ref<JobCore> child_;

 private:
  bool begin(JobCore* parent, Fiber& fiber);
  bool begin_wait(JobCore& parent, Fiber& fiber, bool has_just_finished);
  std::exception_ptr end_wait();
  void drop_wait() noexcept;

  union {
    WaitAwaiter<ChildWait> wait_;
  };
  bool has_wait_ = false;
  bool is_ready_;
};

template <class T>
class RunAwaiter final : public ChildAwaiter {
 public:
  using ChildAwaiter::ChildAwaiter;
  SOLO_INLINE ~RunAwaiter() = default;

  SOLO_INLINE T await_resume() {
    end();
    return static_cast<TypedJob<T>&>(*child_).deliver();
  }
};

/// The release of a child's value. It is on the parent's cleanup stack from the start, so that the
/// value is released even if the future is never awaited.
class ChildValue {
 public:
  virtual Registration& entry() noexcept = 0;
  /// Takes the value from the child, which has ended `Done`.
  virtual void fill() = 0;
  /// Takes the value that the child's body has returned, if any, from a child that ends
  /// `Cancelled`.
  virtual void salvage() = 0;

  Ref<JobCore> child;
  bool is_filled = false;
  bool is_discard_once_delivered = false;

 protected:
  ~ChildValue() = default;
};

template <class T, class F>
class OwnedChildValue final : public OwnedValue<T, F>, public ChildValue {
 public:
  explicit OwnedChildValue(Release<F> how) : OwnedValue<T, F>(std::move(how)) {
    is_discard_once_delivered = std::exchange(this->is_discard, false);
  }

  Registration& entry() noexcept override { return *this; }
  void fill() override {
    if (is_filled) return;
    if constexpr (!std::is_void_v<T>) this->set(static_cast<TypedJob<T>&>(*child).take_value());
    is_filled = true;
  }
  void salvage() override {
    if constexpr (!std::is_void_v<T>) {
      T* const returned = static_cast<TypedJob<T>&>(*child).returned_value();
      if (returned != nullptr) this->set(std::move(*returned));
      is_filled = returned != nullptr;
    }
  }

  Task<> run(JobCore& job) override {
    if (!is_filled && !(child->is_finished() && child->outcome.is_done())) return {};
    fill();
    return OwnedValue<T, F>::run(job);
  }
};

void start_run(JobCore& parent, JobCore& child, ChildValue* value);
Task<> drive_released_run(JobCore& parent, ChildValue& value);

}  // namespace detail

/// What `ctx.run` gives. Awaiting it yields the child's value, or throws its error or `Cancelled`,
/// once the child has fully ended. If the child fails while nobody has awaited this, the error goes
/// to the uncaught handler, unless `ignore` was called.
template <class T>
class [[nodiscard]] Run {
 public:
  Run(const Run&) = default;
  Run(Run&&) noexcept = default;
  Run& operator=(const Run&) = default;
  Run& operator=(Run&&) noexcept = default;
  SOLO_INLINE ~Run() = default;

  /// Nobody need answer for the child's failure. Awaiting still throws it.
  void ignore() const { detail::job_of(*this)->is_promised = false; }

  detail::RunAwaiter<T> awaiter_in(detail::Frame& frame) const& {
    return {detail::job_of(*this), parent_.get(), *frame.fiber};
  }
  SOLO_INLINE detail::RunAwaiter<T> awaiter_in(detail::Frame& frame) && {
    detail::require_usable(core_);
    return {std::move(core_), parent_.get(), *frame.fiber};
  }

 private:
  friend struct detail::Access;
  Run(detail::Ref<detail::JobCore> child, detail::Ref<detail::JobCore> parent) noexcept
      : core_(std::move(child)), parent_(std::move(parent)) {}

  detail::HandleRef<detail::JobCore> core_;
  detail::HandleRef<detail::JobCore> parent_;
};

/// The same for `ctx.run` with a release: awaiting it yields a reference to the value.
template <class T, class F>
class [[nodiscard]] ReleasedRun {
 public:
  void ignore() const { detail::require_usable(value_).child->is_promised = false; }

  auto awaiter_in(detail::Frame& frame) const {
    detail::require_usable(value_);
    return deliver(parent_, value_).awaiter_in(frame);
  }

 private:
  friend struct detail::Access;
  using Value = detail::Ref<detail::OwnedChildValue<T, F>>;

  ReleasedRun(Value value, detail::Ref<detail::JobCore> parent) noexcept
      : value_(std::move(value)), parent_(std::move(parent)) {}

  static Task<std::add_lvalue_reference_t<T>> deliver(detail::Ref<detail::JobCore> parent,
                                                      Value value) {
    std::exception_ptr error = co_await detail::Settled(drive_released_run(*parent, *value));
    if (error) co_await detail::FailWith(std::move(error));
    co_return value->take();
  }

  detail::HandleRef<detail::OwnedChildValue<T, F>> value_;
  detail::HandleRef<detail::JobCore> parent_;
};

}  // namespace solo
