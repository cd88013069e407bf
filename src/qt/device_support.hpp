#pragma once

#include <QProcess>
#include <exception>
#include <memory>

#include "solo/job/stream.hpp"

namespace solo::detail {

/// `read_lines`, whose stream keeps `owner`.
Stream<QByteArray> read_lines_of(QIODevice* device, qint64 limit, std::shared_ptr<void> owner);

/// For a process that is not running: a `ProcessError` if it could not start or crashed, else null.
std::exception_ptr failure_in(const QProcess& process);

}  // namespace solo::detail
