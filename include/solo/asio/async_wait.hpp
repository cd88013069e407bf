#pragma once

#include <atomic>
#include <concepts>
#include <exception>
#include <memory>
#include <thread>
#include <utility>

#include "solo/asio/loop.hpp"
#include "solo/job/detail/access.hpp"
#include "solo/loop/detail/rtti.hpp"
#include "solo/thread/remote_job.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR {
namespace asio_detail {

/// Completes with the outcome itself.
template <class T>
struct AsOutcome {
  using Signature = void(Outcome<T>);
  template <class H>
  static void call(H& handler, Outcome<T> outcome) {
    std::move(handler)(std::move(outcome));
  }
};

inline std::exception_ptr thrown_by(const AnyOutcome& outcome) {
  if (outcome.is_cancelled()) return std::make_exception_ptr(outcome.cancelled());
  return outcome.is_failed() ? outcome.failed().error() : nullptr;
}

/// Completes as `co_spawn` does.
template <class T>
struct AsValue {
  static_assert(std::default_initializable<T>,
                "async_wait needs a default value to pass beside an error: use async_done");
  using Signature = void(std::exception_ptr, T);
  template <class H>
  static void call(H& handler, Outcome<T> outcome) {
    if (!outcome.is_done()) return std::move(handler)(thrown_by(outcome), T());
    std::move(handler)(std::exception_ptr(), std::move(outcome).value());
  }
};
template <>
struct AsValue<void> {
  using Signature = void(std::exception_ptr);
  template <class H>
  static void call(H& handler, const Outcome<>& outcome) {
    std::move(handler)(thrown_by(outcome));
  }
};

/// One wait of Asio code for a job. It owns itself until its handler runs or its context ends.
template <class T, class Form, class H, class Executor>
class JobWatch final : detail::Watcher, Tenant {
 public:
  JobWatch(RemoteJob<T> job, H handler, Executor executor)
      : job_(std::move(job)), handler_(std::move(handler)), work_(std::move(executor)) {}

  static void start(const std::shared_ptr<JobWatch>& watch) {
    if (auto slot = net::get_associated_cancellation_slot(watch->handler_); slot.is_connected()) {
      slot.assign([weak = std::weak_ptr(watch)](net::cancellation_type /*any*/) {
        const auto alive = weak.lock();
        if (alive && alive->beacon().unwatch(*alive)) alive->post(true);
      });
    }
    watch->move_in(watch->context());
    watch->self_ = watch;
    if (!watch->beacon().watch(*watch)) watch->post(false);
  }

 private:
  auto& beacon() const noexcept { return *detail::Access::core(job_); }
  void on_lit() noexcept override { post(false); }

  /// The executor of `use_future` names none.
  net::execution_context& context() const {
    if constexpr (net::can_query<Executor, net::execution::context_t>::value) {
      return net::query(work_, net::execution::context);
    } else {
      return net::query(net::system_executor(), net::execution::context);
    }
  }

  /// Calls the handler, or ends the watch if its executor destroys it instead.
  struct Completion {
    Completion(std::shared_ptr<JobWatch> of, bool aborts) noexcept
        : watch(std::move(of)), is_aborted(aborts) {}
    Completion(Completion&&) noexcept = default;
    ~Completion() {
      // Only a dying context refuses it within the post, and that ends the watch itself.
      if (watch && watch->poster_ != std::this_thread::get_id()) watch->leave_context();
    }
    void operator()() {
      const auto ended = std::move(watch);
      ended->leave_context();
      net::get_associated_cancellation_slot(ended->handler_).clear();
      Form::call(ended->handler_, ended->outcome(is_aborted));
    }

    std::shared_ptr<JobWatch> watch;
    bool is_aborted;
  };

  void post(bool is_aborted) {
    const auto self = self_;
    poster_ = std::this_thread::get_id();
    net::post(work_, Completion(self, is_aborted));
    poster_ = std::thread::id();
  }

  void leave_context() noexcept override {
    beacon().unwatch(*this);  // It also waits for a thread that is still posting.
    move_out();
    const auto last = std::move(self_);
  }

  Outcome<T> outcome(bool is_aborted) {
    try {
      if (is_aborted) throw SystemError(net::error::operation_aborted);
      return beacon().read();
    } catch (...) {
      return Failed(std::current_exception());
    }
  }

  RemoteJob<T> job_;
  H handler_;
  Executor work_;
  std::shared_ptr<JobWatch> self_;
  std::atomic<std::thread::id> poster_;
};

template <class Form, class T>
class StartWatch {
 public:
  using executor_type = net::any_io_executor;

  StartWatch(RemoteJob<T> job, executor_type fallback)
      : job_(std::move(job)), fallback_(std::move(fallback)) {}

  /// Where a token such as `cancel_after` makes its timer.
  executor_type get_executor() const noexcept { return fallback_; }

  template <class H>
  void operator()(H&& handler) const {
    auto work = net::prefer(net::get_associated_executor(handler, fallback_),
                            net::execution::outstanding_work_t::tracked);
    using Watch = JobWatch<T, Form, std::decay_t<H>, decltype(work)>;
    Watch::start(std::make_shared<Watch>(job_, std::forward<H>(handler), std::move(work)));
  }

 private:
  RemoteJob<T> job_;
  executor_type fallback_;
};

template <class Form, class T, class Token>
auto watch(RemoteJob<T> job, net::any_io_executor fallback, Token&& token) {
  if (!job) throw StateError("this RemoteJob is empty, or was moved from");
  // A strand, so that a token's timer cannot race the completion.
  if (!fallback) fallback = net::make_strand(net::any_io_executor(net::system_executor()));
  return net::async_initiate<Token, typename Form::Signature>(
      StartWatch<Form, T>(std::move(job), std::move(fallback)), token);
}

template <class Form, class T, class Token>
auto watch(const Job<T>& job, Token&& token) {
  const auto* const host = detail::cast_to<const AsioLoop>(detail::job_of(job)->loop->host());
  net::any_io_executor fallback;
  if (host != nullptr) fallback = host->get_executor();
  return watch<Form>(job.remote(), std::move(fallback), std::forward<Token>(token));
}

template <class Form, class T, class Token>
auto watch(const RemoteJob<T>& job, Token&& token) {
  return watch<Form>(job, net::any_io_executor(), std::forward<Token>(token));
}

}  // namespace asio_detail

/// Waits for a `Job` on its loop's strand, or for a `RemoteJob` anywhere, with any completion
/// token. It completes with `(std::exception_ptr[, T])`, and the error may be a `Cancelled`.
/// Cancelling the wait gives `operation_aborted` and does not cancel the job.
///
/// A handler with no executor of its own runs on the job's `AsioLoop`, or for a `RemoteJob` on
/// Asio's system executor.
template <class J, class Token, class T = typename J::result_type>
  requires detail::JobHandle<J> || std::derived_from<J, RemoteJob<T>>
auto async_wait(const J& job, Token&& token) {
  return asio_detail::watch<asio_detail::AsValue<T>>(job, std::forward<Token>(token));
}

/// As `async_wait`, but it completes with `(Outcome<T>)`.
template <class J, class Token, class T = typename J::result_type>
  requires detail::JobHandle<J> || std::derived_from<J, RemoteJob<T>>
auto async_done(const J& job, Token&& token) {
  return asio_detail::watch<asio_detail::AsOutcome<T>>(job, std::forward<Token>(token));
}

}  // namespace solo::inline SOLO_ASIO_FLAVOUR
