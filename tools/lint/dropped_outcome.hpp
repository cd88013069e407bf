// solo-dropped-outcome: `done()` observes a failure, and nobody looks at what it gives.
#pragma once

#include "function_check.hpp"
#include "handles.hpp"

namespace solo::lint {

/// The call of `done()` whose outcome `expr` is, by a wait or by a loop's `run`, or null.
inline const CallExpr* outcome_source(const Expr* expr) {
  const Expr* future = nullptr;
  if (const auto* wait = dyn_cast_or_null<CoawaitExpr>(expr)) future = wait->getOperand();
  const CallExpr* run = as_solo_call(expr, {"run"});
  if (run != nullptr && run->getNumArgs() == 1) future = run->getArg(0);
  return as_handle_call(unwrap(future), {"done"});
}

/// The statements that `node` runs without braces round them.
inline llvm::SmallVector<const Stmt*> bare_statements(const Stmt& node) {
  if (const auto* choice = dyn_cast<IfStmt>(&node)) return {choice->getThen(), choice->getElse()};
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(&node)) return {loop->getBody()};
  if (const auto* loop = dyn_cast<ForStmt>(&node)) return {loop->getBody()};
  if (const auto* loop = dyn_cast<WhileStmt>(&node)) return {loop->getBody()};
  if (const auto* label = dyn_cast<SwitchCase>(&node)) return {label->getSubStmt()};
  return {};
}

class DroppedOutcome final : public UserCodeCheck {
 public:
  using UserCodeCheck::UserCodeCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    walk_statements(function, [&](const Stmt* previous, const Stmt& statement) {
      inspect_statement(previous, &statement, function);
    });
    walk(function.getBody(), [&](const Stmt& node) {
      for (const Stmt* bare : bare_statements(node)) inspect_statement(nullptr, bare, function);
    });
  }

  void inspect_statement(const Stmt* previous, const Stmt* statement,
                         const FunctionDecl& function) {
    const VarDecl* kept = declared_by(statement);
    if (kept != nullptr && (kept->isReferenced() || kept->hasAttr<UnusedAttr>())) return;
    const Expr* dropped = kept != nullptr ? unwrap(kept->getInit()) : as_expression(statement);
    const CallExpr* done = outcome_source(dropped);
    if (done == nullptr) return;
    const ValueDecl* job = name_in(object_of(*done));
    if (job != nullptr && has_other_reader(*job, *done, function)) return;

    const auto report = diag(
        done->getExprLoc(),
        "this outcome is dropped, and with it any failure of the job; look at it, await the job "
        "itself, or await what 'cancel()' returns");
    // The end of a cancelled job can be awaited without observing it.
    const CallExpr* cancel = as_handle_call(as_expression(previous), {"cancel"});
    const Editor editor(function);
    if (job != nullptr && kept == nullptr && cancel != nullptr &&
        name_in(object_of(*cancel)) == job && cancel->getArg(0)->isDefaultArgument() &&
        editor.may_edit({previous, done})) {
      report << editor.removal(*previous)
             << FixItHint::CreateReplacement(done->getExprLoc(), "cancel");
    }
  }
};

}  // namespace solo::lint
