#include "solo/qt/detail/wait.hpp"

#include <QThread>
#include <utility>

#include "qt/support.hpp"

namespace solo::detail {

void require_local(const QObject* object) {
  if (object == nullptr) throw ArgumentError("solo was given a null QObject");
  if (object->thread() != QThread::currentThread()) {
    throw WrongThread("solo was given a QObject that lives on another thread");
  }
}

void QtWait::vet() {
  if (!loop().is_shut_down()) require_qt_loop(*loop().host(), what());
}

bool QtWait::start() {
  begin();
  if (has_ended_) return false;
  is_waiting_ = true;
  loop().begin_expecting(Expecting::event);
  return true;
}

void QtWait::interrupt() noexcept {
  if (!has_ended_ && !std::exchange(was_asked_to_stop_, true)) stop();
}

void QtWait::sever() noexcept {
  interrupt();
  if (!has_ended_) wait_out();
  end_aborted(nullptr);
}

void QtWait::forgo() noexcept {
  if (error_) fiber().cover(std::exchange(error_, nullptr));
}

void QtWait::end(std::exception_ptr error) noexcept {
  if (has_ended_) return;
  has_result_ = true;
  error_ = std::move(error);
  finish();
}

void QtWait::end_aborted(std::exception_ptr error) noexcept {
  if (!was_asked_to_stop_) return end(std::move(error));
  if (!has_ended_) finish();
}

void QtWait::finish() noexcept {
  has_ended_ = true;
  if (!std::exchange(is_waiting_, false)) return;
  loop().end_expecting(Expecting::event);
  complete();
}

void QtWait::rethrow_any() {
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

}  // namespace solo::detail
