#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "solo/job/cancelled.hpp"
#include "solo/job/observer.hpp"
#include "solo/job/options.hpp"
#include "solo/loop/detail/loop_core.hpp"

namespace solo::detail {

class JobCore;

/// What a job is called. A layer above derives from it to keep its own options beside them.
struct Traits : Pooled, Pinned {
  virtual ~Traits() = default;
  /// The job is over, and needs only its name from now on.
  virtual void drop_callbacks() noexcept {}

  Key key;
  Describe describe;
};

/// The jobs that must end before some job can.
struct Blockers {
  Vector<JobCore*> all_of;
  /// If there are any, one is enough.
  Vector<JobCore*> any_of;
};

/// Where jobs live. This class serves jobs without a controller, one for each loop; a layer above
/// derives from it to add a queue, rules and hooks.
class Scope : public Counted, public Resident {
 public:
  /// Jobs can be parent and child if their scopes have the same family.
  Scope(LoopCore& loop, const void* family) noexcept;
  ~Scope() override;

  /// The scope of the loop's jobs that have no controller.
  static Ref<Scope> plain(LoopCore& loop);
  /// The same for the loop that is running on this thread, or else a stand-in with no loop.
  static Ref<Scope> ambient();

  LoopCore& loop() const noexcept { return *loop_; }
  const void* family() const noexcept { return family_; }

  /// A pin stands for work that may still use what the scope belongs to.
  void pin() noexcept { ++pins_; }
  void unpin() noexcept {
    if (--pins_ == 0) on_unpinned();
  }
  bool is_pinned() const noexcept { return pins_ != 0; }

  /// Gives a job from `ctx.child` its traits, and what it takes from its maker.
  virtual void prepare_child(JobCore& maker, JobCore& child, bool is_named);
  /// The start rules of a ruled job, which may throw. A cancellation turns the job away.
  virtual std::optional<Cancelled> vet(JobCore& /*job*/) { return {}; }
  /// The keep rules of a ruled job, at a checkpoint. They may throw.
  virtual std::optional<Cancelled> consult(JobCore& /*job*/) { return {}; }
  /// Takes a queued job out of its queue, since it is about to end.
  virtual void withdraw(JobCore& /*job*/) noexcept {}
  /// What a queued job is waiting for.
  virtual void find_blockers(const JobCore& /*job*/, Blockers& /*blockers*/) const {}
  /// False once what `describe` may have captured is gone.
  virtual bool may_describe() const noexcept { return true; }

  /// Unless this holds, a job without traits starts untold, and finishes untold if it is a child.
  bool hears_all() const noexcept { return has_job_hooks || SOLO_RARELY(loop_->settings.observer); }
  virtual void on_start(JobCore& /*job*/) noexcept {}
  /// The outcome is fixed, and nobody has been told.
  virtual void on_finish(JobCore& job) noexcept;
  virtual void on_error(JobCore& /*job*/, const Failed& /*failure*/, Answer /*answer*/) noexcept {}
  virtual void on_log(JobCore& /*job*/, const LogMessage& /*message*/) noexcept {}
  /// Answers for an error. It may throw.
  virtual void on_unanswered(JobCore& job, const Failed& failure);

  /// Ends every job for the loop's destruction.
  void evict() noexcept override;

  /// The jobs here that have no parent and are under way, but for those in a queue.
  Stack<JobCore> roots;

 protected:
  virtual void on_unpinned() noexcept {}
  /// Cancels every job under way, whatever it allows, and cuts its wait.
  void abort_all(const Cancelled& cancellation) noexcept;

 private:
  Ref<LoopCore> loop_;
  const void* family_;
  std::uint32_t pins_ = 0;

 public:
  /// It comes last, so that a derived class can use the padding after it.
  bool has_job_hooks = false;
};

}  // namespace solo::detail
