#include "solo/thread/detail/anchor.hpp"

#include "solo/thread/keep_alive.hpp"

namespace solo {
namespace detail {

void Anchor::moor() noexcept { loop_->is_shut_down() ? let_go() : loop_->add(*this); }

void Anchor::destroy() const noexcept {
  is_dropped_.store(true, std::memory_order_release);
  const Ref<LoopCore> loop = loop_;
  loop->send(const_cast<Anchor&>(*this));
}

void Anchor::deliver() noexcept {
  if (is_linked()) {
    unlink();
    let_go();
  }
  discard();
}

void Anchor::discard() noexcept { delete this; }

namespace {

class Expectation final : public Anchor {
 public:
  explicit Expectation(LoopCore& home) noexcept : Anchor(home) {
    home.begin_expecting(Expecting::event);
  }

 private:
  void let_go() noexcept override { loop()->end_expecting(Expecting::event); }
};

}  // namespace
}  // namespace detail

KeepAlive::KeepAlive(Loop& loop)
    : core_(detail::make_anchor<detail::Expectation>(detail::core_of(loop))) {}

}  // namespace solo
