// What a table of single operations cannot show: many controllers on several threads, the wait
// from enqueue to start under load, and the memory that a burst leaves behind.
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <solo/asio.hpp>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using solo::Clock;

double heap_in_use() {
  const auto info = mallinfo2();
  return static_cast<double>(info.uordblks + info.hblkhd);
}

double seconds_since(solo::TimePoint start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Session : public solo::Controller<int> {
 public:
  explicit Session(solo::Init init) : Controller(init, 0) {}

  /// Each job suspends once, writes the state and queues the next.
  void count_to(int last) {
    enqueue([this, last](Context<> ctx) -> solo::Task<> {
      co_await solo::yield();
      ctx.update([](int& count) { ++count; });
      if (*ctx.state() < last) count_to(last);
    });
  }
  void burst(int size) {
    for (int i = 0; i < size; ++i) {
      enqueue({.key = i}, [](Context<>) -> solo::Task<> { co_await solo::yield(); });
    }
  }
  void note_start(solo::TimePoint submitted, std::vector<double>& waits) {
    enqueue([submitted, &waits](Context<>) { waits.push_back(seconds_since(submitted)); });
  }
};

void many_controllers(int threads, int per_strand) {
  constexpr int controllers = 100'000;
  constexpr int jobs_each = 50;
  asio::io_context io(threads);
  const double before = heap_in_use();
  std::deque<solo::AsioLoop> loops;
  std::vector<solo::Owned<Session>> sessions;
  sessions.reserve(controllers);
  for (int i = 0; i < controllers; ++i) {
    if (i % per_strand == 0) loops.emplace_back(asio::make_strand(io));
    sessions.push_back(solo::make<Session>(loops.back()));
  }
  const double bytes = (heap_in_use() - before) / controllers;

  const auto start = Clock::now();
  for (const auto& session : sessions) session->count_to(jobs_each);
  {
    std::vector<std::jthread> runners;
    for (int i = 0; i < threads; ++i) runners.emplace_back([&] { io.run(); });
  }
  const double rate = controllers * jobs_each / seconds_since(start);
  for (const auto& session : sessions) {
    if (*session->current_state() != jobs_each) std::abort();
  }
  std::printf("| %7d | %22d | %15.1f | %20.0f |\n", threads, per_strand, rate / 1e6, bytes);
}

/// A hundred controllers keep the loop busy, while another gets a job every 20 microseconds.
void latency(bool is_remote) {
  constexpr std::size_t samples = 100'000;
  solo::EventLoop loop;
  std::vector<solo::Owned<Session>> busy;
  for (int i = 0; i < 100; ++i) busy.emplace_back(solo::make<Session>(loop))->count_to(1 << 30);
  const auto probe = solo::make<Session>(loop);
  std::vector<double> waits;
  waits.reserve(2 * samples);

  std::jthread caller;
  if (is_remote) {
    caller = std::jthread([&waits, remote = probe.remote()] {
      for (std::size_t i = 0; i < samples; ++i) {
        const auto now = Clock::now();
        remote.call(&Session::note_start, now, std::ref(waits));
        while (Clock::now() < now + 20us) std::this_thread::yield();
      }
    });
  } else {
    solo::spawn(loop, [&](solo::JobContext) -> solo::Task<> {
      for (;;) {
        const auto now = Clock::now();
        probe->note_start(now, waits);
        while (Clock::now() < now + 20us) co_await solo::yield();
      }
    });
  }
  loop.run_until([&] { return waits.size() >= samples; });
  std::ranges::sort(waits);
  const auto at = [&](std::size_t per_mille) {
    return waits[waits.size() * per_mille / 1000] * 1e6;
  };
  std::printf("| %-14s | %6.1f | %6.1f | %6.1f |\n", is_remote ? "another thread" : "the loop",
              at(500), at(990), at(999));
}

void burst() {
  solo::EventLoop loop;
  const auto session = solo::make<Session>(loop);
  const double before = heap_in_use();
  session->burst(1'000'000);
  const double peak = heap_in_use() - before;
  loop.run();
  std::printf("A burst of a million keyed jobs takes %.0f MB, and leaves %.1f MB behind.\n",
              peak / 1e6, (heap_in_use() - before) / 1e6);
}

}  // namespace

int main() {
  burst();
  std::puts(
      "\nFrom enqueue to start on a busy loop, in microseconds\n\n"
      "| submitted from | median |    99% |  99.9% |\n"
      "| -------------- | ------ | ------ | ------ |");
  for (const bool is_remote : {false, true}) latency(is_remote);
  std::puts(
      "\n100,000 controllers on one io_context\n\n"
      "| threads | controllers per strand | million jobs/s  | bytes per controller |\n"
      "| ------- | ---------------------- | --------------- | -------------------- |");
  for (const int per_strand : {100, 1}) {
    for (const int threads : {1, 2}) many_controllers(threads, per_strand);
  }
}
