// A state change as Qt announces it: a setter that emits a signal, connected directly to a lambda.
#include <QObject>

#include "workloads.hpp"

namespace bench {

class Counter : public QObject {
  Q_OBJECT

 public:
  void set_value(int value) {
    value_ = value;
    emit changed(value_);
  }

 signals:
  void changed(int value);

 private:
  int value_ = 0;
};

namespace {

void change_state(Meter& meter) {
  Counter counter;
  int heard = 0;
  const auto listener = [&](int value) {
    tally.results += value - heard;
    heard = value;
  };
  QObject::connect(&counter, &Counter::changed, &counter, listener, Qt::DirectConnection);
  while (meter.next_round()) {
    heard = 0;
    for (int value = 1; value <= meter.size(); ++value) {
      ++tally.bodies;
      counter.set_value(value);
    }
  }
}

const Registration registration([] { add(w7, "Qt", change_state); });

}  // namespace
}  // namespace bench

#include "qt.moc"
