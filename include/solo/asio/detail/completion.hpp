#pragma once

#include <concepts>
#include <exception>
#include <tuple>
#include <utility>
#include <vector>

#include "solo/asio/library.hpp"
#include "solo/job/detail/packed.hpp"
#include "solo/loop/detail/platform.hpp"

// What the arguments of a completion mean.

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

/// Tells whether a completion says only that the operation was stopped. A parallel group has an
/// error for each of its operations, and any one that is not an abort is a result.
class AbortTest {
 public:
  template <class... Args>
  SOLO_NOINLINE static bool passes(const Args&... args) {
    AbortTest test;
    (test.add(args), ...);
    return test.has_abort_ && !test.has_result_;
  }

 private:
  template <class T>
  void add(const T& /*value*/) {}
  void add(const ErrorCode& error) { (is_abort(error) ? has_abort_ : has_result_) = true; }
  void add(const std::exception_ptr& error) { (is_abort(error) ? has_abort_ : has_result_) = true; }
  template <class... Values>
  void add(const std::tuple<Values...>& values) {
    std::apply([&](const auto&... value) { (this->add(value), ...); }, values);
  }
  template <class Error, class Allocator>
    requires std::same_as<Error, ErrorCode> || std::same_as<Error, std::exception_ptr>
  void add(const std::vector<Error, Allocator>& errors) {
    for (const Error& error : errors) add(error);
  }

  static bool is_abort(const ErrorCode& error) {
    return error == net::error::operation_aborted ||
           error == net::experimental::error::channel_cancelled;
  }
  static bool is_abort(const std::exception_ptr& error) {
    try {
      if (error) std::rethrow_exception(error);
    } catch (const SystemError& system) {
      return is_abort(system.code());
    } catch (const net::multiple_exceptions& several) {
      // What `||` and `&&` throw when both of their sides have.
      return is_abort(several.first_exception());
    } catch (...) {
      return false;
    }
    return false;
  }

  bool has_abort_ = false;
  bool has_result_ = false;
};

SOLO_NOINLINE inline std::exception_ptr as_exception(const ErrorCode& error) {
  return std::make_exception_ptr(SystemError(error));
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

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail
