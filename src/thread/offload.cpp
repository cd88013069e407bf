#include "solo/thread/offload.hpp"

#include "job/support.hpp"
#include "loop/blocking.hpp"
#include "thread/default_pool.hpp"

namespace solo::detail {
namespace {

class Offload final : public Beacon, Errand {
 public:
  explicit Offload(BlockingWork work) : work_(work) {}

  const char* what() const noexcept override { return "offloaded work"; }
  Expecting expecting() const noexcept override { return Expecting::thread; }

  void begin(LoopCore& loop) override {
    home_ = &loop;
    const Callback<void()> task = [ticket = Ticket(*this)] { ticket.offload->perform(); };
    try {
      const auto pool = loop.settings.blocking_pool;
      uses_default_pool_ = !pool;
      pool ? pool(task) : run_on_default_pool(task);
    } catch (...) {
      if (claim()) throw;
      // The pool has taken the work all the same, and the wait must outlast it.
      report_hook_error(loop);
    }
  }

  bool abandon() noexcept override {
    if (claim()) is_withdrawn_ = true;
    if (is_withdrawn_) return true;
    was_stopped_ = work_.can_be_stopped && !is_lit();
    stop_.request_stop();
    wake_if_blocked();
    return false;
  }
  void wait_out() noexcept override {
    // The work may be using the frames, so nothing can cut this short.
    const Scoped<Errand*> deaf(current_errand, nullptr);
    block(nullptr, TimePoint::max());
  }
  bool has_result() const noexcept override { return !was_stopped_ && !was_cut_short_; }

 private:
  /// What the pool holds. If it drops that without calling it, the wait fails.
  struct Ticket {
    explicit Ticket(Offload& owner) noexcept : offload(owner) {}
    Ticket(Ticket&&) noexcept = default;
    ~Ticket() {
      if (!offload || !offload->claim()) return;
      offload->error = std::make_exception_ptr(SourceLost(offload->why_dropped()));
      offload->light();
    }
    Ref<Offload> offload;
  };

  /// The first to ask decides: the pool by running the work, or the loop by withdrawing it.
  bool claim() noexcept { return !is_claimed_.exchange(true); }

  void perform() noexcept {
    if (!claim()) return;
    try {
      const Scoped<Errand*> errand(current_errand, this);
      work_.call(work_.callable, stop_.get_token());
    } catch (...) {
      was_cut_short_ = is_interruption(std::current_exception());
      if (!was_cut_short_) error = std::current_exception();
    }
    interruption_ = nullptr;
    light();
  }

  /// Microsoft's ABI copies an exception at each rethrow, but the copies share their record.
  bool is_interruption(const std::exception_ptr& thrown) const noexcept {
    if (thrown == interruption_) return true;
    if (!interruption_ || !is_cancelled_exception(thrown)) return false;
    const Cancelled caught = cancellation_in(thrown);
    const Cancelled own = cancellation_in(interruption_);
    return Access::record(caught).get() == Access::record(own).get();
  }

  std::string why_dropped() const {
    if (!uses_default_pool_) return "the pool dropped offloaded work";
    return "the default pool dropped offloaded work, since all its " +
           std::to_string(most_pool_workers) +
           " threads stayed blocked in solo: offload fewer blocking calls at a time";
  }

  LoopCore& home() const noexcept override { return *home_; }
  std::stop_token stop_token() const noexcept override { return stop_.get_token(); }
  std::exception_ptr interruption() override {
    if (!interruption_) {
      interruption_ = std::make_exception_ptr(Cancelled("the job that offloaded this has stopped"));
    }
    return interruption_;
  }
  void begin_blocking() override { begin_blocking_in_default_pool(); }
  void end_blocking() noexcept override { end_blocking_in_default_pool(); }

  BlockingWork work_;
  LoopCore* home_ = nullptr;
  std::stop_source stop_;
  std::exception_ptr interruption_;
  std::atomic<bool> is_claimed_ = false;
  bool is_withdrawn_ = false;
  bool was_stopped_ = false;
  /// The work let out the `Cancelled` of a blocking call, which is no error.
  bool was_cut_short_ = false;
  bool uses_default_pool_ = false;
};

}  // namespace

Ref<Beacon> make_offload(BlockingWork work) { return make_ref<Offload>(work); }

}  // namespace solo::detail
