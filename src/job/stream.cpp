#include "solo/job/stream.hpp"

#include <utility>

#include "solo/job/detail/each.hpp"

namespace solo::detail {

void AnySource::open(LoopCore& loop) {
  if (std::exchange(is_open_, true)) {
    throw StateError("a Stream has one consumer, and this one has been read already: make another");
  }
  subscribe(loop);
}

Loop& host_for_source(LoopCore& loop) {
  if (loop.is_shut_down()) throw StateError("a Stream was first read after its loop had gone");
  return *loop.host();
}

Following::Following(JobCore& job, AnySource* source) : job_(job), source_(source) {
  if (source == nullptr) throw ArgumentError("each was given a Stream that was moved from");
  source->open(*job.loop);
  try {
    on_cancel_ = on_cancel(job, make_registration([this](JobCore& /*job*/) {
                             unsubscribe();
                             return Task<>();
                           }));
  } catch (...) {
    unsubscribe();
    throw;
  }
}

Following::~Following() {
  on_cancel_();
  unsubscribe();
}

void Following::unsubscribe() noexcept {
  try {
    if (source_ != nullptr) std::exchange(source_, nullptr)->unsubscribe();
  } catch (...) {
    report_stray(job_, std::current_exception());
  }
}

}  // namespace solo::detail
