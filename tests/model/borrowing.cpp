#include "model/borrowing.hpp"

#include "model/program.hpp"

namespace model {

Local::Local(const Actor& actor) : actor_(actor), is_alive_(&actor.job.has_locals) {
  *is_alive_ = true;
}

void Local::maybe_lend() {
#if UINTPTR_MAX == UINT32_MAX
  return;  // There the library can tell only a closure with one capture.
#endif
  Program& program = actor_.program;
  JobRecord& job = actor_.job;
  const Local& local = *this;
  if (job.parent != nullptr || job.has_unsound_rule ||
      !program.dice.one_in(4 * program.option_rarity)) {
    return;
  }
  // Both capture only references, which is the shape that the library can tell.
  if (program.dice.one_in(2)) {
    program.ledger.tell("job %d lends a local to its cleanup", job.id);
    ++program.ledger.borrowing_cleanups;
    actor_.ctx.on_dispose([&program, &job, &local] {
      program.ledger.require(job.has_locals && local.is_alive_ == &job.has_locals,
                             "a cleanup never runs once the locals that it borrows are gone",
                             job.id);
    });
    return;
  }
  program.ledger.tell("job %d lends a local to a child", job.id);
  const auto body = [&program, &job, &local](solo::JobContext /*ctx*/) -> solo::Task<> {
    for (int count = 0; count < 3; ++count) {
      program.ledger.require(job.has_locals && local.is_alive_ == &job.has_locals,
                             "a child never runs on once the locals that it borrows are gone",
                             job.id);
      co_await solo::sleep(std::chrono::milliseconds(1));
    }
  };
  const solo::ChildJob<> child = actor_.state ? solo::ChildJob<>(actor_.state->child(body))
                                              : solo::ChildJob<>(solo::deferred(body));
  borrower_ = child;
  actor_.ctx.start(child);
}

void Local::leave() const {
  if (!borrower_ || !borrower_.is_running() || borrower_.is_cancelled()) return;
  ++actor_.program.ledger.children_left_borrowing;
}

}  // namespace model
