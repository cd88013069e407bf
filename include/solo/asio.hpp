#pragma once

// Jobs on an Asio executor, and Asio's operations in jobs. See asio/library.hpp for the choice
// between standalone Asio and Boost.Asio.
#include "solo/asio/async_wait.hpp"
#include "solo/asio/awaitable.hpp"
#include "solo/asio/channel.hpp"
#include "solo/asio/detail/executor_route.hpp"
#include "solo/asio/loop.hpp"
#include "solo/asio/use_task.hpp"
#include "solo/solo.hpp"
