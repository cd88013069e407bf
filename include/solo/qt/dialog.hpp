#pragma once

#include <QObject>

#include "solo/export.hpp"
#include "solo/job/task.hpp"

namespace solo {

/// Opens a `QDialog` or a QML dialog within the call, unless it is showing, and returns a task that
/// gives its result: the code of `QDialog::finished`, or 1 for accepted. A dialog that is rejected,
/// hidden or overtaken by the application's quit gives 0.
///
/// Dropping the task or cancelling its job rejects the dialog. If the dialog is destroyed
/// unanswered the task throws `SourceLost`. Any other object is an argument error.
SOLO_QT_API Task<int> ask(QObject* dialog);

}  // namespace solo
