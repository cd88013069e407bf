// Drives a stage from commands on standard input. README.md describes them.
#include <utility>  // Asio 1.22 needs it first under g++ 12.

#include <asio/signal_set.hpp>
#include <csignal>
#include <iostream>
#include <sstream>
#include <string>
#include <thread>

#include "serial_link.hpp"
#include "stage.hpp"

namespace serial {
namespace {

std::string describe(const State& state) {
  std::string text = state.offline ? "offline (" + *state.offline + ")" : "online";
  if (state.position) text += " at " + std::to_string(*state.position);
  return state.is_halted ? text + ", halted" : text;
}

void report(const std::string& command, const solo::Job<>& job) {
  job.ignore_failure();
  job.when_finished([command](const solo::Outcome<>& outcome) {
    std::cout << command << ": " << outcome << std::endl;
  });
}

solo::Task<> obey(solo::Channel<std::string> lines, Stage& stage) {
  while (const auto line = co_await lines.receive()) {
    std::istringstream words(*line);
    std::string verb;
    int target = 0;
    words >> verb;
    if (verb == "stop") {
      report(verb, stage.halt());
    } else if (verb == "resume") {
      stage.resume();
    } else if (verb == "move" && words >> target && (words >> std::ws).eof()) {
      report(*line, stage.move_to(target));
    } else {
      std::cout << "the commands are: move POSITION, stop, resume" << std::endl;
    }
  }
}

void drive(const char* path) {
  asio::io_context io;
  asio::signal_set signals(io, SIGINT, SIGTERM, SIGHUP);
  SerialLink link(io, path);
  solo::AsioLoop loop(io);
  const auto stage = solo::make<Stage>(loop, link);
  const auto printer = stage->subscribe([last = std::string()](const State& state) mutable {
    const std::string text = describe(state);
    if (std::exchange(last, text) != text) std::cout << text << std::endl;
  });

  // Nothing can interrupt a read of standard input, so its thread is left behind at the end.
  const solo::Channel<std::string> lines(16);
  std::thread([sender = lines.remote(loop)] {
    for (std::string line; std::getline(std::cin, line) && sender.send(line);) continue;
    sender.close();
  }).detach();

  solo::spawn(loop, [&](solo::JobContext) -> solo::Task<> {
    co_await solo::first_of(obey(lines, *stage), signals.async_wait(solo::use_task));
    const solo::Job<> halt = stage->halt();
    report("stop", halt);
    co_await halt.done();
    co_await stage->close();
  });
  io.run();
}

}  // namespace
}  // namespace serial

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] == '-') {
    std::cerr << "usage: solo-serial PORT\n";
    return 2;
  }
  std::cin.tie(nullptr);          // The thread that reads must not flush the output.
  std::signal(SIGPIPE, SIG_IGN);  // A closed output must not keep the motor from being stopped.
  serial::drive(argv[1]);
}
