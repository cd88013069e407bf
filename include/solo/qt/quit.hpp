#pragma once

#include <chrono>
#include <source_location>
#include <utility>

#include "solo/export.hpp"
#include "solo/thread/remote.hpp"

namespace solo {
namespace detail {

/// Something to do on a controller's thread, which lasts as long as the job that it returns.
using QuitStep = Callback<Job<>(AnyController&)>;

/// A controller that is closed at the end.
struct QuitEntry {
  Callback<RemoteJob<>(QuitStep)> take_step;
  RemoteJob<> closed;
  CloseMode mode;
  Duration limit;
  std::source_location where;
};

SOLO_QT_API void add_quit_entry(QuitEntry entry);

}  // namespace detail

/// Has the application close this controller once it is certain to end, by `quit()`, its last
/// window or `exit()`: after the slots of `aboutToQuit`, and before `exec()` returns. Events are
/// handled meanwhile. Call it on the main thread; the controller may be on any.
///
/// The controllers that drain do so together: one stays open while the jobs of another may need it.
/// What is left at the longest `limit` is reported and cancelled, and its cleanup is given as long
/// again.
template <class C>
void close_before_quit(Remote<C> controller, CloseMode mode = CloseMode::drain,
                       Duration limit = std::chrono::seconds(10),
                       std::source_location where = std::source_location::current()) {
  const auto take_step = [controller](detail::QuitStep step) -> RemoteJob<> {
    return controller.call([step = std::move(step)](C& target) { return step(target); });
  };
  detail::add_quit_entry({take_step, controller.call(&detail::closing_of), mode, limit, where});
}

/// Does now what `close_before_quit` has arranged, unless the end of `exec()` has done it: for a
/// program that leaves in another way. Returns false if any of it ran out of time. Call it on the
/// main thread; inside a job it is a `Deadlock`.
SOLO_QT_API bool finish_quitting();

}  // namespace solo
