#pragma once

#include <atomic>
#include <concepts>
#include <memory>
#include <optional>
#include <utility>

#include "solo/asio/library.hpp"
#include "solo/loop/callback.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

template <class Executor>
inline constexpr bool is_strand = false;
template <class Inner>
inline constexpr bool is_strand<net::strand<Inner>> = true;

/// The strand that a loop runs on. The loop's handlers share it, and may outlive the loop.
struct LoopStrand {
  /// An executor that is not known to be a strand is given one.
  template <class Executor>
  explicit LoopStrand(const Executor& given) {
    if constexpr (is_strand<Executor>) {
      use(given);
    } else if (!use_if_held<net::io_context::executor_type>(given) &&
               !use_if_held<net::thread_pool::executor_type>(given) &&
               !use_if_held<net::any_io_executor>(given)) {
      use(net::make_strand(given));
      is_own = true;
    }
  }

  net::any_io_executor executor;
  Callback<bool()> runs_here;
  /// Null unless the executor is known to belong to one.
  const net::io_context* io = nullptr;
  /// Its threads run from the start, so no single one can be given the loop.
  bool is_in_pool = false;
  /// The loop made it, so the program's own handlers run outside it.
  bool is_own = false;
  std::atomic<bool> is_loop_gone = false;

 private:
  template <class Inner>
  void use(const net::strand<Inner>& strand) {
    executor = strand;
    runs_here = [strand] { return strand.running_in_this_thread(); };
    const net::any_io_executor inner = strand.get_inner_executor();
    if (const auto* plain = held<net::io_context::executor_type>(inner)) io = &plain->context();
    is_in_pool = held<net::thread_pool::executor_type>(inner) != nullptr ||
                 held<net::system_executor>(inner) != nullptr;
  }

  template <class Inner>
  bool use_if_held(const net::any_io_executor& erased) {
    const auto* strand = held<net::strand<Inner>>(erased);
    if (strand != nullptr) use(*strand);
    return strand != nullptr;
  }

  /// Older versions of `target` do not check the type.
  template <class Executor>
  static const Executor* held(const net::any_io_executor& erased) {
    return erased.target_type() == typeid(Executor) ? erased.target<Executor>() : nullptr;
  }
};

/// The executor of the operations that jobs wait for. Those borrow the jobs' frames, so once the
/// loop is gone it destroys their steps in place of running them, as a dying `io_context` does.
class OperationExecutor {
 public:
  explicit OperationExecutor(std::shared_ptr<LoopStrand> strand, bool may_nest = true) noexcept
      : strand_(std::move(strand)), may_nest_(may_nest) {}

  template <class F>
  void execute(F step) const {
    auto guarded = [strand = strand_, step = std::move(step)]() mutable {
      if (!strand->is_loop_gone) std::move(step)();
    };
    if (may_nest_) return net::dispatch(strand_->executor, std::move(guarded));
    net::post(strand_->executor, std::move(guarded));
  }

  net::execution_context& query(net::execution::context_t property) const noexcept {
    return net::query(strand_->executor, property);
  }
  net::execution::blocking_t query(net::execution::blocking_t /*property*/) const noexcept {
    if (may_nest_) return net::execution::blocking_t::possibly;
    return net::execution::blocking_t::never;
  }
  OperationExecutor require(net::execution::blocking_t::never_t /*property*/) const noexcept {
    return OperationExecutor(strand_, false);
  }
  OperationExecutor require(net::execution::blocking_t::possibly_t /*property*/) const noexcept {
    return OperationExecutor(strand_, true);
  }

  bool is_loop_gone() const noexcept { return strand_->is_loop_gone; }

  friend bool operator==(const OperationExecutor&, const OperationExecutor&) noexcept = default;

 private:
  std::shared_ptr<LoopStrand> strand_;
  bool may_nest_;
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail
