#pragma once

#include <memory>

#include "solo/export.hpp"

namespace solo::detail {

/// Expires as the calling thread ends. Destructors of statics may still ask after that.
SOLO_API std::weak_ptr<void> life_of_this_thread();

}  // namespace solo::detail
