#include "model/messages.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "model/program.hpp"

namespace model {

using solo::Task;

void Pipe::accepted(int message, bool is_in_doubt) {
  ledger_.tell("message %d is accepted", message);
  unread_.push_back({message, is_in_doubt});
}

void Pipe::settled(int message, bool was_sent) {
  ledger_.tell("message %d is %s", message, was_sent ? "sent" : "withdrawn");
  const auto found = std::ranges::find(unread_, message, &Unread::message);
  if (found == unread_.end()) {
    return ledger_.require(was_sent == read_.contains(message),
                           "a sender learns whether its message was sent", message);
  }
  found->is_in_doubt = false;
  if (!was_sent) unread_.erase(found);
}

void Pipe::read(int message) {
  ledger_.tell("message %d is read", message);
  ++ledger_.tally.messages;
  read_.insert(message);
  const auto found = std::ranges::find(unread_, message, &Unread::message);
  if (found == unread_.end()) return ledger_.require(false, "a message is delivered once", message);
  // One that waited for room through a sender may overtake those that were made after it.
  const auto is_overtaken = [message](const Unread& other) { return other.message < message; };
  for (auto earlier = unread_.begin(); earlier != found; ++earlier) {
    ledger_.require(!is_overtaken(*earlier) || earlier->is_in_doubt,
                    "a channel delivers its messages in order", message);
  }
  unread_.erase(std::remove_if(unread_.begin(), found, is_overtaken), std::next(found));
}

bool Pipe::is_readable() const {
  return slow_readers == 0 && (channel.size() != 0 || channel.is_closed());
}

void Pipe::ended() {
  ledger_.require(channel.is_closed() && std::ranges::all_of(unread_, &Unread::is_in_doubt),
                  "the end comes after every accepted message");
}

void Pipe::audit_size() const {
  const auto certain =
      static_cast<std::size_t>(std::ranges::count(unread_, false, &Unread::is_in_doubt));
  ledger_.require(certain <= channel.size() && channel.size() <= unread_.size(),
                  "an accepted message is read or still held");
}

void Pipe::drain() {
  while (const std::optional<int> message = channel.try_receive()) read(*message);
  ended();
}

std::size_t Turnstile::held() const {
  const auto is_held = [](const solo::Permit& permit) { return static_cast<bool>(permit); };
  return static_cast<std::size_t>(std::ranges::count_if(taken, is_held));
}

namespace {

/// A send that does not wait, through the channel or its sender.
void offer(Program& program, Pipe& pipe) {
  const int message = pipe.make_message();
  const bool has_room = pipe.channel.size() < pipe.capacity && !pipe.channel.is_closed();
  bool is_accepted = false;
  if (program.dice.one_in(3)) {
    is_accepted = pipe.channel.try_send(message);
  } else if (program.dice.one_in(2)) {
    program.from_any_thread([&] { is_accepted = pipe.sender.try_send(message); });
  } else {
    try {
      is_accepted = pipe.sender.send(message);
    } catch (const solo::Deadlock&) {
      program.ledger.require(!pipe.channel.is_closed(),
                             "nobody waits for room in a closed channel");
    }
  }
  program.ledger.require(has_room || !is_accepted, "all senders share the bound", message);
  if (is_accepted) pipe.accepted(message);
}

void took(const Actor& actor, Pipe& pipe, const std::optional<int>& message) {
  message ? pipe.read(*message) : pipe.ended();
  went_on(actor);
}

/// Holds a permit that has just been given, over a step that cannot wait for another.
Task<> use_permit(const Actor& actor, solo::Permit permit) {
  Program& program = actor.program;
  Turnstile& turnstile = program.turnstile;
  ++program.ledger.tally.permits;
  program.ledger.require(turnstile.held() < turnstile.permits,
                         "permits never outnumber their semaphore's", actor.job.id);
  if (program.is_ending) co_return;
  struct Holding {
    ~Holding() { taken.erase(place); }
    std::list<solo::Permit>& taken;
    std::list<solo::Permit>::iterator place;
  };
  const Holding holding{turnstile.taken,
                        turnstile.taken.insert(turnstile.taken.end(), std::move(permit))};
  co_await solo::sleep(program.dice.span());
}

Task<> race_waits(const Actor& actor) {
  Program& program = actor.program;
  Pipe& first = program.pick_pipe();
  Pipe& second = program.pick_pipe();
  const int sets = program.flag.event.is_set() ? -1 : program.flag.sets;
  const Waiting waiting(actor, "first_of ends when one of its waits can", [&] {
    return first.is_readable() || second.is_readable() || program.flag.sets != sets ||
           program.turnstile.held() < program.turnstile.permits;
  });
  auto won =
      co_await solo::first_of(first.channel.receive(), second.channel.receive(),
                              program.flag.event.wait(), program.turnstile.semaphore.acquire());
  waiting.end();
  if (won.index() == 0) took(actor, first, std::get<0>(won));
  if (won.index() == 1) took(actor, second, std::get<1>(won));
  program.ledger.require(won.index() != 2 || program.flag.sets != sets,
                         "a wait for an event ends only if it is set", actor.job.id);
  if (won.index() == 3) co_await use_permit(actor, std::get<3>(std::move(won)));
}

Task<> race_a_send(const Actor& actor) {
  Program& program = actor.program;
  Pipe& out = program.pick_pipe();
  Pipe& in = program.pick_pipe();
  if (out.channel.is_closed()) co_return;
  const int message = out.make_message();
  out.accepted(message, true);
  const auto won = co_await solo::first_of(out.channel.send(message), in.channel.receive(),
                                           solo::sleep(program.dice.span()));
  out.settled(message, won.index() == 0);
  if (won.index() == 1) took(actor, in, std::get<1>(won));
}

Task<int> perform_to_end(Actor actor, bool& has_ended) {
  co_await perform(actor);
  has_ended = true;
  co_return 1;
}

Task<> race_a_task(const Actor& actor) {
  Program& program = actor.program;
  Pipe& pipe = program.pick_pipe();
  const Counter slow(pipe.slow_readers);
  bool has_ended = false;
  Task<int> task = perform_to_end(actor.timed(), has_ended);
  const auto won = co_await solo::first_of(std::move(task), pipe.channel.receive(),
                                           solo::sleep(program.dice.span()));
  program.ledger.require(has_ended == (won.index() == 0), "first_of loses no value", actor.job.id);
  if (won.index() == 1) took(actor, pipe, std::get<1>(won));
}

}  // namespace

void use_channel(Program& program) {
  Pipe& pipe = program.pick_pipe();
  const int choice = program.dice.below(12);
  if (choice == 0) {
    program.ledger.tell("a channel closes");
    program.dice.one_in(2) ? pipe.channel.close()
                           : program.from_any_thread([&] { pipe.sender.close(); });
  } else if (choice == 1) {
    if (const std::optional<int> message = pipe.channel.try_receive()) pipe.read(*message);
  } else if (choice < 7) {
    offer(program, pipe);
  } else if (!pipe.channel.is_closed()) {
    const int message = pipe.make_message();
    pipe.accepted(message);
    pipe.channel.send(message);
  }
  pipe.audit_size();
}

void set_or_reset(Program& program) {
  Flag& flag = program.flag;
  if (!program.dice.one_in(3)) {
    program.ledger.tell("the event is set");
    ++flag.sets;
    flag.event.set();
  }
  if (program.is_ending || program.dice.one_in(3)) return;
  program.ledger.tell("the event is reset");
  flag.event.reset();
}

Task<> receive(const Actor& actor) {
  Pipe& pipe = actor.program.pick_pipe();
  if (actor.program.dice.one_in(3)) {
    const auto message =
        co_await solo::with_timeout(actor.program.dice.span(), pipe.channel.receive());
    if (message) took(actor, pipe, *message);
    co_return;
  }
  const Waiting waiting(actor, "no reader waits beside a message or the end",
                        [&] { return pipe.is_readable(); });
  took(actor, pipe, co_await pipe.channel.receive());
}

Task<> send_when_room(const Actor& actor) {
  Program& program = actor.program;
  Pipe& pipe = program.pick_pipe();
  const int message = pipe.make_message();
  const bool is_remote = pipe.channel.is_closed() || program.dice.one_in(3);
  const Waiting waiting(actor, "no sender waits beside room, or in a closed channel", [&] {
    return pipe.channel.size() + (is_remote ? 1 : 0) <= pipe.capacity || pipe.channel.is_closed();
  });
  if (is_remote) {
    const bool is_sent = co_await pipe.sender.async_send(message);
    if (is_sent) pipe.accepted(message);
    program.ledger.require(is_sent || pipe.sender.is_closed(), "an open channel takes a message",
                           message);
  } else if (pipe.accepted(message, true); program.dice.one_in(2)) {
    co_await pipe.channel.send(message);
    pipe.settled(message, true);
  } else {
    const bool is_sent =
        co_await solo::with_timeout(program.dice.span(), pipe.channel.send(message));
    pipe.settled(message, is_sent);
  }
  went_on(actor);
}

Task<> wait_for_event(const Actor& actor) {
  Flag& flag = actor.program.flag;
  const int sets = flag.event.is_set() ? -1 : flag.sets;
  const Waiting waiting(actor, "setting an event releases all who wait",
                        [&] { return flag.sets != sets; });
  co_await flag.event.wait();
  went_on(actor);
  actor.program.ledger.require(flag.sets != sets, "a wait for an event ends only if it is set",
                               actor.job.id);
}

Task<> hold_permit(const Actor& actor) {
  Turnstile& turnstile = actor.program.turnstile;
  const Waiting waiting(actor, "no job waits beside a free permit",
                        [&] { return turnstile.held() < turnstile.permits; });
  solo::Permit permit = co_await turnstile.semaphore.acquire();
  waiting.end();
  went_on(actor);
  co_await use_permit(actor, std::move(permit));
}

Task<> take_first(const Actor& actor) {
  const int shape = actor.program.dice.below(3);
  return shape == 0 ? race_waits(actor) : shape == 1 ? race_a_send(actor) : race_a_task(actor);
}

}  // namespace model
