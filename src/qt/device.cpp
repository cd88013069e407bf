#include "solo/qt/device.hpp"

#include <QFileDevice>
#include <QPointer>
#include <QProcess>
#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "qt/device_support.hpp"
#include "solo/qt/condition.hpp"
#include "solo/qt/detail/wait.hpp"
#include "solo/qt/process.hpp"

namespace solo {
namespace detail {
namespace {

constexpr qint64 chunk_limit = qint64{64} * 1024;

constinit std::atomic<DeviceProbe> network_probe = nullptr;

std::optional<DeviceState> state_by_class(QIODevice& device) {
  if (const auto* const process = qobject_cast<QProcess*>(&device)) {
    const bool has_ended = process->state() == QProcess::NotRunning;
    return DeviceState{.has_ended = has_ended, .error = has_ended ? failure_in(*process) : nullptr};
  }
  const DeviceProbe probe = network_probe.load();
  return probe != nullptr ? probe(device) : std::nullopt;
}

/// The signals after which a device of any class may be in another state.
std::vector<QMetaMethod> changes_of(const QIODevice* device) {
  static constexpr std::array names{"readyRead",    "readChannelFinished", "bytesWritten",
                                    "aboutToClose", "stateChanged",        "errorOccurred",
                                    "finished"};
  std::vector<QMetaMethod> changes;
  const QMetaObject& type = device != nullptr ? *device->metaObject() : QObject::staticMetaObject;
  for (int i = 0; i < type.methodCount(); ++i) {
    const QMetaMethod method = type.method(i);
    if (method.methodType() != QMetaMethod::Signal) continue;
    const auto is_its_name = [own = method.name()](const char* name) { return own == name; };
    if (std::ranges::any_of(names, is_its_name)) changes.push_back(method);
  }
  return changes;
}

/// A device that is being read or written.
class OpenDevice : Pinned {
 public:
  OpenDevice(QIODevice* device, QIODevice::OpenModeFlag use, std::shared_ptr<void> owner = {})
      : owner_(std::move(owner)), device_(device) {
    require_local(device);
    if (!device->openMode().testFlag(use) && !state_by_class(*device)) {
      throw DeviceError(QStringLiteral("the device is not open for this use: ") +
                        device->errorString());
    }
    if (device->isSequential() && qobject_cast<QFileDevice*>(device) != nullptr) {
      throw ArgumentError("a QFile of a pipe or terminal would block the loop: use offload");
    }
    QObject::connect(device, &QIODevice::readChannelFinished, &context_,
                     [this] { has_heard_end_ = true; });
  }

  /// Only after a wait, which throws if the device has gone.
  QIODevice* operator->() const { return device_; }
  QIODevice* get() const { return device_; }
  const QObject* context() const { return &context_; }

  DeviceState state() const {
    if (std::optional<DeviceState> known = state_by_class(*device_)) return *known;
    if (has_heard_end_ || !device_->isReadable() || !device_->isSequential()) {
      return {.has_ended = true};
    }
    char next = 0;
    return {.has_ended = device_->peek(&next, 1) < 0};
  }
  qint64 available() const { return device_->isReadable() ? device_->bytesAvailable() : 0; }

  /// Ready once `is_enough`, or when waiting would bring nothing more.
  template <class F>
  ConditionWait until(F is_enough) {
    if (changes_.empty()) changes_ = changes_of(device_);
    return {"a QIODevice", device_, changes_, [this, is_enough] {
              if (is_enough()) return true;
              const DeviceState now = state();
              return now.has_ended || now.is_full;
            }};
  }

  void throw_if_failed() const {
    if (const std::exception_ptr error = state().error) std::rethrow_exception(error);
  }
  QByteArray read(qint64 most) const {
    QByteArray bytes(most, Qt::Uninitialized);
    const qint64 count = device_->read(bytes.data(), most);
    if (count < 0) throw DeviceError(device_->errorString());
    bytes.truncate(count);
    return bytes;
  }

 private:
  std::shared_ptr<void> owner_;
  QPointer<QIODevice> device_;
  std::vector<QMetaMethod> changes_;
  bool has_heard_end_ = false;
  QObject context_;
};

class Chunks {
 public:
  explicit Chunks(QIODevice* device) : device_(device, QIODevice::ReadOnly) {}

  Task<std::optional<QByteArray>> next() {
    ConditionWait wait = device_.until([this] { return device_.available() > 0; });
    co_await std::move(wait);
    // A file such as those of /proc has bytes that its size does not show.
    const bool is_file = !device_->isSequential() && device_->isReadable();
    const qint64 most = is_file ? chunk_limit : std::min(device_.available(), chunk_limit);
    QByteArray bytes = most > 0 ? device_.read(most) : QByteArray();
    if (!bytes.isEmpty()) co_return std::move(bytes);
    device_.throw_if_failed();
    co_return std::nullopt;
  }

 private:
  OpenDevice device_;
};

class Lines {
 public:
  Lines(QIODevice* device, qint64 limit, std::shared_ptr<void> owner)
      : device_(device, QIODevice::ReadOnly, std::move(owner)),
        limit_(std::min(limit, largest_limit)) {
    if (limit <= 0) throw ArgumentError("the limit of a line must be positive");
  }

  Task<std::optional<QByteArray>> next() {
    ConditionWait wait = device_.until(
        [this] { return device_.available() >= limit_ + ending || device_->canReadLine(); });
    co_await std::move(wait);
    co_return take();
  }

 private:
  static constexpr qint64 ending = 2;
  static constexpr qint64 largest_limit = qint64{1} << 40;

  /// The next line with its ending, or else all that there is, still unread. `readLine` would
  /// allocate the whole limit for every line.
  QByteArray peek_line() const {
    for (qint64 most = 256;; most *= 2) {
      QByteArray bytes = device_->peek(std::min(most, limit_ + ending));
      const qsizetype end = bytes.indexOf('\n');
      if (end >= 0) bytes.truncate(end + 1);
      if (end >= 0 || bytes.size() < most) return bytes;
    }
  }

  std::optional<QByteArray> take() {
    QByteArray line = device_->isReadable() ? peek_line() : QByteArray();
    const qsizetype size = line.size();
    const bool is_whole = line.endsWith('\n');
    if (is_whole) line.chop(line.endsWith("\r\n") ? 2 : 1);
    if (line.size() > limit_ || (!is_whole && !device_.state().has_ended)) {
      throw DeviceError(QStringLiteral("a line is longer than %1 bytes")
                            .arg(std::min<qint64>(line.size(), limit_)));
    }
    if (size == 0) {
      device_.throw_if_failed();
      // A peek does not tell an error from the end.
      if (device_.available() > 0) throw DeviceError(device_->errorString());
      return std::nullopt;
    }
    device_.read(size);
    return line;
  }

  OpenDevice device_;
  qint64 limit_;
};

Task<QByteArray> await_bytes(std::unique_ptr<OpenDevice> open, qint64 count) {
  OpenDevice& device = *open;
  ConditionWait wait = device.until([&] { return device.available() >= count; });
  co_await std::move(wait);
  if (device.available() >= count) co_return count > 0 ? device.read(count) : QByteArray();
  device.throw_if_failed();
  throw DeviceError(
      QStringLiteral("%1 bytes were wanted, and the device %2 %3")
          .arg(count)
          .arg(QLatin1String(device.state().has_ended ? "ended after" : "buffers only"))
          .arg(device.available()));
}

Task<> await_written(std::unique_ptr<OpenDevice> open, QByteArray bytes) {
  OpenDevice& device = *open;
  if (device.get() == nullptr) throw SourceLost("a QIODevice was destroyed before it was written");
  const auto fail = [&] {
    device.throw_if_failed();
    throw DeviceError(QStringLiteral("not all could be written: ") + device->errorString());
  };
  if (!device->isWritable() || device->write(bytes) != bytes.size()) fail();
  if (auto* const file = qobject_cast<QFileDevice*>(device.get())) {
    if (!file->flush()) fail();
    co_return;
  }
  // A device that fails drops what it had buffered, so an empty buffer proves nothing.
  qint64 unsent = device->bytesToWrite();
  const QObject counting;
  QObject::connect(device.get(), &QIODevice::bytesWritten, &counting,
                   [&unsent](qint64 count) { unsent -= count; });
  const auto is_over = [&] {
    if (unsent <= 0 || !device->isWritable() || device->bytesToWrite() == 0) return true;
    const auto* const process = qobject_cast<QProcess*>(device.get());
    if (process != nullptr && process->error() == QProcess::WriteError) return true;
    return state_by_class(*device.get()).value_or(DeviceState()).has_ended;
  };
  ConditionWait wait("a QIODevice", device.get(), changes_of(device.get()), is_over);
  co_await std::move(wait);
  if (unsent > 0) fail();
}

}  // namespace

void set_network_probe(DeviceProbe probe) noexcept { network_probe = probe; }

Stream<QByteArray> read_lines_of(QIODevice* device, qint64 limit, std::shared_ptr<void> owner) {
  return make_stream<Lines>(device, limit, std::move(owner));
}

}  // namespace detail

Stream<QByteArray> read_chunks(QIODevice* device) { return make_stream<detail::Chunks>(device); }

Stream<QByteArray> read_lines(QIODevice* device, qint64 limit) {
  return detail::read_lines_of(device, limit, nullptr);
}

Task<QByteArray> read_exactly(QIODevice* device, qint64 count) {
  if (count < 0) throw ArgumentError("read_exactly was asked for a negative number of bytes");
  return detail::await_bytes(std::make_unique<detail::OpenDevice>(device, QIODevice::ReadOnly),
                             count);
}

Task<> write_all(QIODevice* device, QByteArray bytes) {
  return detail::await_written(std::make_unique<detail::OpenDevice>(device, QIODevice::WriteOnly),
                               std::move(bytes));
}

}  // namespace solo
