// Compiled, and never run: the templates of <solo/qt.hpp> under Qt's strict mode.
#include <QTimer>
#include <solo/qt.hpp>

solo::Task<> use_strictly(solo::Controller<int>& source, QTimer* timer, QNetworkReply* reply,
                          QFuture<int> future) {
  solo::bind(solo::select(source, std::identity()), timer, "interval");
  co_await solo::next_signal(timer, &QTimer::timeout);
  co_await solo::signal_stream(timer, &QTimer::timeout).next();
  co_await reply;
  co_await future;
}
