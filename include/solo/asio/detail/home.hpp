#pragma once

#include <concepts>
#include <typeinfo>

#include "solo/asio/library.hpp"
#include "solo/loop/callback.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

template <class Executor>
inline constexpr bool is_strand = false;
template <class Inner>
inline constexpr bool is_strand<net::strand<Inner>> = true;

/// Where a loop's handlers are sent: straight to an `io_context`, or to one of Asio's strands.
class Home {
  using IoExecutor = net::io_context::executor_type;

 public:
  /// Any other executor is given a strand, since nothing is known of its threads.
  template <class Executor>
  explicit Home(const Executor& given) {
    if constexpr (is_strand<Executor>) {
      use(given);
    } else if constexpr (std::same_as<Executor, IoExecutor>) {
      use(given);
    } else if (!use_if_held<IoExecutor>(given) && !use_if_held<net::strand<IoExecutor>>(given) &&
               !use_if_held<net::strand<net::thread_pool::executor_type>>(given) &&
               !use_if_held<net::strand<net::any_io_executor>>(given)) {
      use(net::make_strand(given));
      belongs_to_runner = !is_in_pool;
    }
  }

  bool has_strand() const noexcept { return static_cast<bool>(is_in_strand_); }
  /// Whether the calling thread is in one of the executor's handlers.
  bool runs_here() const noexcept {
    return has_strand() ? is_in_strand_() : io->get_executor().running_in_this_thread();
  }
  bool is_stopped() const noexcept { return io != nullptr && io->stopped(); }
  /// For the context's destruction, which a strand must not outlast.
  void let_go() noexcept {
    executor = {};
    is_in_strand_ = [] { return false; };
    io = nullptr;
  }

  net::any_io_executor executor;
  /// Null unless the executor is known to belong to one.
  net::io_context* io = nullptr;
  /// Its threads run from the start, so the loop never belongs to the thread that made it.
  bool is_in_pool = false;
  /// It was given no strand, so a thread that runs the context alone may use the loop anywhere.
  bool belongs_to_runner = false;

 private:
  void use(const IoExecutor& plain) {
    executor = plain;
    io = &plain.context();
    belongs_to_runner = true;
  }

  template <class Inner>
  void use(const net::strand<Inner>& strand) {
    executor = strand;
    is_in_strand_ = [strand] { return strand.running_in_this_thread(); };
    const net::any_io_executor inner = strand.get_inner_executor();
    if (const auto* plain = held<IoExecutor>(inner)) io = &plain->context();
    is_in_pool = held<net::thread_pool::executor_type>(inner) != nullptr ||
                 held<net::system_executor>(inner) != nullptr;
  }

  template <class Executor>
  bool use_if_held(const net::any_io_executor& erased) {
    const auto* known = held<Executor>(erased);
    if (known != nullptr) use(*known);
    return known != nullptr;
  }

  /// Older versions of `target` do not check the type.
  template <class Executor>
  static const Executor* held(const net::any_io_executor& erased) {
    return erased.target_type() == typeid(Executor) ? erased.target<Executor>() : nullptr;
  }

  Callback<bool()> is_in_strand_;
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail
