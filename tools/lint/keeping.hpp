// How long a call of the library keeps what it is given.
#pragma once

#include <optional>

#include "lifespans.hpp"

namespace solo::lint {

/// The wait in `function` for the job or future that `call` returns, or null.
inline const Stmt* wait_for(const CallExpr& call, const FunctionDecl& function) {
  return first_in(function.getBody(), [&](const Stmt& node) {
    const auto* wait = dyn_cast<CoawaitExpr>(&node);
    if (wait == nullptr) return false;
    const Expr* job = unwrap(wait->getOperand());
    if (const CallExpr* getter = as_solo_call(job, {"value", "done", "cancel"})) {
      job = object_of(*getter);
    }
    return origin_of(job) == &call;
  });
}

/// Whether `function` uses the remover that `call` returns.
inline bool uses_remover(const FunctionDecl& function, const CallExpr& call) {
  return first_in(function.getBody(), [&](const Stmt& node) {
           return variable_named_by(&node) != nullptr && origin_of(cast<Expr>(&node)) == &call;
         }) != nullptr;
}

/// Whether `call` is a statement of `function`, which so drops its result.
inline bool is_dropped(const CallExpr& call, const FunctionDecl& function) {
  const auto is_the_call = [&](const Stmt* part) { return unwrap(dyn_cast<Expr>(part)) == &call; };
  return first_in(function.getBody(), [&](const Stmt& node) {
           return isa<CompoundStmt>(node) && llvm::any_of(node.children(), is_the_call);
         }) != nullptr;
}

/// What `node` adds to a container, or null.
inline const Expr* appended_by(const Stmt& node) {
  const auto* call = dyn_cast<CXXMemberCallExpr>(&node);
  const bool appends = call != nullptr && call->getNumArgs() == 1 &&
                       is_named(call->getDirectCallee(), {"push_back", "emplace_back", "append"});
  return appends ? call->getArg(0) : nullptr;
}

/// Whether `function` ignores or returns the future from `call`, or puts it among others.
inline bool sets_aside(const CallExpr& call, const FunctionDecl& function) {
  return first_in(function.getBody(), [&](const Stmt& node) {
           const Expr* future = appended_by(node);
           if (const CallExpr* ignore = as_solo_call(&node, {"ignore"}))
             future = object_of(*ignore);
           if (const auto* exit = dyn_cast<ReturnStmt>(&node)) future = exit->getRetValue();
           return future != nullptr && origin_of(future) == &call;
         }) != nullptr;
}

/// Whether `node` can make a body return or throw. Running out of memory does not count, and nor
/// does a cancellation at a wait, which keeps the locals until the children have ended.
inline bool can_leave(const Stmt& node) {
  if (isa<CXXThrowExpr, CoreturnStmt>(node)) return true;
  if (const auto* wait = dyn_cast<CoawaitExpr>(&node)) {
    return as_solo_call(unwrap(wait->getOperand()), {"sleep", "sleep_until", "yield"}) == nullptr;
  }
  const auto* call = dyn_cast<CallExpr>(&node);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr) return call != nullptr;
  const auto* type = callee->getType()->getAs<FunctionProtoType>();
  if (type == nullptr || isNoexceptExceptionSpec(type->getExceptionSpecType()) ||
      callee->isTrivial() || callee->isExternC() || is_lazy(callee->getReturnType())) {
    return false;
  }
  if (is_in_solo(callee)) {
    return is_named(callee, {"check", "state", "state_as", "emit", "set_state", "update", "run",
                             "run_all", "race", "start", "each"});
  }
  return !is_named(outermost_namespace(callee), {"std", "__gnu_cxx"}) ||
         is_named(callee, {"at", "value", "stoi", "stol", "stod", "rethrow_exception"});
}

/// What can end the body after `call` has started a child and before `wait` is reached, or null.
inline const Stmt* exit_between(const CallExpr& call, const Stmt& wait,
                                const FunctionDecl& function) {
  const SourceManager& sources = function.getASTContext().getSourceManager();
  return first_in(function.getBody(), [&](const Stmt& node) {
    return can_leave(node) &&
           sources.isBeforeInTranslationUnit(call.getEndLoc(), node.getBeginLoc()) &&
           sources.isBeforeInTranslationUnit(node.getEndLoc(), wait.getBeginLoc());
  });
}

struct Keeping {
  Kept kept;
  /// If a child is awaited, the way out of the body that comes first.
  const Stmt* exit = nullptr;
};

/// The same as `keeping_of`, for a call that starts children.
inline std::optional<Keeping> keeping_of_children(const CallExpr& call,
                                                  const FunctionDecl& function) {
  if (const Stmt* wait = wait_for(call, function)) {
    const Stmt* exit = exit_between(call, *wait, function);
    return exit != nullptr ? std::optional(Keeping{Kept::until_job_ends, exit}) : std::nullopt;
  }
  if (as_solo_call(&call, {"each"}) || sets_aside(call, function)) {
    return Keeping{Kept::until_job_ends};
  }
  return std::nullopt;
}

/// How long `call` keeps its arguments, if that can be longer than `function` runs.
inline std::optional<Keeping> keeping_of(const CallExpr& call, const FunctionDecl& function) {
  if (as_context_call(&call, {"run", "run_all", "race", "each"})) {
    return keeping_of_children(call, function);
  }
  if (as_solo_call(&call, {"enqueue", "enqueue_job", "spawn", "then", "collect", "accumulate"}) ||
      is_method_of(call, "Loop", "post") ||
      (is_method_of(call, "Remote", "call") && is_dropped(call, function)) ||
      (as_solo_call(&call, {"when_finished", "when_cancelled"}) && is_dropped(call, function)) ||
      (as_solo_call(&call, {"each"}) && wait_for(call, function) == nullptr)) {
    return Keeping{Kept::indefinitely};
  }
  if (is_method_of(call, "Nursery", "start")) return Keeping{Kept::by_nursery};
  if (as_context_call(&call, {"abandonable"})) return Keeping{Kept::while_running};
  if (as_context_call(&call, {"start", "on_dispose", "on_discard", "unattended"}) ||
      as_solo_call(&call, {"dispose", "discard"}) ||
      (as_context_call(&call, {"on_cancel"}) && !uses_remover(function, call))) {
    return Keeping{Kept::until_job_ends};
  }
  return std::nullopt;
}

}  // namespace solo::lint
