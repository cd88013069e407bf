#pragma once

#include "solo/loop/callback.hpp"

namespace solo::detail {

/// Calls `work` on one of the process's few threads for blocking work. Throws if there is none and
/// none can be started.
void run_on_default_pool(Callback<void()> work);

}  // namespace solo::detail
