#pragma once

#include "solo/loop/failed.hpp"

namespace solo::detail {

/// Logs it as critical in the category `solo`. From any thread.
void log_uncaught(const Failed& failure);

}  // namespace solo::detail
