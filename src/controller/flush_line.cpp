#include "controller/flush_line.hpp"

#include "job/latch.hpp"
#include "job/support.hpp"

namespace solo::detail {

class FlushLine::Flush final : public Latch {
 public:
  Flush(LoopCore& home, const FlushLine& owner) : Latch(home, "flush()"), owner_(owner) {}

  // The groups ahead keep the line until this has opened, and nobody asks after that.
  void find_blockers(Blockers& blockers) const override {
    for (const Ref<JobCore>& ahead : owner_.line_) {
      if (ahead.get() == this) return;
      if (kind_of(*ahead) != Kind::latch) blockers.all_of.push_back(ahead.get());
    }
  }

 private:
  const FlushLine& owner_;
};

void FlushLine::add(JobCore& group) {
  when_finished(group, make_registration([self = Ref<FlushLine>(this)](JobCore& /*group*/) {
                  self->advance();
                  return Task<>();
                }));
  line_.emplace_back(group);
}

Completion FlushLine::end_of_those_added(LoopCore& loop) {
  if (line_.empty()) return end_of_all(loop, "flush()", {});
  if (kind_of(*line_.back()) != Kind::latch) line_.emplace_back(make_ref<Flush>(loop, *this));
  return Access::make<Completion>(line_.back());
}

void FlushLine::advance() noexcept {
  while (!line_.empty()) {
    const Ref<JobCore> next = line_.front();
    const bool is_flush = kind_of(*next) == Kind::latch;
    if (!is_flush && !next->is_finished()) return;
    line_.pop_front();
    if (is_flush) static_cast<Flush&>(*next).open();
  }
}

}  // namespace solo::detail
