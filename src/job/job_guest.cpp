#include "solo/job/detail/job_guest.hpp"

namespace solo::detail {

JobGuest::~JobGuest() {
  leave();
  if (!observes_) return;
  remove_reader(*job_);
  job_->loop->flush_if_shut_down();
}

Ref<Route> JobGuest::route_to_loop_of_job() {
  if (job_->phase() == Phase::created && job_->loop->is_shut_down()) {
    throw StateError(job_->name() + " has no loop to resume this coroutine: start it first");
  }
  return route_to(*this, *job_->loop, false);
}

void JobGuest::require_end() const {
  rethrow_if_cut_short();
  job_->loop->require_own_thread();
}

void JobGuest::job_finished() noexcept { wake(); }

void JobGuest::stop_listening() noexcept { unstack(); }

}  // namespace solo::detail
