// solo-dangling-task: a task or a stream refers to something that dies before it runs.
#pragma once

#include "function_check.hpp"
#include "keeping.hpp"

namespace solo::lint {

class DanglingTask final : public FunctionCheck {
 public:
  using FunctionCheck::FunctionCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    walk(function.getBody(), [&](const Stmt& node) {
      if (const auto* exit = dyn_cast<ReturnStmt>(&node)) {
        inspect_kept(exit->getRetValue(), &function);
      } else if (const auto* statement = dyn_cast<DeclStmt>(&node)) {
        for (const Decl* declared : statement->decls()) {
          inspect_kept(local_initialiser(dyn_cast<VarDecl>(declared)), nullptr);
        }
      } else {
        inspect_kept(appended_by(node), nullptr);
      }
    });
  }

  /// `task` outlives its expression, and the locals of `left` too if there is one.
  void inspect_kept(const Expr* task, const FunctionDecl* left) {
    if (task == nullptr || !is_lazy(task->getType())) return;
    const auto judge = [&](const Borrow& borrow) {
      if (borrow.of == Borrow::Of::temporary) {
        diag(borrow.at,
             "this temporary dies before the coroutine that refers to it runs; take the "
             "parameter by value, or await the call in this statement");
      } else if (borrow.of == Borrow::Of::variable && !is_the_callers(borrow) &&
                 borrow.owner->getDeclContext() == left && !borrow.owner->isInitCapture()) {
        diag(borrow.at,
             "%0 dies before the returned coroutine that refers to it runs; pass it by value, or "
             "write 'co_return co_await'")
            << borrow.owner;
      }
    };
    BorrowFinder(judge).value(task);
  }
};

}  // namespace solo::lint
