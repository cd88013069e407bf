#pragma once

#include <QJSEngine>
#include <QJSValue>
#include <QPointer>
#include <concepts>
#include <type_traits>

#include "solo/job/job.hpp"
#include "solo/qt/detail/variant.hpp"
#include "solo/qt/job_object.hpp"

namespace solo {
namespace detail {

/// A promise drops a rejection that nobody handles, so the chain tells the job of its handlers.
inline constexpr const char* promise_of_job = R"js((function (job) {
  let settle;
  const promise = new Promise((resolve, reject) => {
    settle = () => {
      if (job.status === "done") return resolve(job.value);
      const error = new Error(job.error);
      error.cancelled = job.status === "cancelled";
      reject(error);
    };
  });
  const link = next => ({
    then(onDone, onError) {
      if (typeof onError === "function") job.ignoreFailure();
      return link(next.then(onDone, onError));
    },
    catch(onError) { return this.then(undefined, onError); },
  });
  return { chain: link(promise), settle };
}))js";

class ScriptedJob final : public JobObject {
 public:
  ScriptedJob(const AnyJob& job, Callback<QVariant()> read_value)
      : JobObject(job), read_value_(std::move(read_value)) {}

  QVariant value() const override { return read_value_(); }

  QVariant then(const QVariant& on_done, const QVariant& on_error) override {
    const QPointer<QJSEngine> engine = qjsEngine(this);
    if (!engine) return {};
    const QJSValue made = engine->evaluate(QString::fromLatin1(promise_of_job))
                              .call({engine->toScriptValue(static_cast<QObject*>(this))});
    // The job holds the promise, and so this object, against the garbage collector.
    job().when_finished([engine, made] {
      if (engine) made.property(QStringLiteral("settle")).call();
    });
    const QJSValue chain = made.property(QStringLiteral("chain"));
    return QVariant::fromValue(
        chain.property(QStringLiteral("then"))
            .callWithInstance(chain, {on_done.value<QJSValue>(), on_error.value<QJSValue>()}));
  }

 private:
  Callback<QVariant()> read_value_;
};

}  // namespace detail

/// A new object for the job, to be returned from a `Q_INVOKABLE`: QML then owns it.
template <class T>
  requires std::is_void_v<T> || std::copy_constructible<T>
[[nodiscard]] JobObject* to_qml(const Job<T>& job) {
  return new detail::ScriptedJob(job, [job]() -> QVariant {
    if constexpr (!std::is_void_v<T>) {
      const auto* const outcome = job.outcome();
      if (outcome != nullptr && outcome->is_done()) return detail::to_variant(outcome->value());
    }
    return {};
  });
}

}  // namespace solo
