#pragma once

#include <optional>
#include <solo/solo.hpp>
#include <string>

#include "link.hpp"

namespace serial {

struct State {
  /// Why there is no link, if there is none.
  std::optional<std::string> offline = "connecting";
  /// From an emergency stop until `resume`, whatever becomes of the link.
  bool is_halted = false;
  /// As last polled.
  std::optional<int> position;

  bool operator==(const State&) const = default;
};

/// Drives a motorised stage. It connects by itself, polls the position, and reconnects whenever a
/// command gets no answer. Each new link begins by stopping the motor. `link` must outlive its
/// jobs.
class Stage : public solo::Controller<State> {
 public:
  Stage(const solo::Init& init, Link& link);

  /// Ends when the device has accepted the target. It is cancelled while offline or halted, if
  /// eight commands are waiting, and if it has not been accepted within a second.
  solo::Job<> move_to(int target);
  /// The emergency stop. It drops every other command, and refuses moves until `resume`.
  solo::Job<> halt();
  void resume();

 private:
  solo::Task<> stay_connected(Context<> ctx);
  solo::Job<> connect();
  void poll();
  solo::Task<std::string> ask(std::string command);

  Link& link_;
  /// Whatever uses the link is a job of this lane.
  solo::Lane<State> port_ = lane("port", {.capacity = 8});
};

}  // namespace serial
