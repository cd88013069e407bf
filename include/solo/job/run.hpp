#pragma once

#include <exception>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/job.hpp"
#include "solo/job/release.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {

namespace detail {

/// The wait of `ctx.run`.
class SOLO_API ChildWait : public JoinWait {
 public:
  SOLO_INLINE void vet() {
    if (child_->loop != &loop() || (!child_->is_finished() && &fiber() != child_->parent)) {
      vet_from_elsewhere();
    }
    child_->is_promised = false;
  }
  SOLO_INLINE bool start() noexcept {
    if (child_->is_finished()) return false;
    child_->waiters.push(*this);
    return true;
  }

  const char* what() const noexcept final { return "a child"; }
  JobCore* awaited() const noexcept final { return is_stacked() ? child_.get() : nullptr; }
  void forgo() noexcept final;

 protected:
  SOLO_INLINE explicit ChildWait(Ref<JobCore>&& child) noexcept : child_(std::move(child)) {}
  SOLO_INLINE ~ChildWait() = default;

  /// The checkpoint of the job that waits. What it throws goes to `refusal_`.
  void check_waiter() noexcept;

  Ref<JobCore> child_;
  std::exception_ptr refusal_;

 private:
  void vet_from_elsewhere();
};

template <class T>
class RunWait final : public ChildWait {
 public:
  SOLO_INLINE explicit RunWait(Ref<JobCore>&& child) noexcept : ChildWait(std::move(child)) {}
  SOLO_INLINE ~RunWait() = default;

  SOLO_INLINE bool proceed() noexcept override {
    if (fiber().is_beside_job() || static_cast<JobCore&>(fiber()).needs_ruling()) check_waiter();
    return !fiber().stopping;
  }
  /// The throws are in the waiting frame, since each frame more to unwind is dear.
  SOLO_INLINE T result() {
    if (!child_->is_done()) std::rethrow_exception(error_of(*child_, fiber()));
    if (refusal_) std::rethrow_exception(refusal_);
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
  OwnedChildValue(const JobCore& parent, Release<F> how)
      : OwnedValue<T, F>(parent, std::move(how)) {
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
    if (!is_filled && !(child->is_finished() && child->is_done())) return {};
    fill();
    return OwnedValue<T, F>::run(job);
  }
};

/// `start_child` for a child whose outcome the parent will read.
SOLO_API void start_run(JobCore& parent, JobCore& child);
SOLO_API void start_released_run(JobCore& parent, ChildValue& value);
SOLO_API Task<> drive_released_run(JobCore& parent, ChildValue& value);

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

 private:
  friend struct detail::Access;
  friend struct detail::Adapter<Run>;
  SOLO_INLINE explicit Run(detail::Ref<detail::JobCore>&& child) noexcept
      : core_(std::move(child)) {}

  detail::HandleRef<detail::JobCore> core_;
};

template <class T>
struct detail::Adapter<Run<T>> {
  SOLO_INLINE static RunWait<T> adapt(Run<T>&& run) {
    require_usable(run.core_);
    return RunWait<T>(std::move(run.core_));
  }
  static RunWait<T> adapt(const Run<T>& run) { return RunWait<T>(job_of(run)); }
};

/// What `ctx.run` gives with a release: a `Run` that yields a reference to the value, which the
/// parent owns.
template <class T, class F>
class [[nodiscard]] ReleasedRun {
 public:
  /// Nobody need answer for the child's failure. Awaiting still throws it.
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

SOLO_END_COROUTINES
