#pragma once

#include <QNetworkReply>
#include <QPointer>
#include <stdexcept>
#include <utility>

#include "solo/job/task.hpp"
#include "solo/qt/detail/operation.hpp"

namespace solo {

/// A request that failed, with what its reply held.
class NetworkError : public std::runtime_error {
 public:
  explicit NetworkError(QNetworkReply& reply)
      : std::runtime_error(reply.errorString().toStdString()),
        code(reply.error()),
        status(reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt()),
        body(reply.isOpen() ? reply.readAll() : QByteArray()) {}

  QNetworkReply::NetworkError code;
  /// Zero if there was no HTTP response.
  int status;
  QByteArray body;
};

/// Owns a `QNetworkReply`. Dropping it aborts the request and deletes the reply later.
class NetworkReply {
 public:
  explicit NetworkReply(QNetworkReply* reply) : reply_(reply) {}
  NetworkReply(NetworkReply&& other) noexcept : reply_(std::exchange(other.reply_, nullptr)) {}
  NetworkReply& operator=(NetworkReply other) noexcept {
    reply_.swap(other.reply_);
    return *this;
  }
  ~NetworkReply() {
    if (reply_) reply_->deleteLater();
    abort();
  }

  /// Throws `SourceLost` once the reply has been deleted, as it is with its manager.
  QNetworkReply* operator->() const {
    if (!reply_) throw lost();
    return reply_;
  }
  QNetworkReply& operator*() const { return *operator->(); }

 private:
  friend struct detail::Adapter<QNetworkReply*>;

  static SourceLost lost() { return SourceLost("a QNetworkReply was destroyed while in use"); }
  void abort() const {
    if (reply_ && !reply_->isFinished()) reply_->abort();
  }

  QPointer<QNetworkReply> reply_;
};

/// A body awaits a `QNetworkReply*` of its own thread, which takes ownership of it. It gives the
/// finished `NetworkReply`, or throws `NetworkError`. Cancelling the job aborts the request.
template <>
struct detail::Adapter<QNetworkReply*> {
  static Task<NetworkReply> adapt(QNetworkReply* reply) { return await(NetworkReply(reply)); }

 private:
  static Task<NetworkReply> await(NetworkReply reply) {
    const auto operation = make_ref<QtOperation>("a network reply", [&reply] { reply.abort(); });
    const auto report = [&] {
      const QNetworkReply::NetworkError code = reply->error();
      if (code == QNetworkReply::NoError) return operation->end(nullptr, false);
      operation->end(std::make_exception_ptr(NetworkError(*reply)),
                     code == QNetworkReply::OperationCanceledError);
    };
    const QObject connections;
    QObject::connect(&*reply, &QNetworkReply::finished, &connections, [&] {
      // Some replies finish in their destructors.
      if (reply.reply_) report();
    });
    QObject::connect(&*reply, &QObject::destroyed, &connections,
                     [&] { operation->end(std::make_exception_ptr(NetworkReply::lost()), true); });
    if (reply->isFinished()) report();
    co_await BeaconWait::Request{operation.get()};
    co_return std::move(reply);
  }
};

}  // namespace solo
