// solo-blanket-ignore-failure: `ignore_failure()` where it hides errors that nothing else shows.
#pragma once

#include "function_check.hpp"
#include "handles.hpp"
#include "job_options.hpp"

namespace solo::lint {

/// The function or lambda that `expr` names, with its body, or null.
inline const FunctionDecl* definition_of(const Expr* expr) {
  const Expr* origin = origin_of(expr);
  if (const auto* lambda = dyn_cast_or_null<LambdaExpr>(origin)) return lambda->getCallOperator();
  const auto* name = dyn_cast_or_null<DeclRefExpr>(origin);
  const auto* function = name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
  return function != nullptr ? function->getDefinition() : nullptr;
}

/// Whether the job that `maker` gives has an `if_failed` that may put the error into the state.
inline bool shows_failure(const CallExpr& maker, int helpers = 2) {
  const FunctionDecl* callee = maker.getDirectCallee();
  if (callee == nullptr) return false;
  if (!is_in_solo(callee)) {
    return helpers > 0 && first_in(callee->getBody(), [&](const Stmt& node) {
                            const auto* call = dyn_cast<CallExpr>(&node);
                            return call != nullptr && is_solo_type(call->getType(), {"AnyJob"}) &&
                                   shows_failure(*call, helpers - 1);
                          }) != nullptr;
  }
  const Expr* handler = option_among(arguments_of(maker), "if_failed");
  if (handler == nullptr || isa<CXXDefaultInitExpr>(handler) || !handler->getBeginLoc().isValid()) {
    return false;
  }
  const auto* made = dyn_cast<CXXConstructExpr>(unwrap(handler));
  if (made != nullptr && made->getNumArgs() == 0) return false;
  const FunctionDecl* definition = definition_of(handler);
  return definition == nullptr || definition->getNumParams() != 2 ||
         definition->getParamDecl(1)->isReferenced();
}

/// The variable of the job whose value `statement` awaits before it does anything else, or null.
inline const ValueDecl* awaited_first_by(const Stmt& statement) {
  const Expr* expr = dyn_cast<Expr>(&statement);
  if (const VarDecl* variable = declared_by(&statement)) expr = variable->getInit();
  if (const auto* exit = dyn_cast<CoreturnStmt>(&statement)) expr = exit->getOperand();
  const auto* wait = dyn_cast_or_null<CoawaitExpr>(unwrap(expr));
  if (wait == nullptr) return nullptr;
  const CallExpr* value = as_handle_call(unwrap(wait->getOperand()), {"value"});
  return name_in(value != nullptr ? object_of(*value) : wait->getOperand());
}

class BlanketIgnore final : public UserCodeCheck {
 public:
  using UserCodeCheck::UserCodeCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    walk_statements(function, [&](const Stmt* previous, const Stmt& statement) {
      if (const CallExpr* ignore = as_handle_call(as_expression(previous), {"ignore_failure"})) {
        inspect_before_wait(*ignore, statement, function);
      }
      if (const CallExpr* ignore = as_handle_call(as_expression(&statement), {"ignore_failure"})) {
        inspect_in_hook(*ignore, function);
        inspect_unread(*ignore, function);
      }
    });
  }

  void inspect_before_wait(const CallExpr& ignore, const Stmt& next, const FunctionDecl& function) {
    const ValueDecl* job = name_in(object_of(ignore));
    if (job == nullptr || awaited_first_by(next) != job) return;
    const auto report =
        diag(ignore.getExprLoc(),
             "the wait below observes this job, so 'ignore_failure' hides only the errors that "
             "the wait does not deliver; remove it");
    const Editor editor(function);
    if (editor.may_edit({&ignore})) report << editor.removal(ignore);
  }

  void inspect_in_hook(const CallExpr& ignore, const FunctionDecl& function) {
    const auto* hook = dyn_cast<CXXMethodDecl>(&function);
    if (hook == nullptr || llvm::none_of(hook->overridden_methods(), is_in_solo) ||
        !isa_and_nonnull<ParmVarDecl>(name_in(object_of(ignore)))) {
      return;
    }
    // Anything but a plain call before it may choose the jobs.
    for (const Stmt* statement : hook->getBody()->children()) {
      if (!isa<Expr, DeclStmt>(statement)) return;
      if (as_expression(statement) != &ignore) continue;
      diag(ignore.getExprLoc(),
           "this ignores the failure of every job, bugs included; name the errors that need no "
           "answer in 'is_expected_error', or answer in 'on_unanswered'");
    }
  }

  void inspect_unread(const CallExpr& ignore, const FunctionDecl& function) {
    const ValueDecl* job = name_in(object_of(ignore));
    if (job != nullptr &&
        (job->getDeclContext() != &function || has_other_reader(*job, ignore, function))) {
      return;
    }
    // Any other handle may have copies, and readers, elsewhere.
    const auto* maker = dyn_cast_or_null<CallExpr>(origin_of(object_of(ignore)));
    if (maker == nullptr || !maker->isPRValue() || shows_failure(*maker)) return;
    diag(ignore.getExprLoc(),
         "nothing reads this job's outcome, so 'ignore_failure' hides its bugs too; name the "
         "errors that need no answer in 'is_expected_error'");
  }
};

}  // namespace solo::lint
