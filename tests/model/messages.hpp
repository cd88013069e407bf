// Channels, and the waits that are most often raced with them.
#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <set>

#include "model/ledger.hpp"
#include "solo/toolkit.hpp"

namespace model {

class Program;
struct Actor;

/// A channel, and what has become of each message that it has accepted.
class Pipe {
 public:
  Pipe(Ledger& ledger, solo::Loop& loop, std::size_t bound)
      : capacity(bound), channel(bound), sender(channel.remote(loop)), ledger_(ledger) {}

  int make_message() { return ++last_made_; }
  /// A message is in doubt while its sender waits, since stopping that may withdraw it.
  void accepted(int message, bool is_in_doubt = false);
  /// Its sender has gone on, and says whether it was sent.
  void settled(int message, bool was_sent);
  void read(int message);
  void ended();

  /// Whether it is certain that a reader would not have to wait.
  bool is_readable() const;
  void audit_size() const;
  /// Reads what is left of a closed channel.
  void drain();

  const std::size_t capacity;
  const solo::Channel<int> channel;
  const solo::Sender<int> sender;
  /// Those in a `first_of` with a task, who keep their turn while that is stopping.
  int slow_readers = 0;

 private:
  struct Unread {
    int message;
    bool is_in_doubt;
  };

  Ledger& ledger_;
  std::deque<Unread> unread_;
  std::set<int> read_;
  int last_made_ = 0;
};

/// A semaphore. Its permits are kept here, so that the program's end can take them all back.
struct Turnstile {
  explicit Turnstile(std::size_t count) : permits(count), semaphore(count) {}
  std::size_t held() const;

  const std::size_t permits;
  const solo::Semaphore semaphore;
  std::list<solo::Permit> taken;
};

/// An event, and how often it has been set.
struct Flag {
  solo::Event event;
  int sets = 0;
};

// Actions.
void use_channel(Program& program);
void set_or_reset(Program& program);

// Steps.
solo::Task<> receive(const Actor& actor);
solo::Task<> send_when_room(const Actor& actor);
solo::Task<> wait_for_event(const Actor& actor);
solo::Task<> hold_permit(const Actor& actor);
solo::Task<> take_first(const Actor& actor);

}  // namespace model
