#pragma once

#include <exception>
#include <string>

// Where Microsoft's ABI differs from the one that all other platforms share.

namespace solo::detail {

/// The type of the exception being handled. Microsoft's ABI tells only that of a `std::exception`.
std::string current_exception_name();

/// Whether `caught` is `thrown` after a rethrow. Microsoft's ABI copies an exception at each one,
/// so there it is whether they are `std::exception`s of one type that say the same. Neither is
/// null.
bool is_same_error(const std::exception_ptr& caught, const std::exception_ptr& thrown) noexcept;

}  // namespace solo::detail
