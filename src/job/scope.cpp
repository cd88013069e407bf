#include "solo/job/detail/scope.hpp"

#include "job/cascade.hpp"
#include "job/runtime.hpp"

namespace solo::detail {
namespace {

/// The loop owns a count of it until the shutdown.
class PlainScope final : public Scope {
 public:
  explicit PlainScope(LoopCore& loop) : Scope(loop, nullptr) {}

  void evict() noexcept override {
    Scope::evict();
    runtime_of(loop()).plain_scope = nullptr;
    release();
  }
};

}  // namespace

Scope::Scope(LoopCore& loop, const void* family) : loop_(loop), family_(family) {
  JobRuntime::need(loop);
  review_marks();
  if (!loop.is_shut_down()) loop.add(*this);
}

Scope::~Scope() { unlink_if_linked(); }

Ref<Scope> Scope::plain(LoopCore& loop) {
  Scope*& known = JobRuntime::need(loop).plain_scope;
  if (known != nullptr) return Ref<Scope>(*known);
  Ref<Scope> scope = make_ref<PlainScope>(loop);
  if (!loop.is_shut_down()) known = Ref<Scope>(scope).leak();
  return scope;
}

Ref<Scope> Scope::ambient() {
  return this_thread().loop != nullptr ? plain(*this_thread().loop)
                                       : plain(*LoopCore::make(nullptr));
}

void Scope::review_marks() noexcept {
  const bool is_watched = runtime_of(loop()).is_traced() || loop().is_shut_down() || hears_all();
  marks = is_watched ? mark::watched : Marks{0};
}

void Scope::prepare_child(JobCore& /*maker*/, JobCore& child) {
  child.set_label(std::make_unique<JobLabel>());
}

void Scope::on_finish(JobCore& job) noexcept {
  if (job.is_listed_root()) remove_root(job);
}

void Scope::remove_root(JobCore& root) noexcept { root.unstack(); }

void Scope::on_unanswered(JobCore& /*job*/, const Failed& failure) {
  loop().report_uncaught(failure);
}

void Scope::evict() noexcept { abort_all(*this); }

}  // namespace solo::detail
