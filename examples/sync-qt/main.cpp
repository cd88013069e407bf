#include <QApplication>
#include <QCommandLineParser>
#include <QFile>
#include <QMessageBox>
#include <csignal>
#include <filesystem>
#include <optional>

#include "disk/disk_transport.hpp"
#include "disk/sample_tree.hpp"
#include "disk/scan.hpp"
#include "sync_window.hpp"

namespace solo_sync {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t files_in_flight = 4;

solo::Task<> add_tree(solo::JobContext ctx, SyncController& sync, const fs::path& source) {
  auto entries =
      co_await ctx.offload([&](const std::stop_token& stop) { return scan(source, stop); });
  for (Entry& entry : entries) {
    if (sync.is_closed()) break;
    sync.add(std::move(entry));
    co_await solo::yield();  // The window stays alive however long the list is.
  }
}

int show_sync(const fs::path& source, const fs::path& destination, bool starts_paused) {
  // [main]
  solo::QtLoop loop;
  SyncWindow window(loop, std::make_unique<DiskTransport>(source, destination), files_in_flight);
  // Quitting first cancels the copies, and waits while they remove their partial files.
  solo::close_before_quit(window.controller().remote(), solo::CloseMode::cancel);
  // [/main]
  window.controller().set_paused(starts_paused);
  const auto listing = solo::spawn(
      loop, [&](solo::JobContext ctx) { return add_tree(ctx, window.controller(), source); });
  window.show();
  const int status = QApplication::exec();
  listing.cancel();
  return status;
}

}  // namespace
}  // namespace solo_sync

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  QCommandLineParser arguments;
  arguments.setApplicationDescription("Copies SRC into DST, or with no arguments a sample tree.");
  arguments.addPositionalArgument("SRC DST", "The two directories.", "[SRC DST]");
  arguments.addHelpOption();
  arguments.process(application);
  const QStringList paths = arguments.positionalArguments();
  if (!paths.empty() && paths.size() != 2) arguments.showHelp(2);
  std::signal(SIGXFSZ, SIG_IGN);

  try {
    if (!paths.empty()) {
      return solo_sync::show_sync(QFile::encodeName(paths[0]).toStdString(),
                                  QFile::encodeName(paths[1]).toStdString(), false);
    }
    const solo_sync::TemporaryDirectory folder;
    solo_sync::make_sample_tree(folder.path() / "source");
    return solo_sync::show_sync(folder.path() / "source", folder.path() / "copy", true);
  } catch (const std::exception& error) {
    QMessageBox box(QMessageBox::Critical, "solo-sync", error.what());
    box.setTextFormat(Qt::PlainText);
    box.exec();
    return 2;
  }
}
