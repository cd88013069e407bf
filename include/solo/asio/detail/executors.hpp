#pragma once

#include <utility>

#include "solo/asio/detail/strand.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

/// A share of a strand that also keeps its context's `run` going, unless it is empty.
class StrandWork {
 public:
  StrandWork() = default;
  explicit StrandWork(detail::Ref<LoopStrand> strand) noexcept : strand_(std::move(strand)) {
    if (strand_) strand_->add_work();
  }
  StrandWork(const StrandWork& other) noexcept : StrandWork(other.strand_) {}
  StrandWork(StrandWork&&) noexcept = default;
  StrandWork& operator=(StrandWork other) noexcept {
    std::swap(strand_, other.strand_);
    return *this;
  }
  ~StrandWork() {
    if (strand_) strand_->remove_work();
  }

  explicit operator bool() const noexcept { return static_cast<bool>(strand_); }
  friend bool operator==(const StrandWork&, const StrandWork&) noexcept = default;

 private:
  detail::Ref<LoopStrand> strand_;
};

/// A loop's strand, as an executor that anything may be run on.
class StrandExecutor {
  using Blocking = net::execution::blocking_t;
  using Work = net::execution::outstanding_work_t;

 public:
  StrandExecutor(detail::Ref<LoopStrand> strand, Client client, bool may_nest = true,
                 StrandWork work = {}) noexcept
      : strand_(std::move(strand)), work_(std::move(work)), client_(client), may_nest_(may_nest) {}

  template <class F>
  void execute(F handler) const {
    const detail::Ref<LoopStrand> strand = strand_;  // The handler may destroy this executor.
    may_nest_ ? strand->dispatch(std::move(handler), client_)
              : strand->post(std::move(handler), client_);
  }

  net::execution_context& query(net::execution::context_t /*property*/) const noexcept {
    return strand_->context();
  }
  Blocking query(Blocking /*property*/) const noexcept {
    return may_nest_ ? Blocking(Blocking::possibly) : Blocking(Blocking::never);
  }
  Work query(Work /*property*/) const noexcept {
    return work_ ? Work(Work::tracked) : Work(Work::untracked);
  }

  StrandExecutor require(Blocking::never_t /*property*/) const noexcept {
    return {strand_, client_, false, work_};
  }
  StrandExecutor require(Blocking::possibly_t /*property*/) const noexcept {
    return {strand_, client_, true, work_};
  }
  StrandExecutor require(Work::tracked_t /*property*/) const noexcept {
    return {strand_, client_, may_nest_, StrandWork(strand_)};
  }
  StrandExecutor require(Work::untracked_t /*property*/) const noexcept {
    return {strand_, client_, may_nest_};
  }

  friend bool operator==(const StrandExecutor&, const StrandExecutor&) noexcept = default;

 private:
  detail::Ref<LoopStrand> strand_;
  StrandWork work_;
  Client client_;
  bool may_nest_;
};

/// The executor of the handler of `use_task`, which Asio copies for every operation. So it has no
/// property that Asio would set then. It need count no work, since the waiting loop does.
class OperationExecutor {
 public:
  explicit OperationExecutor(LoopStrand& strand) noexcept : strand_(strand) {}

  template <class F>
  void execute(F&& handler) const {
    strand_->dispatch(std::forward<F>(handler), Client::job);
  }

  net::execution_context& query(net::execution::context_t /*property*/) const noexcept {
    return strand_->context();
  }
  StrandExecutor require(net::execution::blocking_t::never_t /*property*/) const noexcept {
    return {strand_, Client::job, false};
  }

  friend bool operator==(const OperationExecutor&, const OperationExecutor&) noexcept = default;

 private:
  detail::Ref<LoopStrand> strand_;
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail
