#pragma once

// Controllers on Qt's event loop, and Qt's idioms in jobs. It works with Qt's keywords defined:
// such code writes the state with `ctx.set_state` or `ctx.update`.
#include "solo/qt/condition.hpp"
#include "solo/qt/device.hpp"
#include "solo/qt/dialog.hpp"
#include "solo/qt/future.hpp"
#include "solo/qt/loop.hpp"
#include "solo/qt/objects.hpp"
#include "solo/qt/process.hpp"
#include "solo/qt/property.hpp"
#include "solo/qt/quit.hpp"
#include "solo/qt/signal.hpp"
#include "solo/qt/table_model.hpp"
#include "solo/qt/text.hpp"
#include "solo/solo.hpp"

// Qt defines these for programs that link its modules.
#ifdef QT_GUI_LIB
#include "solo/qt/undo_stack.hpp"
#endif
#ifdef QT_NETWORK_LIB
#include "solo/qt/download.hpp"
#include "solo/qt/network.hpp"
#endif
#ifdef QT_QML_LIB
#include "solo/qt/qml.hpp"
#endif
