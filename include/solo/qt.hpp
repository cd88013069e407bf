#pragma once

// Controllers on Qt's event loop, and Qt's idioms in jobs. It works with Qt's keywords defined:
// such code writes the state with `ctx.set_state` or `ctx.update`.
#include "solo/qt/future.hpp"
#include "solo/qt/loop.hpp"
#include "solo/qt/objects.hpp"
#include "solo/qt/quit.hpp"
#include "solo/qt/signal.hpp"
#include "solo/qt/text.hpp"
#include "solo/solo.hpp"

// Qt defines it for programs that link Qt6::Network.
#ifdef QT_NETWORK_LIB
#include "solo/qt/network.hpp"
#endif
