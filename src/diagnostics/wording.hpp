#pragma once

#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "solo/job/detail/job_core.hpp"

// How diagnostics and the explorer's stories speak of times, places and waits.

namespace solo::detail {

/// A number with that many decimals, whatever the locale.
std::string fixed_text(double number, int decimals);

/// Valid UTF-8 of at most `max_bytes`, which ends in `...` if it was cut.
std::string clipped_text(std::string_view text, std::size_t max_bytes);

/// Three significant digits at least, and a unit: `1.25 s`.
std::string duration_text(Duration span);

/// `FILE:LINE`.
std::string place_text(std::source_location place);

/// Whether the place is in solo's own headers or sources.
bool is_in_library(std::source_location place) noexcept;

bool is_suspended(const Fiber& fiber) noexcept;
/// What a suspended fiber waits for, by name if that is a job.
std::string wait_text(const Fiber& fiber);

/// The `co_await`s of a suspended fiber that are outside the library, innermost first.
std::vector<std::source_location> wait_places(const Fiber& fiber);

}  // namespace solo::detail
