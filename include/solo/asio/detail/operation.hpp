#pragma once

#include <exception>
#include <optional>
#include <tuple>
#include <utility>

#include "solo/asio/loop.hpp"
#include "solo/job/detail/packed.hpp"
#include "solo/job/task.hpp"
#include "solo/thread/detail/beacon.hpp"

// Qt defines `emit` as nothing.
#pragma push_macro("emit")
#undef emit

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

/// The executor for an operation of a job on that loop.
inline OperationExecutor executor_on(const detail::LoopCore& loop) {
  const auto* const host = dynamic_cast<const AsioLoop*>(loop.host());
  if (host == nullptr) {
    throw StateError("an Asio operation can be awaited only by a job on a solo::AsioLoop");
  }
  return OperationExecutor(detail::Access::core(*host));
}

// Whether a completion's argument says only that the operation was stopped.
template <class T>
bool is_abort(const T& /*value*/) {
  return false;
}
inline bool is_abort(const ErrorCode& error) {
  return error == net::error::operation_aborted ||
         error == net::experimental::error::channel_cancelled;
}
inline bool is_abort(const std::exception_ptr& error) {
  if (!error) return false;
  const Failed failure(error);
  const auto* const system = failure.get_if<SystemError>();
  return system != nullptr && is_abort(system->code());
}
template <class First, class... Rest>
bool is_abort(const std::tuple<First, Rest...>& values) {
  return is_abort(std::get<0>(values));
}

inline std::exception_ptr as_exception(const ErrorCode& error) {
  return error ? std::make_exception_ptr(SystemError(error)) : nullptr;
}
inline std::exception_ptr as_exception(std::exception_ptr error) { return error; }

/// What a wait gives for the arguments of a completion, the first of which may be an error.
template <class... Args>
struct Completing : detail::Packed<Args...> {
  static constexpr bool has_error = false;
};
template <class Error, class... Values>
  requires std::same_as<Error, ErrorCode> || std::same_as<Error, std::exception_ptr>
struct Completing<Error, Values...> : detail::Packed<Values...> {
  static constexpr bool has_error = true;
};

/// An operation in flight. It is lit by its handler, on the loop's strand.
class AnyOperation : public detail::Beacon {
 public:
  explicit AnyOperation(OperationExecutor on) noexcept : executor(std::move(on)) {}

  const char* what() const noexcept final { return "an Asio operation"; }
  bool abandon() noexcept final {
    if (!is_lit() && !std::exchange(was_asked_to_stop_, true)) {
      cancellation.emit(net::cancellation_type::terminal);
    }
    return false;
  }
  bool has_result() const noexcept final { return !is_aborted_; }

  OperationExecutor executor;
  net::cancellation_signal cancellation;

 protected:
  bool was_asked_to_stop_ = false;
  bool is_aborted_ = false;
};

template <class... Args>
class Operation final : public AnyOperation {
 public:
  using Result = typename Completing<Args...>::type;
  using AnyOperation::AnyOperation;

  void complete(Args... args) noexcept {
    try {
      is_aborted_ = was_asked_to_stop_ && (is_abort(args) || ...);
      if (!is_aborted_) store(std::move(args)...);
    } catch (...) {
      error = std::current_exception();
    }
    light();
  }

  detail::Slot<Result> result;

 private:
  void store() {}
  template <class First, class... Rest>
  void store(First&& first, Rest&&... rest) {
    if constexpr (!Completing<Args...>::has_error) {
      result.set(Result(std::forward<First>(first), std::forward<Rest>(rest)...));
    } else {
      error = as_exception(std::forward<First>(first));
      if constexpr (sizeof...(Rest) != 0) result.set(Result(std::forward<Rest>(rest)...));
    }
  }
};

template <class... Args>
class Handler {
 public:
  using executor_type = OperationExecutor;
  using cancellation_slot_type = net::cancellation_slot;

  explicit Handler(const detail::Ref<Operation<Args...>>& operation) noexcept
      : operation_(operation),
        executor_(operation->executor),
        slot_(operation->cancellation.slot()) {}
  Handler(Handler&&) noexcept = default;
  ~Handler() {
    if (!operation_ || operation_->is_lit()) return;
    if (!executor_.is_loop_gone()) {
      operation_->error =
          std::make_exception_ptr(SourceLost("an Asio operation was destroyed before it ended"));
    }
    operation_->light();
  }

  executor_type get_executor() const noexcept { return executor_; }
  cancellation_slot_type get_cancellation_slot() const noexcept { return slot_; }
  void operator()(Args... args) { operation_->complete(std::move(args)...); }

 private:
  detail::Ref<Operation<Args...>> operation_;
  OperationExecutor executor_;
  net::cancellation_slot slot_;
};

template <class... Args>
struct Awaiting {
  template <class Initiation, class... Inputs>
  static Task<typename Completing<Args...>::type> run(Initiation initiation, Inputs... inputs) {
    const detail::Fiber& fiber = co_await detail::ThisFiber();
    const auto operation = detail::make_ref<Operation<Args...>>(executor_on(*fiber.loop));
    std::move(initiation)(Handler<Args...>(operation), std::move(inputs)...);
    co_await detail::BeaconWait::Request{operation.get()};
    co_return operation->result.take();
  }
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail

#pragma pop_macro("emit")
