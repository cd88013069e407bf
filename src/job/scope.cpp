#include "solo/job/detail/scope.hpp"

#include "job/support.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

/// The loop owns a count of it until the shutdown.
class PlainScope final : public Scope {
 public:
  explicit PlainScope(LoopCore& loop) noexcept : Scope(loop, nullptr) {}

  void evict() noexcept override {
    Scope::evict();
    loop().plain_scope = nullptr;
    release();
  }
};

}  // namespace

Scope::Scope(LoopCore& loop, const void* family) noexcept : loop_(loop), family_(family) {
  if (!loop.is_shut_down()) loop.add(*this);
}

Scope::~Scope() { unlink_if_linked(); }

Ref<Scope> Scope::plain(LoopCore& loop) {
  if (loop.plain_scope != nullptr) return Ref<Scope>(static_cast<Scope&>(*loop.plain_scope));
  Ref<Scope> scope = make_ref<PlainScope>(loop);
  if (!loop.is_shut_down()) loop.plain_scope = Ref<Scope>(scope).leak();
  return scope;
}

Ref<Scope> Scope::ambient() {
  return this_thread.loop != nullptr ? plain(*this_thread.loop) : plain(*LoopCore::make(nullptr));
}

void Scope::prepare_child(JobCore& /*maker*/, JobCore& child, bool is_named) {
  if (is_named) child.traits = std::make_unique<Traits>();
}

void Scope::on_finish(JobCore& job) noexcept {
  if (job.parent == nullptr) job.unstack();
}

void Scope::on_unanswered(JobCore& /*job*/, const Failed& failure) {
  loop().report_uncaught(failure);
}

void Scope::evict() noexcept { abort_all(lasting_cancellation<ShutdownCancelReason>()); }

void Scope::abort_all(const Cancelled& cancellation) noexcept {
  Vector<Ref<JobCore>> jobs;
  for (JobCore* root = roots.newest(); root != nullptr; root = root->older()) {
    walk_tree(*root, [&jobs](JobCore& job) {
      jobs.emplace_back(job);
      return true;
    });
  }
  for (const Ref<JobCore>& job : jobs) job->cancel(cancellation, Force::yes);
  for (const Ref<JobCore>& job : jobs) job->sever();
}

}  // namespace solo::detail
