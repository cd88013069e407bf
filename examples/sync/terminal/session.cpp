#include "terminal/session.hpp"

#include <unistd.h>

#include <csignal>
#include <utility>

#include "disk/scan.hpp"

namespace solo_sync {
namespace {

void toggle_pause(SyncController& sync) { sync.set_paused(!sync.current_state()->paused); }

}  // namespace

Session::Session(solo::Loop& loop, std::filesystem::path source,
                 std::unique_ptr<Transport> transport, std::size_t concurrency)
    : display_(output_, ::isatty(STDOUT_FILENO) != 0 ? Display::Style::bar : Display::Style::lines),
      controller_(solo::make<SyncController>(
          loop, std::move(transport),
          Settings{concurrency, [this](const Entry& entry) { display_.report(entry); }})),
      subscription_(controller_->subscribe([this](const State& state) { display_.show(state); })),
      job_(solo::spawn(
          loop, {.key = "sync"},
          [this, source = std::move(source)](solo::JobContext ctx) { return run(ctx, source); })),
      // The keyboard has a thread of its own, so it goes through remote handles.
      keyboard_({.on_key =
                     [sync = controller_.remote()](char key) {
                       if (key == 'p' || key == ' ') sync.call(toggle_pause);
                     },
                 .on_interrupt =
                     [this, job = job_.remote()](int signal) {
                       signal_ = signal;
                       job.cancel();
                       output_.hurry();
                     }}) {
  job_.ignore_failure();  // `conclude` throws it.
  // A closed pipe or a size limit is an error of one write, and must not end the program.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

solo::Task<> Session::run(solo::JobContext ctx, std::filesystem::path source) {
  // While paused, the loop has nothing to do but wait for a key.
  ctx.make<solo::KeepAlive>(ctx.loop());
  // If this job is cancelled, it stops the files and waits for them to tidy up.
  ctx.on_discard([this] { return controller_->close(); });

  auto entries =
      co_await ctx.offload([&](const std::stop_token& stop) { return scan(source, stop); });
  for (Entry& entry : entries) controller_->add(std::move(entry));
  co_await controller_->close(solo::CloseMode::drain);
}

Ending Session::conclude() {
  if (job_.outcome()->is_failed()) job_.outcome()->failed().rethrow();
  const Totals totals = controller_->current_state()->totals;
  display_.summarise(totals);
  output_.flush();  // While the keyboard still listens.
  return {totals.failed == 0 ? Ending::success : Ending::some_failed, signal_};
}

}  // namespace solo_sync
