// What a function does with the handle of a job.
#pragma once

#include "borrows.hpp"
#include "statements.hpp"

namespace solo::lint {

/// `node` as a call to one of the methods `names` of a job's handle, or null.
inline const CallExpr* as_handle_call(const Stmt* node, Names names) {
  const auto* call = dyn_cast_or_null<CXXMemberCallExpr>(as_solo_call(node, names));
  const bool is_of_handle =
      call != nullptr && is_solo(call->getMethodDecl()->getParent(), {"AnyJob", "Job"});
  return is_of_handle ? call : nullptr;
}

/// Whether `function` uses the handle `name` in a way that may show its outcome to someone: in any
/// but `call`, a cancellation or a question about its progress.
inline bool has_other_reader(const ValueDecl& name, const CallExpr& call,
                             const FunctionDecl& function) {
  int uses = 0;
  walk_names(function.getBody(), [&](const ValueDecl& used) { uses += &used == &name ? 1 : 0; });
  walk(function.getBody(), [&](const Stmt& node) {
    const CallExpr* blind =
        &node == &call
            ? &call
            : as_handle_call(&node, {"cancel", "is_running", "is_queued", "is_finished"});
    if (blind != nullptr && name_in(object_of(*blind)) == &name) --uses;
  });
  return uses > 0;
}

}  // namespace solo::lint
