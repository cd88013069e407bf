#include "solo/loop/loop.hpp"

#include <exception>
#include <utility>

namespace solo {
namespace {

class PostedAction final : public detail::Work, public detail::Pooled {
 public:
  PostedAction(detail::LoopCore& loop, Callback<void()> action)
      : loop_(loop), action_(std::move(action)) {}

  void run() noexcept override {
    const std::unique_ptr<PostedAction> self(this);
    try {
      if (!loop_.is_shut_down()) action_();
    } catch (...) {
      loop_.report_uncaught(Failed(std::current_exception()));
    }
  }

 private:
  detail::LoopCore& loop_;
  Callback<void()> action_;
};

}  // namespace

Loop::Loop() : core_(detail::LoopCore::make(this)) {}

Loop::~Loop() { shut_down(); }

void Loop::post(Callback<void()> action) {
  core_->require_own_thread();
  if (!action) throw ArgumentError("post needs something to call");
  core_->post(*new PostedAction(*core_, std::move(action)));
  core_->flush_if_shut_down();
}

bool Loop::is_idle() const {
  core_->require_own_thread();
  const Backlog backlog = core_->backlog();
  return !backlog.ready && !backlog.deadline && !backlog.expecting;
}

detail::LoopSettings& Loop::settings() {
  core_->require_own_thread();
  return core_->settings;
}

void Loop::on_uncaught(Callback<void(const Failed&)> handler) {
  settings().uncaught = std::move(handler);
}

void Loop::set_batch_time(Duration limit) {
  core_->require_own_thread();
  if (limit <= Duration::zero()) throw ArgumentError("a batch's time must be positive");
  core_->set_batch_time(limit);
}

void Loop::set_blocking_pool(Callback<void(Callback<void()>)> pool) {
  settings().blocking_pool = std::move(pool);
}

}  // namespace solo
