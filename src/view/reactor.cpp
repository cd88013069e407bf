#include "solo/view/reactor.hpp"

#include <deque>
#include <list>
#include <memory>

#include "controller/controller_core.hpp"
#include "job/support.hpp"
#include "solo/controller/reasons.hpp"
#include "solo/job/reasons.hpp"
#include "solo/job/spawn.hpp"

namespace solo::detail {
namespace {

/// Sends the errors of reactions the way of a listener's.
class ReactionReporter final : public JobAnswerer {
 public:
  explicit ReactionReporter(ControllerCore& controller) noexcept : controller_(controller) {}

  void on_unanswered(const AnyJob& job, const Failed& failure) override {
    if (controller_->user() == nullptr) return JobAnswerer::on_unanswered(job, failure);
    const ControllerCore::Hold hold(*controller_);
    controller_->report_listener_error(failure.error());
  }

 private:
  Ref<ControllerCore> controller_;
};

}  // namespace

class AnyReactor::Core final : public Counted, Message {
 public:
  Core(LoopCore& loop, Setup setup) : loop_(loop), setup_(std::move(setup)) {}

  void follow(const AnyController& source) {
    loop_->require_own_thread();
    ControllerCore& controller = as_lane(*Access::core(source)).controller();
    if (&controller.loop() != loop_.get()) {
      throw ArgumentError("a reactor can be moved only to a controller of the same loop");
    }
    if (&controller == source_.get()) return;
    auto reporter = std::make_shared<ReactionReporter>(controller);
    auto ear = make_ref<Ear>(*this);
    ear->loop = loop_;
    stop();
    source_ = Ref<ControllerCore>(controller);
    reporter_ = std::move(reporter);
    controller.listeners.add(*ear);
    subscription_ = Access::make<Subscription>(std::move(ear));
  }

  /// Takes over the owner's count. From any thread.
  void abandon() noexcept { loop_->is_own_thread() ? deliver() : loop_->send(*this); }

 private:
  struct Ear final : StateListener {
    explicit Ear(Core& its) noexcept : StateListener(Rank::change), reactor(its) {}
    void hear(const AnyTransition& change) override {
      if (Ref<Core>(reactor)->setup_.listen_when(change) && owner != nullptr) {
        Ref<Core>(reactor)->take(Ref<const StateCell>(Access::core(change.current)));
      }
    }
    void clear() noexcept override {}
    Core& reactor;
  };

  void deliver() noexcept override { Ref<Core>::adopt(this)->stop(); }
  void discard() noexcept override { deliver(); }

  void stop() noexcept {
    subscription_.cancel();
    waiting_.clear();
    cancel_reactions(lasting_cancellation<ManualCancelReason>());
  }

  void cancel_reactions(const Cancelled& request) noexcept {
    const Ref<Core> self(this);
    for (const Ref<JobCore>& job : Vector<Ref<JobCore>>(running_.begin(), running_.end())) {
      job->cancel(request);
    }
  }

  void take(Ref<const StateCell> state) {
    const ReactionMode mode = setup_.mode;
    if (running_.empty() || mode == ReactionMode::concurrent) return start(std::move(state));
    if (mode == ReactionMode::droppable) return;
    if (mode != ReactionMode::sequential) waiting_.clear();
    waiting_.push_back(std::move(state));
    if (mode == ReactionMode::restart) {
      cancel_reactions(lasting_cancellation<ReplacedCancelReason>());
    }
  }

  void start(Ref<const StateCell> state) {
    if (loop_->is_shut_down()) return;
    const auto body = [react = setup_.react, state = std::move(state)](JobContext ctx) -> Task<> {
      if (Task<> task = react(std::move(ctx), *state)) co_await task;
    };
    const Job<> job =
        solo::spawn(*loop_->host(), {.key = "reaction", .observer = reporter_}, body, setup_.where);
    const auto place = running_.insert(running_.end(), job_of(job));
    job.when_finished([self = Ref<Core>(this), place] {
      self->running_.erase(place);
      if (!self->running_.empty() || self->waiting_.empty()) return;
      Ref<const StateCell> next = std::move(self->waiting_.front());
      self->waiting_.pop_front();
      self->start(std::move(next));
    });
  }

  Ref<LoopCore> loop_;
  Setup setup_;
  Ref<ControllerCore> source_;
  std::shared_ptr<ReactionReporter> reporter_;
  Subscription subscription_;
  std::list<Ref<JobCore>> running_;
  std::deque<Ref<const StateCell>> waiting_;
};

AnyReactor::AnyReactor(const AnyController& source, Setup setup) {
  core_ = make_ref<Core>(source.loop().core(), std::move(setup));
  core_->follow(source);
}

AnyReactor::~AnyReactor() { core_.leak()->abandon(); }

void AnyReactor::set_source(const AnyController& source) { Ref<Core>(core_)->follow(source); }

}  // namespace solo::detail
