#include "solo/qt/condition.hpp"

#include <algorithm>
#include <string>

#include "qt/signal_relay.hpp"
#include "qt/support.hpp"
#include "solo/qt/detail/wait.hpp"

namespace solo::detail {

ConditionWait::ConditionWait(const char* name, QObject* object, std::vector<QMetaMethod> changes,
                             Callback<bool()> is_met)
    : name_(name), object_(object), changes_(std::move(changes)), is_met_(std::move(is_met)) {
  if (object != nullptr) require_local(object);
  if (!std::ranges::all_of(changes_, &QMetaMethod::isValid)) {
    throw ArgumentError("only a signal can be awaited, and this method is none");
  }
}

bool ConditionWait::ready(Waker& waker) {
  if (!object_ || is_met_() || !object_) return true;
  if (!relay_) {
    require_qt_loop(waker.loop(), name_);
    auto relay = std::make_unique<SignalRelay>([&waker](int) { waker.wake(); });
    relay->listen(object_, "destroyed()");
    for (const QMetaMethod& change : changes_) relay->listen(object_, change);
    relay_ = std::move(relay);
  }
  waker.keep_running();
  return false;
}

void ConditionWait::take() const {
  if (object_) return;
  throw SourceLost(std::string("an object was destroyed while a job waited for ") + name_);
}

Task<> await_condition(ConditionWait wait) { co_await std::move(wait); }

}  // namespace solo::detail
