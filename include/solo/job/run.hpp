#pragma once

#include <exception>
#include <type_traits>
#include <utility>

#include "solo/job/job.hpp"
#include "solo/job/release.hpp"

namespace solo {

template <class T>
class Run;

namespace detail {

/// The wait of `ctx.run`: cancelling the parent does not shorten it, and its end is a checkpoint.
class ChildWait : public JobWait {
 public:
  static constexpr bool starts_when_cancelled = true;

  void vet() {
    job_->is_promised = false;
    if (&fiber() != job_->parent) JobWait::vet();
  }

  const char* what() const noexcept override { return "a child"; }
  void interrupt() noexcept override {}
  void sever() noexcept override { unstack(); }
  bool proceed() noexcept override {
    if (&fiber() != parent_.get() || parent_->is_ruled) check_parent();
    return !must_stop();
  }
  void forgo() noexcept override;

 protected:
  ChildWait(Ref<JobCore> child, Ref<JobCore> parent) noexcept
      : JobWait(std::move(child), Checkpoint()), parent_(std::move(parent)) {}
  ~ChildWait() = default;

  void rethrow_unless_deliverable() const {
    rethrow_unless_done();
    if (refusal_) std::rethrow_exception(refusal_);
  }

 private:
  void check_parent() noexcept;

  Ref<JobCore> parent_;
  /// What the parent's checkpoint threw.
  std::exception_ptr refusal_;
};

template <class T>
class RunWait final : public ChildWait {
 public:
  explicit RunWait(Run<T> run) : ChildWait(job_of(std::move(run)), std::move(run.parent_)) {}

  T result() {
    rethrow_unless_deliverable();
    return typed<T>().deliver();
  }
};

/// The release of a child's value. It is on the parent's cleanup stack from the start, so that the
/// value is released even if the future is never awaited.
class ChildValue {
 public:
  virtual Registration& entry() noexcept = 0;
  /// Takes the value from the child, which has ended `Done`.
  virtual void fill() = 0;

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
  Task<> run(JobCore& job) override {
    if (!child->is_finished() || !child->outcome.is_done()) return {};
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
class [[nodiscard]] Run : public detail::JobFuture<detail::RunWait<T>> {
 public:
  /// Nobody need answer for the child's failure. Awaiting still throws it.
  void ignore() const { detail::job_of(*this)->is_promised = false; }

 protected:
  friend struct detail::Access;
  friend class detail::RunWait<T>;
  Run(detail::Ref<detail::JobCore> child, detail::Ref<detail::JobCore> parent) noexcept
      : detail::JobFuture<detail::RunWait<T>>(std::move(child)), parent_(std::move(parent)) {}

  detail::Ref<detail::JobCore> parent_;
};

/// The same for `ctx.run` with a release: awaiting it yields a reference to the value.
template <class T, class F>
class [[nodiscard]] ReleasedRun {
 public:
  void ignore() const { value_->child->is_promised = false; }

  auto awaiter_in(detail::Frame& frame) const { return deliver(parent_, value_).awaiter_in(frame); }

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

  Value value_;
  detail::Ref<detail::JobCore> parent_;
};

}  // namespace solo
