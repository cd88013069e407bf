// What a lambda borrows, and whether that lives as long as the callable does.
#pragma once

#include <clang/AST/ASTLambda.h>
#include <clang/Basic/SourceManager.h>

#include "syntax.hpp"

namespace solo::lint {

/// How long the library may keep a callable.
enum class Kept {
  until_job_ends,  ///< past the body's locals, but not past the job's captures
  while_running,   ///< an abandoned action: it keeps the frames of its own job, and no others
  past_return,     ///< an unstarted job, returned to a caller that may run it at once
  indefinitely,    ///< a job of its own
};

/// The variable of which `expr` names all or a field.
inline const VarDecl* object_named_by(const Expr* expr) {
  expr = expr->IgnoreParenImpCasts();
  const auto* member = dyn_cast<MemberExpr>(expr);
  if (member == nullptr) return variable_named_by(expr);
  const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
  const bool is_inside =
      field != nullptr && !member->isArrow() && !field->getType()->isReferenceType();
  return is_inside ? object_named_by(member->getBase()) : nullptr;
}

/// The local variable or parameter behind `variable`, which may be a reference.
inline const VarDecl* storage_of(const VarDecl* variable) {
  if (variable == nullptr || !variable->hasLocalStorage()) return nullptr;
  if (isa<ParmVarDecl>(variable) || !variable->getType()->isReferenceType()) return variable;
  const Expr* target = variable->getInit();
  if (target == nullptr) return nullptr;
  if (const auto* full = dyn_cast<FullExpr>(target)) target = full->getSubExpr();
  if (isa<MaterializeTemporaryExpr>(target)) return variable;
  const VarDecl* object = object_named_by(target);
  return object == variable ? nullptr : storage_of(object);
}

/// Whether callers are likely to pass a temporary for a reference of this type. What cannot be
/// copied, or has virtual functions, is taken to be a long-lived service.
inline bool invites_temporaries(QualType reference) {
  if (reference->isRValueReferenceType()) return true;
  const QualType type = reference.getNonReferenceType();
  if (!type.isConstQualified()) return false;
  const auto* record = type->getAsCXXRecordDecl();
  if (record == nullptr) return true;
  if (!record->hasDefinition() || record->isPolymorphic()) return false;
  return record->hasSimpleCopyConstructor() ||
         llvm::any_of(record->ctors(), [](const CXXConstructorDecl* constructor) {
           return constructor->isCopyConstructor() && !constructor->isDeleted();
         });
}

inline bool is_body(const FunctionDecl& function) {
  return function.getNumParams() > 0 &&
         is_solo_type(function.getParamDecl(0)->getType(), {"JobContext"});
}

inline bool holds_copy(const CXXRecordDecl& closure, const VarDecl& variable) {
  return llvm::any_of(closure.captures(), [&](const LambdaCapture& capture) {
    return capture.getCaptureKind() == LCK_ByCopy &&
           variable_of(capture.getCapturedVar()) == &variable;
  });
}

inline bool runs_a_loop(const Stmt& node) {
  const auto* call = dyn_cast<CallExpr>(&node);
  return call != nullptr && as_context_call(call, {"run"}) == nullptr &&
         is_named(call->getDirectCallee(), {"run", "run_for", "advance", "poll", "exec"});
}

inline bool declares(const Stmt* node, const VarDecl& variable) {
  const auto* statement = dyn_cast<DeclStmt>(node);
  return statement != nullptr && llvm::is_contained(statement->decls(), &variable);
}

/// Whether a loop is run after `call` while `variable` is in scope, as in `main` or a test.
inline bool outlasts_a_loop(const VarDecl& variable, const CallExpr& call) {
  const auto* owner = dyn_cast<FunctionDecl>(variable.getDeclContext());
  if (owner == nullptr) return false;
  const Stmt* scope = owner->getBody();
  if (!isa<ParmVarDecl>(variable)) {
    scope = first_in(scope, [&](const Stmt& node) {
      return llvm::any_of(written_parts(node),
                          [&](const Stmt* part) { return declares(part, variable); });
    });
  }
  const SourceManager& sources = variable.getASTContext().getSourceManager();
  return first_in(scope, [&](const Stmt& node) {
           return runs_a_loop(node) &&
                  sources.isBeforeInTranslationUnit(call.getBeginLoc(), node.getEndLoc());
         }) != nullptr;
}

/// The local variable or parameter that `capture` refers or points to, or null.
inline const VarDecl* borrowed_by(const LambdaCapture& capture) {
  if (!capture.capturesVariable()) return nullptr;
  const VarDecl* variable = variable_of(capture.getCapturedVar());
  if (capture.getCaptureKind() == LCK_ByRef) return storage_of(variable);
  if (variable == nullptr || !variable->isInitCapture()) return nullptr;
  const auto* address = dyn_cast_or_null<UnaryOperator>(unwrap(variable->getInit()));
  const bool is_address = address != nullptr && address->getOpcode() == UO_AddrOf;
  return is_address ? storage_of(object_named_by(address->getSubExpr())) : nullptr;
}

/// Whether `variable` can die before a callable that `call`, in `function`, hands to the library.
inline bool can_die_first(const VarDecl& variable, Kept kept, const CallExpr& call,
                          const FunctionDecl& function) {
  const QualType type = variable.getType();
  if (isa<ParmVarDecl>(variable) && type->isReferenceType() &&
      (kept != Kept::indefinitely || !invites_temporaries(type))) {
    return false;
  }
  if (kept == Kept::past_return) {
    return variable.getDeclContext() == &function && !variable.isInitCapture();
  }
  // The variable reaches the call through each lambda between the two.
  bool is_outside_the_job = false;
  for (const DeclContext* scope = &function; isLambdaCallOperator(scope);
       scope = scope->getParent()->getParent()) {
    const auto& lambda = cast<CXXMethodDecl>(*scope);
    if (holds_copy(*lambda.getParent(), variable)) {
      if (kept == Kept::until_job_ends) return !is_body(lambda);
      return kept == Kept::indefinitely || is_outside_the_job;
    }
    if (scope == variable.getDeclContext()) break;
    if (!is_body(lambda)) continue;
    if (kept == Kept::until_job_ends) return false;  // that body's own capture is judged instead
    is_outside_the_job = true;
  }
  if (kept == Kept::until_job_ends) return true;
  return (kept == Kept::indefinitely || is_outside_the_job) && !outlasts_a_loop(variable, call);
}

}  // namespace solo::lint
