#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "solo/asio/detail/completion.hpp"
#include "solo/asio/loop.hpp"
#include "solo/job/task.hpp"

// Qt defines `emit` as nothing.
#pragma push_macro("emit")
#undef emit

SOLO_BEGIN_COROUTINES

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

class AnyOperationWait;

/// What Asio refers to while an operation is in flight. Its handler owns it, since the waiting
/// frame goes first if the loop is destroyed.
struct Operation final : detail::SharedCounted {
  /// The last one to end on that strand, if it has been kept, or else a new one.
  static detail::Ref<Operation> obtain(LoopStrand& on) {
    if (!on.spare) return detail::make_ref<Operation>(on);
    return detail::Ref<Operation>::adopt(static_cast<Operation*>(on.spare.leak()));
  }
  /// Keeps one that has ended for the next, with the memory of its slot, if nothing refers to it.
  static void recycle(detail::Ref<Operation> ended) noexcept {
    LoopStrand& on = *ended->strand;
    if (!on.takes_spare() || !ended->is_unique() || ended->wait != nullptr) return;
    if (net::cancellation_slot slot = ended->cancellation.slot(); slot.has_handler()) {
      slot.assign([](net::cancellation_type /*any*/) {});
    }
    ended->is_over.store(false, std::memory_order_relaxed);
    on.spare = std::move(ended);
  }

  explicit Operation(LoopStrand& on) noexcept : strand(on) {}
  ~Operation() override;

  const detail::Ref<LoopStrand> strand;
  net::cancellation_signal cancellation;
  /// Null once either side has let go.
  AnyOperationWait* wait = nullptr;
  /// The handler has been called or destroyed, so what is in the slot may dangle.
  std::atomic<bool> is_over = false;
};

/// A job's wait for an operation. All of it happens on the loop's strand.
class AnyOperationWait : public detail::Wait {
 public:
  const char* what() const noexcept final { return "an Asio operation"; }
  bool has_result() const noexcept final { return !is_aborted_; }
  void interrupt() noexcept final {
    if (operation_ == nullptr || operation_->is_over) return;
    if (std::exchange(was_asked_to_stop_, true)) return;
    const detail::Ref<Operation> operation(operation_);
    operation->cancellation.emit(net::cancellation_type::terminal);
    outlast_signal(operation);
  }
  void sever() noexcept final {
    interrupt();
    stop_expecting();
  }
  void forgo() noexcept final {
    if (error_) fiber().cover(std::move(error_));
  }

  /// The handler was destroyed without being called.
  void lose() noexcept {
    error_ = std::make_exception_ptr(SourceLost("an Asio operation was destroyed before it ended"));
    end();
  }
  void let_go() noexcept {
    if (operation_ != nullptr) std::exchange(operation_, nullptr)->wait = nullptr;
  }

 protected:
  AnyOperationWait() = default;
  ~AnyOperationWait() { let_go(); }

  /// Called after the operation has been told to stop.
  virtual void outlast_signal(const detail::Ref<Operation>& operation) noexcept = 0;

  template <class Handler, class Initiate>
  bool begin(Initiate& initiate) {
    auto operation = Operation::obtain(*strand_of(loop().host()));
    operation->wait = this;
    operation_ = operation.get();
    initiate(Handler(std::move(operation)));
    is_expected_ = !is_complete();
    if (is_expected_) loop().begin_expecting(detail::Expecting::event);
    return is_expected_;
  }

  void end() noexcept {
    stop_expecting();
    complete();
  }

  std::exception_ptr error_;
  bool was_asked_to_stop_ = false;
  bool is_aborted_ = false;

 private:
  void stop_expecting() noexcept {
    let_go();
    if (std::exchange(is_expected_, false)) loop().end_expecting(detail::Expecting::event);
  }

  Operation* operation_ = nullptr;
  bool is_expected_ = false;
};

inline Operation::~Operation() {
  if (wait != nullptr) wait->let_go();
}

/// Gives up a handler's count of its operation.
struct EndOfHandler {
  void operator()(Operation* held) const noexcept {
    auto operation = detail::Ref<Operation>::adopt(held);
    held->is_over.load(std::memory_order_relaxed) ? Operation::recycle(std::move(operation))
                                                  : report_loss(std::move(operation));
  }

  /// Nobody hears of it if the context is being destroyed, since that runs no more handlers.
  SOLO_NOINLINE static void report_loss(detail::Ref<Operation> operation) noexcept {
    operation->is_over = true;
    const detail::Ref<LoopStrand> strand = operation->strand;
    auto later = [operation = std::move(operation)] {
      if (operation->wait != nullptr) operation->wait->lose();
    };
    strand->post(std::move(later), Client::job);
  }
};

/// The part of a wait that depends on what the operation completes with.
template <class... Args>
class CompletionWait : public AnyOperationWait {
 public:
  using Result = typename Completing<Args...>::type;

  void take(Args&&... args) noexcept {
    try {
      if (was_asked_to_stop_) is_aborted_ = AbortTest::passes(args...);
      if (!is_aborted_) store(std::move(args)...);
    } catch (...) {
      error_ = std::current_exception();
    }
    end();
  }

  Result result() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return result_.take();
  }

 protected:
  ~CompletionWait() = default;

 private:
  void store() {}
  template <class First, class... Rest>
  void store(First&& first, Rest&&... rest) {
    if constexpr (!Completing<Args...>::has_error) {
      result_.set(Result(std::forward<First>(first), std::forward<Rest>(rest)...));
    } else if (first) {
      error_ = as_exception(std::forward<First>(first));
    } else if constexpr (sizeof...(Rest) != 0) {
      result_.set(Result(std::forward<Rest>(rest)...));
    }
  }

  detail::Slot<Result> result_;
};

template <class... Args>
class Handler {
 public:
  using executor_type = OperationExecutor;
  using cancellation_slot_type = net::cancellation_slot;

  explicit Handler(detail::Ref<Operation> operation) noexcept : operation_(operation.leak()) {}

  executor_type get_executor() const noexcept { return OperationExecutor(*operation_->strand); }
  cancellation_slot_type get_cancellation_slot() const noexcept {
    return operation_->cancellation.slot();
  }

  void operator()(Args... args) {
    operation_->is_over.store(true, std::memory_order_relaxed);
    if (operation_->strand->is_inside()) return deliver(*operation_, std::move(args)...);
    deliver_later(std::move(args)...);
  }

 private:
  static void deliver(const Operation& operation, Args&&... args) noexcept {
    if (operation.wait == nullptr) return;
    static_cast<CompletionWait<Args...>*>(operation.wait)->take(std::move(args)...);
  }

  /// For an operation of the program's own that calls its handler without the executor.
  SOLO_NOINLINE void deliver_later(Args... args) {
    auto later = [operation = detail::Ref<Operation>(*operation_),
                  values = std::tuple<Args...>(std::move(args)...)]() mutable {
      std::apply([&](Args&... value) { deliver(*operation, std::move(value)...); }, values);
    };
    operation_->strand->post(std::move(later), Client::job);
  }

  std::unique_ptr<Operation, EndOfHandler> operation_;
};

/// Boost 1.81's `co_spawn` answers a cancellation by dispatching a handler to the coroutine's
/// executor, with a bare pointer into the slot. The coroutine may end before that handler runs, so
/// another one behind it keeps the slot alive. This gives the executor to post that one to: the
/// operation's own if it names one, and otherwise the loop's.
template <class Initiation>
auto executor_of(const Initiation& initiation) {
  if constexpr (requires { initiation.get_executor(); }) {
    return initiation.get_executor();
  } else {
    return nullptr;
  }
}

/// Starts the operation once the body is known to go on waiting.
template <class Initiate, class Executor, class... Args>
class OperationWait final : public CompletionWait<Args...> {
 public:
  struct Request {
    using wait_type = OperationWait;
    const Initiate* initiate;
    const Executor* executor;
  };
  explicit OperationWait(const Request& request) noexcept : request_(request) {}

  bool start() { return this->template begin<Handler<Args...>>(*request_.initiate); }

 private:
  void outlast_signal(const detail::Ref<Operation>& operation) noexcept override {
    if constexpr (!std::is_null_pointer_v<Executor>) {
      if (!operation->strand->is_closed()) net::post(*request_.executor, [operation] {});
    } else {
      operation->strand->post([operation] {}, Client::job);
    }
  }

  Request request_;
};

template <class... Args>
struct Awaiting {
  template <class Initiation, class... Inputs>
  static Task<typename Completing<Args...>::type> run(Initiation initiation, Inputs... inputs) {
    const auto initiate = [&](Handler<Args...>&& handler) {
      std::move(initiation)(std::move(handler), std::move(inputs)...);
    };
    auto executor = executor_if_spawned(initiation);
    using Wait = OperationWait<decltype(initiate), decltype(executor), Args...>;
    const typename Wait::Request request{&initiate, &executor};
    co_return co_await request;
  }

 private:
  /// Only an operation that completes with an exception can be a coroutine.
  template <class Initiation>
  static auto executor_if_spawned(const Initiation& initiation) {
    if constexpr ((std::same_as<Args, std::exception_ptr> || ...)) {
      return executor_of(initiation);
    } else {
      return nullptr;
    }
  }
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail

#pragma pop_macro("emit")

SOLO_END_COROUTINES
