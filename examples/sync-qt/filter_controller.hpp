#pragma once

#include <QString>
#include <chrono>
#include <solo/qt.hpp>

namespace solo_sync {

// [filter]
/// Holds the filter in force, which follows what is typed once the typing has stopped.
class FilterController : public solo::Controller<QString> {
 public:
  explicit FilterController(solo::Init init) : Controller(init, {}) {}

  void type(QString text) { typed_.add(std::move(text)); }

 private:
  solo::Accumulator<QString> typed_ = accumulate<QString>(
      {.timing = solo::debounce(std::chrono::milliseconds(250))},
      [](const QString& /*earlier*/, QString latest) { return latest; },
      [](Context<> ctx, const QString& text) { ctx.set_state(text); });
};
// [/filter]

}  // namespace solo_sync
