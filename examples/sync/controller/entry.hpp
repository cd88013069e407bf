#pragma once

#include <cstdint>
#include <string>
#include <system_error>

namespace solo_sync {

/// One thing found in the source tree.
struct Entry {
  enum class Kind { file, directory, link, special };

  std::string path;  ///< Relative to the root of the tree, with `/` between names.
  Kind kind = Kind::file;
  std::uint64_t size = 0;   ///< Zero unless it is a file.
  std::error_code error{};  ///< Why it could not be examined or listed. Its job fails with this.
};

}  // namespace solo_sync
