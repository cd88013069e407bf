#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "solo/export.hpp"
#include "solo/job/cancelled.hpp"
#include "solo/job/detail/marks.hpp"
#include "solo/job/observer.hpp"
#include "solo/job/options.hpp"
#include "solo/loop/detail/loop_core.hpp"

namespace solo::detail {

class JobCore;

/// What a job is called. A layer above derives from it to keep its own options beside the name.
struct JobLabel : Pooled, Pinned {
  virtual ~JobLabel() = default;
  /// A watched job is over, and needs only its name from now on.
  virtual void drop_callbacks() noexcept {}

  Key key;
  Describe describe;
};

/// The alternatives of its scope's state that a job can work in, a bit for each.
struct WorkingType {
  bool admits(std::uint8_t alternative) const noexcept {
    return ((alternatives >> alternative) & 1U) != 0;
  }

  std::uint64_t alternatives;
  const std::string& (*name)();
};

inline constexpr std::uint64_t all_alternatives = ~std::uint64_t{0};
inline constexpr WorkingType any_state{all_alternatives, nullptr};

/// The jobs that must end before some job can.
struct Blockers {
  Vector<JobCore*> all_of;
  /// If there are any, one is enough.
  Vector<JobCore*> any_of;
};

/// Where jobs live. This class serves jobs without a controller, one for each loop; a layer above
/// derives from it to add a queue, rules and hooks.
class SOLO_API Scope : public Counted, public Resident {
 public:
  /// Jobs can be parent and child if their scopes have the same family.
  Scope(LoopCore& loop, const void* family);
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

  /// Gives a job from `ctx.child` a label, and the rule that it takes from its maker.
  virtual void prepare_child(JobCore& maker, JobCore& child);
  /// The start rules, which may throw. A cancellation turns the job away.
  virtual std::optional<Cancelled> vet(JobCore& /*job*/) { return {}; }
  /// The keep rules, at a checkpoint. They may throw.
  virtual std::optional<Cancelled> consult(JobCore& /*job*/) { return {}; }
  /// Whether users see the job in a queue.
  virtual bool lists(const JobCore& /*queued*/) const noexcept { return false; }
  /// Takes a queued job out of its queue, since it is about to end.
  virtual void withdraw(JobCore& /*job*/) noexcept {}
  /// What a queued job is waiting for.
  virtual void find_blockers(const JobCore& /*job*/, Blockers& /*blockers*/) const {}
  /// Whether a queued job or a `close` may be waiting for the running roots.
  virtual bool waits_for_roots() const noexcept { return false; }
  /// False once what `describe` may have captured is gone.
  virtual bool may_describe() const noexcept { return true; }

  /// Whether it must be told of every job, and not only of those that are watched.
  virtual bool hears_all() const noexcept { return false; }
  virtual void on_start(JobCore& /*job*/) noexcept {}
  /// The outcome is fixed, and nobody has been told. It includes `remove_root`.
  virtual void on_finish(JobCore& job) noexcept;
  /// One of `roots` has finished.
  virtual void remove_root(JobCore& root) noexcept;
  virtual void on_error(JobCore& /*job*/, const Failed& /*failure*/, Answer /*answer*/) noexcept {}
  virtual void on_log(JobCore& /*job*/, const LogMessage& /*message*/) noexcept {}
  /// Answers for an error. It may throw.
  virtual void on_unanswered(JobCore& job, const Failed& failure);

  /// Ends every job for the loop's destruction.
  void evict() noexcept override;
  /// Brings `marks` up to date.
  void review_marks() noexcept;

  /// The jobs here that have no parent and are under way, but for those in a queue.
  Stack<JobCore> roots;
  /// The alternatives that every working type used here admits.
  std::uint64_t common_alternatives = all_alternatives;

 protected:
  virtual void on_unpinned() noexcept {}

 private:
  Ref<LoopCore> loop_;
  const void* family_;
  std::uint32_t pins_ = 0;

 public:
  // These come last, so that a derived class can use the padding after them.

  /// What all jobs here have in addition to their own.
  Marks marks = 0;
  /// That of the present state.
  std::uint8_t alternative = 0;
};

}  // namespace solo::detail
