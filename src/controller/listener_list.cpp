#include "solo/controller/listener_list.hpp"

#include <utility>

#include "controller/controller_core.hpp"

namespace solo {

using detail::Ref;
using detail::StateListener;

/// As a listener of the controller, it only waits to be dropped.
class ListenerList::Core final : public StateListener {
 public:
  Core(const WeakController& its_controller, Closes closes) noexcept
      : StateListener(Rank::silent),
        controller(its_controller),
        is_tie_due(closes == Closes::with_controller) {}

  void hear(const AnyTransition& /*change*/) override {}
  void clear() noexcept override { listeners.drop_all(); }
  detail::ControllerCore& engine() const noexcept {
    return detail::as_lane(*detail::Access::core(controller)).controller();
  }

  class Entry final : public StateListener {
   public:
    Entry(Core& list, Callback<void()> listener) noexcept
        : StateListener(Rank::plain), list_(list), listener_(std::move(listener)) {}

    void hear(const AnyTransition& /*change*/) override {
      try {
        listener_();
      } catch (...) {
        list_->controller.report(std::current_exception());
      }
    }
    void clear() noexcept override {
      const Ref<Core> list = std::move(list_);
      listener_ = nullptr;
    }

   private:
    Ref<Core> list_;
    Callback<void()> listener_;
  };

  const WeakController controller;
  detail::StateListeners listeners;
  std::uint64_t passes = 0;
  /// A list that nobody has listened to costs the controller's writes nothing.
  bool is_tie_due;
  bool is_calling = false;
  bool needs_pass = false;
};

ListenerList::ListenerList(const WeakController& controller, Closes closes) {
  if (controller == WeakController()) throw ArgumentError("a ListenerList needs a controller");
  core_ = detail::make_ref<Core>(controller, closes);
}

ListenerList::~ListenerList() { close(); }

Subscription ListenerList::add(Callback<void()> listener) {
  const Ref<Core> list = core_;
  detail::LoopCore& loop = list->engine().loop();
  loop.require_own_thread();
  if (!listener) throw ArgumentError("a listener must not be empty");
  auto entry = detail::make_ref<Core::Entry>(*list, std::move(listener));
  entry->loop = Ref<detail::LoopCore>(loop);
  if (std::exchange(list->is_tie_due, false)) list->engine().listeners.add(*list);
  list->listeners.add(*entry);
  return detail::Access::make<Subscription>(std::move(entry));
}

void ListenerList::call_all() noexcept {
  const Ref<Core> list = core_;
  list->needs_pass = list->listeners.has_callbacks();
  if (std::exchange(list->is_calling, true)) return;
  const auto none = detail::Access::make<AnyState>(nullptr);
  while (std::exchange(list->needs_pass, false)) {
    list->listeners.call_all({none, none, ++list->passes, {}}, list->engine());
  }
  list->is_calling = false;
}

void ListenerList::close() noexcept {
  const Ref<Core> list = core_;
  list->is_tie_due = false;
  if (list->owner != nullptr) list->owner->remove(*list);
  list->clear();
}

bool ListenerList::is_closed() const noexcept { return core_->listeners.is_closed(); }

}  // namespace solo
