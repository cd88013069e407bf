// solo on Qt's event loop.
#include <QCoreApplication>
#include <array>
#include <solo/qt.hpp>

#include "solo/host.hpp"

namespace bench {
namespace {

void with_qt_loop(const std::function<void(Host&)>& use) {
  std::string name = "solo-bench";
  int argc = 1;
  std::array<char*, 2> argv{name.data()};
  const QCoreApplication application(argc, argv.data());
  solo::QtLoop loop;
  Host host{loop, [&] {
              while (!loop.is_idle()) QCoreApplication::processEvents();
            }};
  use(host);
}

const Registration registration([] { add_host("solo on Qt", with_qt_loop); });

}  // namespace
}  // namespace bench
