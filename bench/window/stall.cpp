// The longest time for which solo-library's window handles no event, drawing included.
#include <QEventLoop>
#include <QQmlApplicationEngine>
#include <QTemporaryDir>
#include <QTimer>
#include <algorithm>
#include <cstdio>
#include <functional>
#include <stdexcept>

#include "library.hpp"
#include "measures.hpp"
#include "sample.hpp"

namespace bench {
namespace {

constexpr int photos = 50'000;
constexpr int edits = 2'000;

/// The longest gap between the ticks of a timer, from before `act` until `is_over`.
double longest_stall_ms(const std::function<void()>& act, const std::function<bool()>& is_over) {
  QEventLoop events;
  QTimer tick;
  solo::TimePoint last = solo::Clock::now();
  solo::Duration longest{};
  tick.callOnTimeout(&events, [&] {
    const solo::TimePoint now = solo::Clock::now();
    longest = std::max(longest, now - std::exchange(last, now));
    if (is_over()) events.quit();
  });
  tick.setTimerType(Qt::PreciseTimer);
  tick.start(1);
  act();
  events.exec();
  return std::chrono::duration<double, std::milli>(longest).count();
}

}  // namespace

void measure_stall() {
  const QTemporaryDir folder;
  solo_library::make_sample(folder.path(), photos);
  solo_library::Library library(folder.path(), folder.filePath("settings.json"));
  QQmlApplicationEngine engine;
  engine.setInitialProperties({{"library", QVariant::fromValue(&library)}});
  engine.load(QUrl("qrc:/library/Main.qml"));
  if (engine.rootObjects().empty()) throw std::runtime_error("the window did not load");
  const auto is_idle = [] { return solo::QtLoop::current().is_idle(); };
  const auto settle = [&] {
    const solo::TimePoint end = solo::Clock::now() + std::chrono::milliseconds(500);
    longest_stall_ms([] {}, [&] { return is_idle() && solo::Clock::now() > end; });
  };
  const auto report = [&](const char* name, const std::function<void()>& act) {
    std::printf("| %s | %.1f ms |\n", name, longest_stall_ms(act, is_idle));
  };

  std::printf("| Among 50,000 photos | Longest stall |\n|---|---|\n");
  settle();
  const solo::TimePoint start = solo::Clock::now();
  for (int id = 0; id < edits; ++id) library.setStarred(id, true);
  const std::chrono::duration<double, std::milli> call = solo::Clock::now() - start;
  std::printf("| One call that makes 2,000 edits | %.1f ms |\n", call.count());
  report("While those are queued and saved", [] {});
  const auto saved = library.controller().current_state();
  const auto is_starred = [](const auto& entry) { return entry.row.starred; };
  if (std::ranges::count_if(saved->photos, is_starred) != edits) {
    throw std::logic_error("not every edit was saved");
  }
  settle();
  report("A search that matches one in seven", [&] { library.type("lake"); });
  if (library.photos()->rowCount() != 7'143) throw std::logic_error("the search is wrong");
}

}  // namespace bench
