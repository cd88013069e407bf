#include "solo/thread/offload.hpp"

#include "job/support.hpp"
#include "thread/blocking.hpp"
#include "thread/default_pool.hpp"

namespace solo::detail {
namespace {

class Offload final : public Beacon {
 public:
  explicit Offload(BlockingWork work) : work_(work) {}

  const char* what() const noexcept override { return "offloaded work"; }
  Expecting expecting() const noexcept override { return Expecting::thread; }

  void begin(LoopCore& loop) override {
    const Callback<void()> task = [ticket = Ticket(*this)] { ticket.offload->perform(); };
    try {
      const auto pool = loop.settings.blocking_pool;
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
    return false;
  }
  void wait_out() noexcept override {
    loop_ends_.request_stop();
    block_until(TimePoint::max());
  }
  bool has_result() const noexcept override { return !was_stopped_; }

 private:
  /// What the pool holds. If it drops that without calling it, the wait fails.
  struct Ticket {
    explicit Ticket(Offload& owner) noexcept : offload(owner) {}
    Ticket(Ticket&&) noexcept = default;
    ~Ticket() {
      if (!offload || !offload->claim()) return;
      offload->error = std::make_exception_ptr(SourceLost("the pool dropped offloaded work"));
      offload->light();
    }
    Ref<Offload> offload;
  };

  /// The first to ask decides: the pool by running the work, or the loop by withdrawing it.
  bool claim() noexcept { return !is_claimed_.exchange(true); }

  void perform() noexcept {
    if (!claim()) return;
    std::stop_token outer = std::exchange(offloading_loop_ends, loop_ends_.get_token());
    try {
      work_.call(work_.callable, stop_.get_token());
    } catch (...) {
      error = std::current_exception();
    }
    offloading_loop_ends = std::move(outer);
    light();
  }

  BlockingWork work_;
  std::stop_source stop_ =
      work_.can_be_stopped ? std::stop_source() : std::stop_source(std::nostopstate);
  std::stop_source loop_ends_;
  std::atomic<bool> is_claimed_ = false;
  bool is_withdrawn_ = false;
  bool was_stopped_ = false;
};

}  // namespace

Ref<Beacon> make_offload(BlockingWork work) { return make_ref<Offload>(work); }

}  // namespace solo::detail
