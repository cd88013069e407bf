#include "solo/qt/dialog.hpp"

#include <QCoreApplication>
#include <QEvent>
#include <QPointer>
#include <QVariant>
#include <memory>
#include <optional>
#include <string>

#include "qt/signal_relay.hpp"
#include "qt/support.hpp"
#include "solo/job/custom_wait.hpp"
#include "solo/qt/detail/wait.hpp"

namespace solo {
namespace detail {
namespace {

/// An open dialog, known by its meta-object so that neither Widgets nor Quick need be linked.
class Question final : public QObject {
 public:
  explicit Question(QObject& dialog) : dialog_(&dialog) {
    const QMetaObject& type = *dialog.metaObject();
    const bool answers =
        finished_.listen(&dialog, "finished(int)") ||
        (accepted_.listen(&dialog, "accepted()") && finished_.listen(&dialog, "rejected()"));
    if (!answers || type.indexOfMethod("open()") < 0 || type.indexOfMethod("reject()") < 0) {
      throw ArgumentError(std::string("ask takes a dialog, and was given a ") + type.className());
    }
    changed_.listen(&dialog, "destroyed()");
    changed_.listen(&dialog, "visibleChanged()");
    dialog.installEventFilter(this);
    // Quitting closes windows, but not the popups inside them.
    connect(QCoreApplication::instance(), &QCoreApplication::aboutToQuit, this,
            [this] { withdraw(); });
    if (!is_showing()) QMetaObject::invokeMethod(&dialog, "open");
  }
  ~Question() override {
    waker = nullptr;
    withdraw();
  }

  /// A dialog hides before it announces its result, so this is asked on a later turn.
  bool is_over() const { return result_ || !is_showing(); }
  int result() const {
    if (!result_ && !dialog_) throw SourceLost("a dialog was destroyed before it was answered");
    return result_.value_or(0);
  }

  Waker* waker = nullptr;

 private:
  bool is_showing() const { return dialog_ && dialog_->property("visible").toBool(); }
  void withdraw() const {
    if (!is_over()) QMetaObject::invokeMethod(dialog_, "reject");
  }
  void wake() const {
    if (waker != nullptr) waker->wake();
  }
  void answer(int result) {
    if (!result_) result_ = result;
    wake();
  }
  /// A widget has no signal for being hidden.
  bool eventFilter(QObject* /*dialog*/, QEvent* event) override {
    if (event->type() == QEvent::Hide) wake();
    return false;
  }

  QPointer<QObject> dialog_;
  std::optional<int> result_;
  SignalRelay finished_{[this](int result) { answer(result); }};
  SignalRelay accepted_{[this](int) { answer(1); }};
  SignalRelay changed_{[this](int) { wake(); }};
};

class AnswerWait {
 public:
  explicit AnswerWait(std::unique_ptr<Question> question) noexcept
      : question_(std::move(question)) {}

  static const char* what() noexcept { return "a dialog"; }
  bool ready(Waker& waker) {
    require_qt_loop(waker.loop(), what());
    question_->waker = &waker;
    waker.keep_running();
    return question_->is_over();
  }
  int take() const { return question_->result(); }

 private:
  std::unique_ptr<Question> question_;
};

Task<int> await_answer(AnswerWait wait) { co_return co_await std::move(wait); }

}  // namespace
}  // namespace detail

Task<int> ask(QObject* dialog) {
  detail::require_local(dialog);
  return detail::await_answer(detail::AnswerWait(std::make_unique<detail::Question>(*dialog)));
}

}  // namespace solo
