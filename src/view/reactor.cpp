#include "solo/view/reactor.hpp"

#include <deque>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "solo/controller/listener_list.hpp"
#include "solo/controller/reasons.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

/// Sends the errors of reactions the way of a listener's.
class ReactionReporter final : public JobAnswerer {
 public:
  explicit ReactionReporter(WeakController source) noexcept : controller(std::move(source)) {}

  void on_unanswered(const AnyJob& job, const Failed& failure) override {
    if (controller.get() == nullptr) return JobAnswerer::on_unanswered(job, failure);
    controller.report(failure.error());
  }

  const WeakController controller;
};

}  // namespace

class AnyReactor::Core : public std::enable_shared_from_this<Core> {
 public:
  Core(const AnyController& source, ReactionMode mode, std::source_location where)
      : loop_(source.loop()),
        mode_(mode),
        where_(where),
        owners_(source.weak(), ListenerList::Closes::never) {}

  /// A listener that is never called: it is dropped on the loop's thread, which is its purpose.
  Subscription make_owner() {
    struct Owner {
      explicit Owner(std::shared_ptr<Core> owned) noexcept : core(std::move(owned)) {}
      Owner(Owner&&) noexcept = default;
      ~Owner() {
        if (core) core->stop();
      }
      void operator()() const noexcept {}
      std::shared_ptr<Core> core;
    };
    return owners_.add(Owner(shared_from_this()));
  }

  void follow(const AnyController& source, const Callback<Subscription(Offer)>& subscribe) {
    if (reporter_ && source.weak() == reporter_->controller) return;
    if (&source.loop() != &loop_) {
      throw ArgumentError("a reactor can be moved only to a controller of the same loop");
    }
    const std::shared_ptr<Core> self = shared_from_this();
    const auto reporter = std::make_shared<ReactionReporter>(source.weak());
    Subscription subscription = subscribe([self, reporter](Reaction reaction) {
      if (self->reporter_ == reporter) self->take(std::move(reaction));
    });
    subscription_ = std::move(subscription);
    reporter_ = reporter;
    callables_ = subscribe;
    drop_reactions();
  }

 private:
  void stop() noexcept {
    subscription_.cancel();
    reporter_ = nullptr;
    drop_reactions();
  }

  void drop_reactions() {
    waiting_.clear();
    cancel_running(ManualCancelReason());
  }

  void cancel_running(const AnyReason& reason) {
    for (const AnyJob& job : std::vector(running_.begin(), running_.end())) {
      job.cancel(reason, where_);
    }
  }

  void take(Reaction reaction) {
    if (running_.empty() || mode_ == ReactionMode::concurrent) return start(reaction);
    if (mode_ == ReactionMode::droppable) return;
    if (mode_ != ReactionMode::sequential) waiting_.clear();
    waiting_.push_back(std::move(reaction));
    if (mode_ == ReactionMode::restart) cancel_running(ReplacedCancelReason());
  }

  void start(const Reaction& reaction) {
    std::list<AnyJob> started(1);
    const auto place = started.begin();
    *place = reaction(loop_, {.key = "reaction", .observer = reporter_});
    // It has, if the loop is ending.
    if (place->is_finished()) return;
    try {
      place->when_finished([self = shared_from_this(), place] { self->go_on_after(place); });
    } catch (...) {
      place->cancel();
      throw;
    }
    running_.splice(running_.end(), started);
  }

  void go_on_after(std::list<AnyJob>::iterator finished) {
    running_.erase(finished);
    while (running_.empty() && !waiting_.empty()) {
      const Reaction next = std::move(waiting_.front());
      waiting_.pop_front();
      try {
        start(next);
      } catch (...) {
        WeakController(reporter_->controller).report(std::current_exception());
      }
    }
  }

  /// It is used only by a listener or at the end of a job, and both end with it.
  Loop& loop_;
  ReactionMode mode_;
  std::source_location where_;
  ListenerList owners_;
  /// That of the present source.
  std::shared_ptr<ReactionReporter> reporter_;
  Subscription subscription_;
  /// It has the user's callables, which so die on the loop's thread.
  Callback<Subscription(Offer)> callables_;
  std::list<AnyJob> running_;
  std::deque<Reaction> waiting_;
};

AnyReactor::AnyReactor(const AnyController& source, ReactionMode mode, std::source_location where) {
  const auto core = std::make_shared<Core>(source, mode, where);
  core_ = core.get();
  life_ = core->make_owner();
}

void AnyReactor::follow(const AnyController& source,
                        const Callback<Subscription(Offer)>& subscribe) {
  // For its check of the thread.
  static_cast<void>(life_.is_active());
  core_->follow(source, subscribe);
}

}  // namespace solo::detail
