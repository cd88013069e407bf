#include <QThread>
#include <memory>

#include "qt/fixture.hpp"

// Qt Quick's software renderer leaks the textures that a window shows last, in any program.
extern "C" const char* __lsan_default_suppressions() { return "leak:QSGTexture::QSGTexture\n"; }

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const qt_fixture::Application application(argc, argv);
  if (!QCoreApplication::arguments().contains("--in-qthread")) return RUN_ALL_TESTS();

  int status = 1;
  const std::unique_ptr<QThread> thread(QThread::create([&] { status = RUN_ALL_TESTS(); }));
  thread->start();
  thread->wait();
  return status;
}
