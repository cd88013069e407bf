// Whether what a callable borrows lives as long as the callable does.
#pragma once

#include <clang/AST/ASTLambda.h>
#include <clang/Basic/SourceManager.h>

#include "borrows.hpp"

namespace solo::lint {

/// How long the library may keep a callable.
enum class Kept {
  until_job_ends,  ///< past the body's locals, but not past the job's captures
  by_nursery,      ///< past the locals of its block and of its siblings, and no others
  while_running,   ///< an abandoned action: it keeps the frames of its own job, and no others
  past_return,     ///< an unstarted job, returned to a caller that may run it at once
  indefinitely,    ///< a job of its own
};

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

inline bool is_block(const FunctionDecl& function) {
  return function.getNumParams() == 1 &&
         is_solo_type(function.getParamDecl(0)->getType(), {"Nursery"});
}

inline bool holds_copy(const CXXRecordDecl& closure, const VarDecl& variable) {
  return llvm::any_of(closure.captures(), [&](const LambdaCapture& capture) {
    return capture.getCaptureKind() == LCK_ByCopy &&
           variable_of(capture.getCapturedVar()) == &variable;
  });
}

/// Whether `node` is a call that runs a loop, itself or through a few helpers.
inline bool runs_a_loop(const Stmt& node, int helpers = 2) {
  const auto* call = dyn_cast<CallExpr>(&node);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || as_context_call(call, {"run"}) != nullptr) return false;
  if (is_named(callee, {"run", "run_for", "run_until", "advance", "poll", "exec"})) return true;
  return helpers > 0 && !is_in_solo(callee) && first_in(callee->getBody(), [&](const Stmt& inner) {
                                                 return runs_a_loop(inner, helpers - 1);
                                               }) != nullptr;
}

inline bool declares(const Stmt* node, const VarDecl& variable) {
  const auto* statement = dyn_cast<DeclStmt>(node);
  return statement != nullptr && llvm::is_contained(statement->decls(), &variable);
}

/// The block or statement at whose end `variable` dies, or null.
inline const Stmt* scope_of(const VarDecl& variable) {
  const auto* owner = dyn_cast<FunctionDecl>(variable.getDeclContext());
  if (owner == nullptr) return nullptr;
  if (isa<ParmVarDecl>(variable)) return owner->getBody();
  return first_in(owner->getBody(), [&](const Stmt& node) {
    return llvm::any_of(written_parts(node),
                        [&](const Stmt* part) { return declares(part, variable); });
  });
}

/// Whether a loop is run after `call` while `variable` is in scope, as in `main` or a test.
inline bool outlasts_a_loop(const VarDecl& variable, const CallExpr& call) {
  const SourceManager& sources = variable.getASTContext().getSourceManager();
  return first_in(scope_of(variable), [&](const Stmt& node) {
           return runs_a_loop(node) &&
                  sources.isBeforeInTranslationUnit(call.getBeginLoc(), node.getEndLoc());
         }) != nullptr;
}

/// Whether the borrow is of something that a caller has passed by reference or as a view.
inline bool is_the_callers(const Borrow& borrow) {
  return borrow.of == Borrow::Of::viewed ||
         (isa<ParmVarDecl>(borrow.owner) && borrow.owner->getType()->isReferenceType());
}

/// Whether a caller is likely to pass, as `parameter`, something that dies first.
inline bool invites_short_lives(const VarDecl& parameter, Kept kept) {
  // What the engine passes to a body lasts as long as the job.
  const bool is_of_helper = !isLambdaCallOperator(parameter.getDeclContext());
  const bool outlasts_helpers = kept == Kept::until_job_ends || kept == Kept::by_nursery;
  if (kept != Kept::indefinitely && (!outlasts_helpers || !is_of_helper)) return false;
  const QualType type = parameter.getType();
  return is_view(type) || (type->isReferenceType() && invites_temporaries(type));
}

/// Whether `variable` can die before a child that `function` starts in a nursery.
inline bool dies_before_nursery(const VarDecl& variable, const FunctionDecl& function) {
  const bool is_handle =
      isa<ParmVarDecl>(variable) && is_solo_type(variable.getType(), {"Nursery"});
  if (is_handle && variable.getType()->isReferenceType()) return false;
  for (const FunctionDecl* scope = &function; scope != nullptr;
       scope = dyn_cast<FunctionDecl>(scope->getParent()->getParent())) {
    const bool is_declared_here = variable.getDeclContext() == scope;
    if (is_block(*scope)) {
      const bool is_kept = variable.isInitCapture() ||
                           (is_handle && isa_and_nonnull<CoroutineBodyStmt>(scope->getBody()));
      return is_declared_here && !is_kept;
    }
    if (is_declared_here) return true;
    if (!isLambdaCallOperator(scope)) break;
    if (holds_copy(*cast<CXXMethodDecl>(scope)->getParent(), variable)) return true;
  }
  return false;
}

/// Whether what is borrowed can die before a callable that `call`, in `function`, hands over.
inline bool can_die_first(const Borrow& borrow, Kept kept, const CallExpr& call,
                          const FunctionDecl& function) {
  if (borrow.of == Borrow::Of::temporary) return kept != Kept::while_running;
  if (borrow.of == Borrow::Of::job_object) return kept == Kept::indefinitely;
  const VarDecl& variable = *borrow.owner;
  if (is_the_callers(borrow) && !invites_short_lives(variable, kept)) return false;
  if (kept == Kept::by_nursery) return dies_before_nursery(variable, function);
  if (kept == Kept::past_return) {
    return variable.getDeclContext() == &function && !variable.isInitCapture();
  }
  // The variable reaches the call through each lambda between the two.
  bool is_outside_the_job = false;
  for (const DeclContext* scope = &function; isLambdaCallOperator(scope);
       scope = scope->getParent()->getParent()) {
    const auto& lambda = cast<CXXMethodDecl>(*scope);
    // All that a nursery's block starts, but for unattended work, ends before what is outside it.
    const bool is_outside_a_block =
        is_block(lambda) && (scope != variable.getDeclContext() || variable.isInitCapture());
    if (is_outside_a_block && kept != Kept::indefinitely && !as_solo_call(&call, {"unattended"})) {
      return false;
    }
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
