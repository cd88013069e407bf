#pragma once

#include <filesystem>
#include <stop_token>
#include <vector>

#include "controller/entry.hpp"

namespace solo_sync {

/// Lists everything under `root`, without following links. The entries of a directory stand
/// together, sorted by name, after that directory's own entry, and directories are listed depth
/// first.
///
/// Blocks. Throws `std::system_error` if `root` cannot be listed; a problem further down is kept
/// in its entry. Once `stop` is requested, returns what it has so far.
std::vector<Entry> scan(const std::filesystem::path& root, const std::stop_token& stop = {});

}  // namespace solo_sync
