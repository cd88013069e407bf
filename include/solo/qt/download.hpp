#pragma once

#include <QAbstractSocket>
#include <QLocalSocket>
#include <QNetworkReply>
#include <optional>
#include <utility>

#include "solo/qt/condition.hpp"
#include "solo/qt/device.hpp"
#include "solo/qt/network.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {

/// A piece of a reply's body, and how far the download is with it.
struct BodyChunk {
  /// What has arrived since the last chunk. It is never empty.
  QByteArray bytes;
  /// The bytes so far, these included.
  qint64 received = 0;
  /// Empty if the server has not said.
  std::optional<qint64> total;
};

namespace detail {

inline bool is_buffer_full(const QIODevice& device, qint64 capacity) {
  return capacity > 0 && device.bytesAvailable() >= capacity;
}

/// A peer that closes the connection is the end, and no error.
template <class Socket, class Error>
DeviceState state_of_socket(const Socket& socket, Error closed_by_peer) {
  const bool has_ended = socket.state() == Socket::UnconnectedState;
  const bool has_failed =
      has_ended && socket.error() != Socket::UnknownSocketError && socket.error() != closed_by_peer;
  return {has_ended, is_buffer_full(socket, socket.readBufferSize()),
          has_failed ? std::make_exception_ptr(DeviceError(socket.errorString())) : nullptr};
}

inline std::optional<DeviceState> probe_network_device(QIODevice& device) {
  if (const auto* const socket = qobject_cast<QAbstractSocket*>(&device)) {
    return state_of_socket(*socket, QAbstractSocket::RemoteHostClosedError);
  }
  if (const auto* const socket = qobject_cast<QLocalSocket*>(&device)) {
    return state_of_socket(*socket, QLocalSocket::PeerClosedError);
  }
  const auto* const reply = qobject_cast<QNetworkReply*>(&device);
  if (reply == nullptr) return std::nullopt;
  const bool has_failed = reply->isFinished() && reply->error() != QNetworkReply::NoError;
  return DeviceState{
      reply->isFinished(), is_buffer_full(*reply, reply->readBufferSize()),
      has_failed ? std::make_exception_ptr(DeviceError(reply->errorString())) : nullptr};
}

inline const bool has_network_probe = (set_network_probe(&probe_network_device), true);

class BodySource {
 public:
  explicit BodySource(QNetworkReply* reply) : reply_(reply) {
    if (reply->readBufferSize() == 0) reply->setReadBufferSize(buffer_size);
  }

  void unsubscribe() const { reply_.abort(); }

  Task<std::optional<BodyChunk>> next() {
    ConditionWait wait("a reply's body", &*reply_,
                       {QMetaMethod::fromSignal(&QNetworkReply::readyRead),
                        QMetaMethod::fromSignal(&QNetworkReply::finished)},
                       [this] { return is_ready(); });
    co_await std::move(wait);
    co_return take();
  }

 private:
  static constexpr qint64 buffer_size = 1 << 20;

  bool is_error_page() const {
    return reply_->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt() >= 400;
  }
  bool has_body_bytes() const {
    return !is_error_page() && reply_->isOpen() && reply_->bytesAvailable() > 0;
  }
  bool is_ready() const {
    // An error page is read whole, for the `NetworkError`.
    if (is_error_page()) reply_->setReadBufferSize(0);
    return reply_->isFinished() || has_body_bytes();
  }

  std::optional<BodyChunk> take() {
    if (!has_body_bytes()) {
      if (reply_->error() != QNetworkReply::NoError) throw NetworkError(*reply_);
      return std::nullopt;
    }
    BodyChunk chunk{reply_->readAll(), 0, std::nullopt};
    chunk.received = received_ += chunk.bytes.size();
    const QVariant length = reply_->header(QNetworkRequest::ContentLengthHeader);
    if (length.isValid()) chunk.total = length.toLongLong();
    return chunk;
  }

  NetworkReply reply_;
  qint64 received_ = 0;
};

}  // namespace detail

/// Takes ownership of a reply of this thread, and gives its body as it arrives. A slow reader holds
/// the download back. A failure is a `NetworkError`, and the page of an HTTP error is only in that.
/// Dropping the stream, or cancelling its `each`, aborts the request.
inline Stream<BodyChunk> read_body(QNetworkReply* reply) {
  return make_stream<detail::BodySource>(reply);
}

}  // namespace solo

SOLO_END_COROUTINES
