// A nursery whose children take any steps, and borrow from the frame that awaits it.
#include <algorithm>
#include <cstddef>
#include <vector>

#include "model/program.hpp"

namespace model {
namespace {

/// The local that the children borrow.
class Brood {
 public:
  explicit Brood(const Actor& parent)
      : parent_(parent), limit_(1 + parent.program.dice.index_below(3)) {}
  Brood(const Brood&) = delete;
  Brood& operator=(const Brood&) = delete;
  ~Brood() { require_ended(); }

  std::size_t limit() const { return limit_; }

  void require_ended() const {
    for (const JobRecord* child : children_) {
      parent_.program.ledger.require(!child->handle || child->is_finished(),
                                     "a nursery ends after its children", child->id);
    }
  }

  solo::Starting start_child(const solo::Nursery& nursery) {
    Program& program = parent_.program;
    JobRecord& child = *children_.emplace_back(&add_child(parent_));
    inherit_rules(child);
    program.ledger.tell("job %d is in a nursery of job %d", child.id, parent_.job.id);
    ++program.ledger.tally.nurslings;
    const solo::Starting starting =
        parent_.state ? nursery.start([this, &child](Subject::Context<> ctx) {
          return live({parent_.program, child, ctx, ctx});
        })
                      : nursery.start([this, &child](solo::JobContext ctx) {
                          return live({parent_.program, child, ctx, std::nullopt});
                        });
    program.keep(child, starting.job());
    return starting;
  }

 private:
  solo::Task<> live(Actor actor) const {
    const auto is_other = [&](const JobRecord* child) {
      return child != &actor.job && child->is_running();
    };
    actor.program.ledger.require(
        static_cast<std::size_t>(std::ranges::count_if(children_, is_other)) < limit_,
        "a nursery keeps to its limit", actor.job.id);
    try {
      co_await perform(actor);
    } catch (const Fault&) {
      // Like a branch that has decided its group, it may ignore requests from now on.
      actor.job.is_branch = true;
      throw;
    }
  }

  const Actor& parent_;
  std::vector<JobRecord*> children_;
  std::size_t limit_;
};

}  // namespace

solo::Task<> open_nursery(const Actor& actor) {
  Program& program = actor.program;
  Brood brood(actor);
  const auto block = [&](solo::Nursery nursery) -> solo::Task<> {
    for (int count = program.dice.below(5); count > 0 && program.spend(); --count) {
      const solo::Starting starting = brood.start_child(nursery);
      if (program.dice.one_in(3)) co_await starting;
      if (program.dice.one_in(3)) co_await solo::sleep(program.dice.span());
    }
    if (program.dice.one_in(8)) nursery.cancel();
    if (program.dice.one_in(8))
      throw program.ledger.make_fault(ErrorRecord::Origin::body, &actor.job);
  };
  // Only a body's own frames can be lent, so any other wait outlasts the actions abandoned inside.
  int unused = 0;
  const bool is_in_body = actor.role == Role::body && actor.timing == Actor::Timing::none;
  const Counter patient(is_in_body ? unused : actor.job.patience);
  const solo::NurseryOptions options{.limit = brood.limit()};
  co_await actor.ctx.nursery(options, block);
  brood.require_ended();
}

}  // namespace model
