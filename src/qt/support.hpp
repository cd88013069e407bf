#pragma once

#include <QObject>

#include "solo/loop/loop.hpp"

namespace solo::detail {

/// A state error that names `what`, unless it is a `QtLoop`: no other delivers Qt's events.
void require_qt_loop(const Loop& loop, const char* what);

/// A parent for objects that should go with this thread's loop at the latest. Null if it has none.
QObject* loop_object() noexcept;

}  // namespace solo::detail
