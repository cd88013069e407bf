#include "job/latch.hpp"

#include <utility>

namespace solo::detail {
namespace {

class JobsLatch final : public Latch {
 public:
  using Latch::Latch;

  void wait_for(JobCore& job) {
    jobs_.emplace_back(job);
    when_finished(job, make_registration([self = Ref<JobsLatch>(this)](JobCore& /*job*/) {
                    self->count_down();
                    return Task<>();
                  }));
  }
  void count_down() noexcept {
    if (++ended_ <= jobs_.size()) return;
    jobs_.clear();
    open();
  }

  void find_blockers(Blockers& blockers) const override {
    for (const Ref<JobCore>& job : jobs_) blockers.all_of.push_back(job.get());
  }

 private:
  Vector<Ref<JobCore>> jobs_;
  /// One more than the jobs opens it: the extra one says that all have been added.
  std::size_t ended_ = 0;
};

}  // namespace

Completion end_of_all(LoopCore& loop, const char* call, const Vector<Ref<JobCore>>& jobs) {
  if (jobs.size() == 1) return Access::make<Completion>(jobs.front());
  auto latch = make_ref<JobsLatch>(loop, call);
  for (const Ref<JobCore>& job : jobs) latch->wait_for(*job);
  latch->count_down();
  return Access::make<Completion>(std::move(latch));
}

}  // namespace solo::detail
