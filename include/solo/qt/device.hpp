#pragma once

#include <QByteArray>
#include <QIODevice>
#include <exception>
#include <optional>
#include <stdexcept>

#include "solo/export.hpp"
#include "solo/job/stream.hpp"
#include "solo/job/task.hpp"

namespace solo {

/// A device failed, was not open, or gave too little or too much.
class SOLO_VISIBLE DeviceError : public std::runtime_error {
 public:
  /// `message` becomes its `what()`, in UTF-8.
  explicit DeviceError(const QString& message) : std::runtime_error(message.toStdString()) {}
};

/// The most bytes in a line, unless the reader says otherwise.
inline constexpr qint64 default_line_limit = 1 << 20;

/// What a device of this thread gives until its end, in pieces of at most 64 KiB. A failure comes
/// after the bytes that preceded it.
///
/// Here and in the calls below, it does not matter which signals came before. Bytes leave the
/// device only when they are delivered, so a cancelled read loses none. A device that is destroyed
/// gives `SourceLost`.
SOLO_QT_API Stream<QByteArray> read_chunks(QIODevice* device);

/// As `read_chunks`, but in lines, without their `\n` or `\r\n`. A line of more than `limit` bytes,
/// or of more than the device will buffer, is a `DeviceError`.
SOLO_QT_API Stream<QByteArray> read_lines(QIODevice* device, qint64 limit = default_line_limit);

/// Gives exactly `count` bytes. If the device ends first it throws, and leaves them unread.
SOLO_QT_API Task<QByteArray> read_exactly(QIODevice* device, qint64 count);

/// Writes when it is awaited, and ends once the device has passed all of it on. Cancelling the job
/// does not take back what the device has buffered.
SOLO_QT_API Task<> write_all(QIODevice* device, QByteArray bytes);

namespace detail {

/// What `QIODevice` has no common way to say.
struct DeviceState {
  /// No more will arrive.
  bool has_ended = false;
  /// No more will arrive until some is read.
  bool is_full = false;
  std::exception_ptr error{};
};

/// Empty for a class that it does not know.
using DeviceProbe = std::optional<DeviceState> (*)(QIODevice&);

/// The library does not link Qt Network, so a program that does tells it about those classes.
SOLO_QT_API void set_network_probe(DeviceProbe probe) noexcept;

}  // namespace detail
}  // namespace solo
