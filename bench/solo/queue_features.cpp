// Options, keys, policies, pools and accumulators. An operation is one enqueued job or one event.
#include <solo/diagnostics.hpp>
#include <string>

#include "solo/features.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using solo::Policy;

enum class Op { sync };

template <Options (*options_for)(int)>
void with_options(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  submit_rounds(host, meter, [&](int i) { return subject->enqueue(options_for(i), counted_body); });
}

void plain(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  submit_rounds(host, meter, [&](int) { return subject->enqueue(counted_body); });
}

template <Policy policy>
Options own_key(int i) {
  return {.key = i, .policy = policy};
}
Options text_key(int i) { return {.key = "file " + std::to_string(i)}; }
Options composite_key(int i) { return {.key = {Op::sync, i}}; }
Options first(int) { return {.first = true}; }
Options described(int) {
  return {.describe = [] { return "label"; }};
}
Options stubborn(int) { return {.cancellable = false}; }
Options timed(int) { return {.timeout = 1h}; }
Options gated(int) {
  return {.can_start = [](int state) { return state >= 0; }};
}
Options kept(int) {
  return {.keep_while = [](int state) { return state >= 0; }};
}
Options handled(int) {
  return {.if_failed = [](int, const solo::Failed&) { return -1; },
          .if_cancelled = [](int, const solo::Cancelled&) { return -2; }};
}
Options expecting(int) {
  return {.is_expected_error = [](const solo::Failed&) { return false; }};
}

/// Two jobs have each key, so the policy acts on half of all.
template <Policy policy>
void colliding_keys(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  while (meter.next_round()) {
    for (int i = 0; i < meter.size(); ++i) {
      subject->enqueue({.key = i % (meter.size() / 2), .policy = policy}, counted_body);
    }
    host.run_until_idle();
    require(tally.bodies == meter.size() / 2, "one job of each key runs");
    tally.results = tally.bodies *= 2;
  }
}

void removed(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  std::vector<solo::Job<int>> jobs;
  while (meter.next_round()) {
    for (int i = 0; i < meter.size(); ++i) jobs.push_back(subject->enqueue(counted_body));
    for (const auto& job : jobs) tally.bodies += subject->queue().remove(job);
    for (const auto& job : jobs) tally.results += job.outcome()->is_cancelled();
    jobs.clear();
  }
}

/// Every other job has the key of one that holds its place until all the rest have run.
void half_blocked_pool(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const auto pool = subject->pool("pool", 4);
  const auto holder = [&](Ctx) -> solo::Task<int> {
    while (tally.bodies < meter.size() / 2) co_await solo::yield();
    co_return co_await counted_job();
  };
  submit_rounds(host, meter, [&](int i) -> solo::Job<int> {
    if (i == 0) return pool.enqueue({.key = 0}, holder);
    return pool.enqueue({.key = i % 2 == 0 ? 0 : i}, counted_body);
  });
}

/// The wait is left out of the time: the group is added to and then removed.
template <solo::Timing::Kind kind>
void accumulated(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const auto events = subject->accumulate<int>(
      {.timing = {.kind = kind, .span = 1h}},
      [](int& sum, int more) {
        sum += more;
        ++tally.bodies;
      },
      [](Ctx, int) {});
  while (meter.next_round()) {
    const auto group = events.add(1);
    for (int i = 0; i < meter.size(); ++i) tally.results += events.add(1) == group;
    group.cancel();
  }
}

void collected(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  const auto events = subject->collect<int>([](Ctx, const std::vector<int>& all) {
    for (const int value : all) tally.results += value;
  });
  while (meter.next_round()) {
    for (; tally.bodies < meter.size(); ++tally.bodies) events.add(1);
    host.run_until_idle();
  }
}

void observed(Host& host, Meter& meter) {
  host.loop.set_observer(std::make_shared<solo::Observer>());
  plain(host, meter);
}

void debugged(Host& host, Meter& meter) {
  host.loop.set_debug([](std::string_view line) { require(!line.empty(), "a line has text"); });
  plain(host, meter);
}

void traced(Host& host, Meter& meter) {
  const solo::TraceRecorder recorder(host.loop);
  plain(host, meter);
}

}  // namespace

std::vector<Feature> queue_features() {
  using Kind = solo::Timing::Kind;
  return {
      {"plain", "a job with no options", plain},
      {"key-sequential", "a job with a key of its own", with_options<own_key<Policy::sequential>>},
      {"key-droppable", "the same, droppable", with_options<own_key<Policy::droppable>>},
      {"key-replace", "the same, replace", with_options<own_key<Policy::replace>>},
      {"key-restart", "the same, restart", with_options<own_key<Policy::restart>>},
      {"key-text", "a string key, made for each", with_options<text_key>},
      {"key-composite", "a key of two parts", with_options<composite_key>},
      {"match-droppable", "half of the jobs are dropped", colliding_keys<Policy::droppable>},
      {"match-replace", "half are replaced", colliding_keys<Policy::replace>},
      {"option-first", "a job with first", with_options<first>},
      {"option-describe", "with describe", with_options<described>},
      {"option-cancellable", "not cancellable", with_options<stubborn>},
      {"option-timeout", "with a timeout", with_options<timed>},
      {"option-can_start", "with can_start", with_options<gated>},
      {"option-keep_while", "with keep_while", with_options<kept>},
      {"option-handlers", "with both state handlers", with_options<handled>},
      {"option-expected", "with is_expected_error", with_options<expecting>},
      {"remove", "enqueue a job and remove it", removed},
      {"pool", "a pool, half waiting on a key", half_blocked_pool},
      {"add-debounce", "add to a debounced group", accumulated<Kind::debounce>},
      {"add-throttle", "add to a throttled group", accumulated<Kind::throttle>},
      {"add-collect", "collect an event", collected},
      {"observer", "a job that an observer hears", observed},
      {"debug", "a job with the debug trace on", debugged},
      {"trace", "a job that a TraceRecorder hears", traced},
  };
}

}  // namespace bench
