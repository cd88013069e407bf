#include "controller/job_listeners.hpp"

#include <algorithm>
#include <utility>

#include "solo/controller/listener_list.hpp"

namespace solo::detail {

/// The listeners of one key. They own it, so a key that nobody listens to takes no memory.
class JobListeners::Audience : public std::enable_shared_from_this<Audience> {
 public:
  Audience(JobListeners& owner, const WeakController& controller, Key its_key)
      : key(std::move(its_key)), listeners(controller, ListenerList::Closes::never), owner_(owner) {
    owner.audiences_.emplace(key.hash(), this);
  }
  ~Audience() {
    const auto [first, last] = owner_->audiences_.equal_range(key.hash());
    const auto own =
        std::find_if(first, last, [this](auto& entry) { return entry.second == this; });
    if (own != last) owner_->audiences_.erase(own);
  }

  /// What a listener causes is told after what it is hearing of.
  void tell(const AnyJob& job) {
    due_.push_back(job);
    if (due_.size() != 1) return;
    for (told_ = 0; told_ < due_.size(); ++told_) listeners.call_all();
    due_.clear();
  }
  AnyJob subject() const { return due_[told_]; }

  const Key key;
  ListenerList listeners;

 private:
  Ref<JobListeners> owner_;
  Vector<AnyJob> due_;
  std::size_t told_ = 0;
};

std::shared_ptr<JobListeners::Audience> JobListeners::find(const Key& key) const {
  const auto [first, last] = audiences_.equal_range(key.hash());
  const auto found =
      std::find_if(first, last, [&](auto& entry) { return entry.second->key == key; });
  return found != last ? found->second->shared_from_this() : nullptr;
}

Subscription JobListeners::add(const WeakController& controller, Key key,
                               Callback<void(const AnyJob&)> listener) {
  if (!listener) throw ArgumentError("a listener must not be empty");
  std::shared_ptr<Audience> audience = find(key);
  if (!audience) audience = std::make_shared<Audience>(*this, controller, std::move(key));
  if (is_closed_) audience->listeners.close();
  return audience->listeners.add(
      [audience, listener = std::move(listener)] { listener(audience->subject()); });
}

void JobListeners::tell(const AnyJob& job) {
  if (audiences_.empty()) return;
  if (const auto of_key = job.key().has_value() ? find(job.key()) : nullptr) of_key->tell(job);
  if (const auto of_all = find({})) of_all->tell(job);
}

void JobListeners::clear() noexcept {
  is_closed_ = true;
  while (!audiences_.empty()) {
    const std::shared_ptr<Audience> audience = audiences_.begin()->second->shared_from_this();
    audiences_.erase(audiences_.begin());
    audience->listeners.close();
  }
}

}  // namespace solo::detail
