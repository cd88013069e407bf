// The waits that pace work: a rate limit, ticks and supervision.
#include "model/pacing.hpp"

#include "model/program.hpp"

namespace model {

solo::Task<> take_token(const Actor& actor) {
  Program& program = actor.program;
  co_await program.tap.limiter.acquire();
  went_on(actor);
  if (program.loop == nullptr) co_return;
  auto to_earn = static_cast<int>(program.tap.given.size()) + 1 - Tap::burst;
  for (const solo::TimePoint earlier : program.tap.given) {
    program.ledger.require(program.now() - earlier >= to_earn-- * Tap::interval,
                           "no span of time has more tokens than rate and burst allow",
                           actor.job.id);
  }
  program.tap.given.push_back(program.now());
}

solo::Task<> follow_ticks(const Actor& actor) {
  Program& program = actor.program;
  if (program.loop == nullptr) co_return;
  const solo::Duration period = program.dice.span(1);
  const solo::TimePoint start = program.now();
  solo::TimePoint previous = start;
  auto ticks = solo::every(period);
  for (int count = 0; count < 2; ++count) {
    const auto tick = co_await ticks.next();
    went_on(actor);
    if (program.loop == nullptr) co_return;
    program.ledger.require(tick && *tick > previous && (*tick - start) % period == 0 * period,
                           "ticks neither repeat nor drift", actor.job.id);
    previous = tick.value_or(previous);
    program.ledger.require(previous <= program.now() && program.now() < previous + period,
                           "a late reader gets the latest tick", actor.job.id);
    co_await perform(actor);
  }
}

solo::Task<> supervise(const Actor& actor) {
  Program& program = actor.program;
  int restarts_left = program.dice.below(3);
  int runs = 0;
  int failures_heard = 0;
  const auto may_restart = [&restarts_left](const solo::Failed&) { return restarts_left-- > 0; };
  const auto hear = [&failures_heard](const solo::Failed& failure) {
    ++failures_heard;
    if (ErrorRecord* const error = error_in(failure)) ++error->catches;
  };
  const solo::SupervisePolicy policy{
      .delay = program.dice.span(), .jitter = 0, .restart_if = may_restart, .on_failure = hear};
  const auto run = [&] {
    program.ledger.require(runs++ == failures_heard, "each restart follows one failure, heard once",
                           actor.job.id);
    return perform(actor);
  };
  co_await solo::supervise(policy, run);
}

}  // namespace model
