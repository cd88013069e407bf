#include "solo/job/detail/foreign.hpp"

#include <mutex>

namespace solo::detail {
namespace {

/// The ends of proxies that an awaitable still held when their loop was destroyed. Nobody can say
/// whether they will ever be resumed, so they stay here, within reach of a leak checker, until
/// then.
struct Orphanage {
  std::mutex mutex;
  List<ProxyEnd> ends;
};

Orphanage& orphanage() {
  static auto* const instance = new Orphanage;
  return *instance;
}

}  // namespace

void ProxyEnd::wait_out() noexcept {
  const std::lock_guard lock(orphanage().mutex);
  orphanage().ends.push_back(*this);
  is_orphan_ = true;
}

ProxyEnd::~ProxyEnd() {
  if (!is_orphan_) return;
  const std::lock_guard lock(orphanage().mutex);
  unlink();
}

}  // namespace solo::detail
