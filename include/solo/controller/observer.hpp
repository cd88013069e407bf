#pragma once

#include <memory>
#include <vector>

#include "solo/controller/any_controller.hpp"
#include "solo/export.hpp"

namespace solo {

/// Hears every controller of a loop (`Loop::set_observer`), just before the controller's own hook
/// of the same name, if it has one. What it throws goes to the uncaught handler and changes nothing
/// else. It never answers for an error.
class SOLO_API Observer {
 public:
  virtual ~Observer() = default;

  /// A controller is being made. The constructors of its derived classes have not run yet.
  virtual void on_create(const AnyController& /*controller*/) {}
  /// A root job has joined a queue, and its policy has yet to remove others. One that is turned
  /// away, as a duplicate or by a full or closed queue, has only its `on_finish`.
  virtual void on_enqueue(const AnyController& /*controller*/, const AnyJob& /*job*/) {}
  /// `on_start`, `on_finish`, `on_error`, `on_log`, `on_change` and `on_close` hear what the
  /// controller's hooks of those names do.
  virtual void on_start(const AnyController& /*controller*/, const AnyJob& /*job*/) {}
  virtual void on_finish(const AnyController& /*controller*/, const AnyJob& /*job*/) {}
  virtual void on_error(const AnyController& /*controller*/, const AnyJob& /*job*/,
                        const Failed& /*failure*/, Answer /*answer*/) {}
  virtual void on_log(const AnyController& /*controller*/, const AnyJob& /*job*/,
                      const LogMessage& /*message*/) {}
  virtual void on_change(const AnyController& /*controller*/, const AnyTransition& /*change*/) {}
  virtual void on_close(const AnyController& /*controller*/) {}

  /// An observer that calls each of `members` in order. A repeated member, nested lists included,
  /// is an argument error.
  static std::shared_ptr<Observer> all(std::vector<std::shared_ptr<Observer>> members);
};

}  // namespace solo
