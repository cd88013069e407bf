// solo-late-release: a cleanup on the line after a wait, which a cancelled body never reaches.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "function_check.hpp"
#include "release_fix.hpp"

namespace solo::lint {

/// The variable or field that `statement` declares or assigns to, or null.
inline const ValueDecl* written_by(const Stmt& statement) {
  if (const VarDecl* variable = declared_by(&statement)) return variable;
  const Expr* expr = as_expression(&statement);
  if (const auto* plain = dyn_cast_or_null<BinaryOperator>(expr)) {
    return plain->getOpcode() == BO_Assign ? name_in(plain->getLHS()) : nullptr;
  }
  const auto* call = dyn_cast_or_null<CXXOperatorCallExpr>(expr);
  return call != nullptr && call->getOperator() == OO_Equal ? name_in(call->getArg(0)) : nullptr;
}

/// The cleanup that `statement` registers, whether or not it keeps the remover, or null.
inline const CallExpr* registration_in(const Stmt* statement) {
  const VarDecl* remover = declared_by(statement);
  const Expr* made = remover != nullptr ? unwrap(remover->getInit()) : as_expression(statement);
  return as_context_call(made, {"on_dispose", "on_discard"});
}

inline bool has_release(const CallExpr& wait) {
  return llvm::any_of(wait.arguments(), [](const Expr* given) {
    return is_solo_type(given->getType(), {"Release"});
  });
}

/// `awaited` as a call whose work goes on to its end though the body stops, or null.
inline const CallExpr* as_unstoppable(const Expr* awaited) {
  return as_solo_call(awaited, {"join", "abandonable", "run", "offload"});
}

/// solo's other waits give up a value only when they deliver it, or hold the cancellation back.
inline bool can_lose_value(const Expr* awaited) {
  const auto* call = dyn_cast<CallExpr>(awaited);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee == nullptr || !is_in_solo(callee) || as_unstoppable(awaited) != nullptr ||
         is_named(callee, {"run_all", "race", "from_callback", "with_timeout", "retry", "value"});
}

class LateRelease final : public UserCodeCheck {
 public:
  using UserCodeCheck::UserCodeCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    if (!is_lazy(function.getReturnType())) return;
    llvm::DenseMap<const Stmt*, const Stmt*> before;
    walk_statements(function, [&](const Stmt* previous, const Stmt& statement) {
      before[&statement] = previous;
      const CallExpr* registration = registration_in(&statement);
      if (registration == nullptr || !isa_and_nonnull<Expr, DeclStmt>(previous)) return;
      const auto* wait = cast_or_null<CoawaitExpr>(
          first_in(previous, [](const Stmt& node) { return isa<CoawaitExpr>(node); }));
      if (wait == nullptr || !releases(*registration, *previous, *wait)) return;
      // A body that registers each rollback ahead of its step has this one for the next step.
      const CallExpr* ahead = registration_in(before.lookup(previous));
      const bool is_void = written_by(*previous) == nullptr;
      if (is_void && ahead != nullptr && releases(*ahead, *previous, *wait)) return;

      const auto report =
          diag(registration->getExprLoc(),
               "a job that is cancelled during the wait above never reaches this line; pass the "
               "release to the wait, as in 'ctx.join(action, solo::%select{dispose|discard}0(f))'")
          << is_named(registration->getDirectCallee(), {"on_discard"});
      if (declared_by(&statement) != nullptr) return;
      for (const FixItHint& hint : ReleaseFix(*previous, *wait, *registration, function).hints()) {
        report << hint;
      }
    });
  }

  /// Whether the cleanup uses what the wait gave or, if that gave nothing, what it worked on.
  static bool releases(const CallExpr& registration, const Stmt& waiting, const CoawaitExpr& wait) {
    const Expr* awaited = origin_of(wait.getOperand());
    const CallExpr* unstoppable = as_unstoppable(awaited);
    if (!can_lose_value(awaited) || (unstoppable != nullptr && has_release(*unstoppable))) {
      return false;
    }
    llvm::SmallPtrSet<const ValueDecl*, 4> acquired;
    if (const ValueDecl* result = written_by(waiting)) {
      acquired.insert(result);
    } else if (unstoppable != nullptr) {
      walk_names(origin_of(unstoppable->getArg(0)), [&](const ValueDecl& name) {
        if (!is_solo_type(name.getType(), {"JobContext"})) acquired.insert(&name);
      });
    }
    bool uses = false;
    walk_names(origin_of(registration.getArg(0)),
               [&](const ValueDecl& name) { uses |= acquired.contains(&name); });
    return uses;
  }
};

}  // namespace solo::lint
