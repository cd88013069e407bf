#include "job/runtime.hpp"

#include <utility>

#include "job/probe.hpp"

namespace solo {
namespace detail {
namespace {

JobRuntime& runtime_to_set(const Loop& loop) {
  core_of(loop).require_own_thread();
  return JobRuntime::need(core_of(loop));
}

}  // namespace

JobRuntime& JobRuntime::need(LoopCore& loop) {
  if (!loop.extension) {
    loop.extension = std::make_unique<JobRuntime>(loop);
    runtime_of(loop).review_watchers();
  }
  return runtime_of(loop);
}

void JobRuntime::review_watchers() noexcept {
  loop_.reviews_waits = loop_.is_shut_down() || probe != nullptr;
  const List<Resident>& residents = loop_.residents();
  for (Resident* at = residents.front(); at != nullptr; at = residents.after(*at)) {
    if (auto* const scope = dynamic_cast<Scope*>(at)) scope->review_marks();
  }
}

void JobRuntime::on_shutdown_end() noexcept {
  debug = nullptr;
  is_cancellation_error = nullptr;
  unanswered = nullptr;
  observer = nullptr;
  while (Probe* const last = probe) {
    last->detach();
    last->on_loop_end();
  }
}

Probe::Probe(LoopCore& loop) : loop_(&loop) {
  loop.require_own_thread();
  if (loop.is_shut_down()) throw StateError("a loop that is ending cannot be watched");
  JobRuntime& runtime = JobRuntime::need(loop);
  next_ = std::exchange(runtime.probe, this);
  runtime.review_watchers();
}

void Probe::detach() noexcept {
  if (loop_ == nullptr) return;
  JobRuntime& runtime = runtime_of(*std::exchange(loop_, nullptr));
  Probe** link = &runtime.probe;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  runtime.review_watchers();
}

}  // namespace detail

void Loop::on_unanswered(Callback<void(const AnyJob&, const Failed&)> handler) {
  detail::runtime_to_set(*this).unanswered = std::move(handler);
}

void Loop::set_is_cancellation_error(Callback<bool(const Failed&)> predicate) {
  detail::runtime_to_set(*this).is_cancellation_error = std::move(predicate);
}

void Loop::set_observer(std::shared_ptr<Observer> observer) {
  detail::JobRuntime& runtime = detail::runtime_to_set(*this);
  runtime.observer.swap(observer);
  runtime.review_watchers();
}

void Loop::set_debug(Callback<void(std::string_view)> sink) {
  detail::JobRuntime& runtime = detail::runtime_to_set(*this);
  std::swap(runtime.debug, sink);
  runtime.review_watchers();
}

}  // namespace solo
