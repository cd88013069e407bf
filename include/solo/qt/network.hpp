#pragma once

#include <QNetworkReply>
#include <QPointer>
#include <stdexcept>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/task.hpp"
#include "solo/qt/detail/wait.hpp"

namespace solo {
namespace detail {

class BodySource;
class ReplyWait;

inline SourceLost reply_lost() { return SourceLost("a QNetworkReply was destroyed while in use"); }

}  // namespace detail

/// A request that failed, with what its reply held.
class SOLO_VISIBLE NetworkError : public std::runtime_error {
 public:
  /// Takes what the reply has left unread. Its `what()` is the reply's `errorString()`.
  explicit NetworkError(QNetworkReply& reply)
      : std::runtime_error(reply.errorString().toStdString()),
        code(reply.error()),
        status(reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt()),
        body(reply.isOpen() ? reply.readAll() : QByteArray()) {}

  /// The reply's `error()`.
  QNetworkReply::NetworkError code;
  /// The HTTP status, or zero if there was no response.
  int status;
  /// The server's page, if it sent one.
  QByteArray body;
};

/// Owns a `QNetworkReply` of this thread. Dropping it aborts the request and deletes the reply
/// later.
class NetworkReply {
 public:
  /// Takes ownership. It throws if the reply is null, or lives on another thread.
  explicit NetworkReply(QNetworkReply* reply) : reply_(reply) { detail::require_local(reply); }
  NetworkReply(NetworkReply&& other) noexcept
      : reply_(std::exchange(other.reply_, nullptr)),
        is_moved_from_(std::exchange(other.is_moved_from_, true)) {}
  NetworkReply& operator=(NetworkReply other) noexcept {
    reply_.swap(other.reply_);
    is_moved_from_ = other.is_moved_from_;
    return *this;
  }
  ~NetworkReply() {
    if (reply_) reply_->deleteLater();
    abort();
  }

  /// The reply, also by `*`. Throws `SourceLost` once that has been deleted, as it is with its
  /// manager.
  QNetworkReply* operator->() const {
    if (is_moved_from_) throw StateError("this NetworkReply was moved from");
    if (!reply_) throw detail::reply_lost();
    return reply_;
  }
  QNetworkReply& operator*() const { return *operator->(); }

 private:
  friend class detail::BodySource;
  friend class detail::ReplyWait;

  void abort() const {
    if (reply_ && !reply_->isFinished()) reply_->abort();
  }

  QPointer<QNetworkReply> reply_;
  bool is_moved_from_ = false;
};

namespace detail {

class ReplyWait final : public QtWait {
 public:
  explicit ReplyWait(QNetworkReply* reply) : reply_(reply) {}
  ~ReplyWait() {
    // Dropping the reply makes it report.
    if (reply_.reply_) reply_.reply_->disconnect(context());
  }

  const char* what() const noexcept override { return "a network reply"; }
  NetworkReply result() {
    rethrow_any();
    reply_->disconnect(context());
    return std::move(reply_);
  }

 private:
  void begin() override {
    if (reply_->isFinished()) return report();
    QObject::connect(&*reply_, &QNetworkReply::finished, context(), [this] { report(); });
    QObject::connect(&*reply_, &QObject::destroyed, context(), [this] { report(); });
  }
  void stop() noexcept override {
    reply_.abort();
    end_aborted(nullptr);
  }
  void report() {
    // Some replies finish in their destructors.
    if (!reply_.reply_) return end_aborted(std::make_exception_ptr(reply_lost()));
    const QNetworkReply::NetworkError code = reply_->error();
    if (code == QNetworkReply::NoError) return end();
    const std::exception_ptr error = std::make_exception_ptr(NetworkError(*reply_));
    code == QNetworkReply::OperationCanceledError ? end_aborted(error) : end(error);
  }

  NetworkReply reply_;
};

/// A body awaits a `QNetworkReply*` of its own thread, which takes ownership of it. It gives the
/// finished `NetworkReply`, or throws `NetworkError`. Cancelling the job aborts the request.
template <>
struct Adapter<QNetworkReply*> {
  static ReplyWait adapt(QNetworkReply* reply) { return ReplyWait(reply); }
};

}  // namespace detail
}  // namespace solo
