#pragma once

#include <memory>

#include "solo/controller/any_controller.hpp"

namespace solo::detail {

/// A selection without its types. Its listeners own it.
class SelectionCore : public Counted {
 public:
  /// `listener` calls `remove_listener` when it is cleared.
  Subscription add_listener(Ref<StateListener> listener);
  void remove_listener() noexcept;

 protected:
  explicit SelectionCore(const AnyController& source);
  ~SelectionCore() override;

  /// Throws on another thread, and once the controller has been deleted.
  const StateCell& current_state() const;
  bool is_listening() const;

  /// Returns whether the value that it selects from `state` is a change.
  virtual bool refresh(const StateCell& state) = 0;
  virtual void forget() noexcept = 0;

 private:
  class Tap;

  Ref<Scope> source_;
  Ref<Tap> tap_;
};

}  // namespace solo::detail
