// solo-dangling-capture: a callable that the library keeps borrows a local that dies first.
#pragma once

#include <optional>

#include "borrowing.hpp"
#include "function_check.hpp"

namespace solo::lint {

/// Visits the lambdas that `value` hands over: itself, those among its options, and those of the
/// unstarted job that it is.
inline void for_each_callable(const Expr* value,
                              llvm::function_ref<void(const LambdaExpr&)> visit) {
  const Expr* origin = origin_of(value);
  if (const auto* lambda = dyn_cast_or_null<LambdaExpr>(origin)) {
    visit(*lambda);
  } else if (const auto* options = dyn_cast_or_null<InitListExpr>(origin)) {
    for (const Expr* option : options->inits()) for_each_callable(option, visit);
  } else if (const auto* maker = as_solo_call(origin, {"job", "child", "deferred"})) {
    for (const Expr* argument : maker->arguments()) for_each_callable(argument, visit);
  }
}

/// Whether `function` awaits the job that `call` returns, or its `value()` or `done()`.
inline bool awaits(const FunctionDecl& function, const CallExpr& call) {
  return first_in(function.getBody(), [&](const Stmt& node) {
           const auto* wait = dyn_cast<CoawaitExpr>(&node);
           if (wait == nullptr) return false;
           const Expr* job = unwrap(wait->getOperand());
           if (const auto* getter = dyn_cast_or_null<CXXMemberCallExpr>(
                   as_solo_call(job, {"value", "done", "cancel"}))) {
             job = getter->getImplicitObjectArgument();
           }
           return origin_of(job) == &call;
         }) != nullptr;
}

/// Whether `function` uses the remover that `call` returns.
inline bool uses_remover(const FunctionDecl& function, const CallExpr& call) {
  return first_in(function.getBody(), [&](const Stmt& node) {
           return variable_named_by(&node) != nullptr && origin_of(cast<Expr>(&node)) == &call;
         }) != nullptr;
}

/// Whether `function` calls `ignore()` on the future that `call` returns, and never awaits it.
inline bool ignores(const FunctionDecl& function, const CallExpr& call) {
  const auto is_ignoring = [&](const Stmt& node) {
    const auto* ignore = dyn_cast_or_null<CXXMemberCallExpr>(as_solo_call(&node, {"ignore"}));
    return ignore != nullptr && origin_of(ignore->getImplicitObjectArgument()) == &call;
  };
  return first_in(function.getBody(), is_ignoring) != nullptr && !awaits(function, call);
}

/// Whether `function` gives the result of `call` to `with_timeout`, after which it goes on.
inline bool limits_time_of(const FunctionDecl& function, const CallExpr& call) {
  return first_in(function.getBody(), [&](const Stmt& node) {
           const auto* timed = as_solo_call(&node, {"with_timeout"});
           return timed != nullptr && origin_of(timed->getArg(1)) == &call;
         }) != nullptr;
}

/// How long `call` keeps its callables, if that can be longer than `function` runs.
inline std::optional<Kept> keeping_of(const CallExpr& call, const FunctionDecl& function) {
  if (as_solo_call(&call, {"enqueue", "enqueue_job", "spawn", "then", "collect", "accumulate"})) {
    return Kept::indefinitely;
  }
  if (is_method_of(call, "Loop", "post") ||
      (as_solo_call(&call, {"each"}) && !isa<CXXMemberCallExpr>(call) && !awaits(function, call))) {
    return Kept::indefinitely;
  }
  if (as_context_call(&call, {"abandonable"})) {
    return limits_time_of(function, call) ? Kept::until_job_ends : Kept::while_running;
  }
  if (as_context_call(&call, {"start", "on_dispose", "on_discard", "unattended"}) ||
      as_solo_call(&call, {"dispose", "discard"}) ||
      (as_context_call(&call, {"run", "run_all", "race"}) && ignores(function, call)) ||
      (as_context_call(&call, {"each"}) && !awaits(function, call)) ||
      (as_context_call(&call, {"on_cancel"}) && !uses_remover(function, call))) {
    return Kept::until_job_ends;
  }
  return std::nullopt;
}

/// The unstarted job that `node` returns to the caller, or null.
inline const CallExpr* returned_job(const Stmt& node) {
  const auto* exit = dyn_cast<ReturnStmt>(&node);
  return exit != nullptr ? as_solo_call(origin_of(exit->getRetValue()), {"job", "deferred"})
                         : nullptr;
}

class DanglingCapture final : public FunctionCheck {
 public:
  using FunctionCheck::FunctionCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    const auto inspect_call = [&](const CallExpr& call, Kept kept) {
      const auto inspect_lambda = [&](const LambdaExpr& lambda) {
        for (const LambdaCapture& capture : lambda.captures()) {
          const VarDecl* variable = borrowed_by(capture);
          if (variable == nullptr || !can_die_first(*variable, kept, call, function)) continue;
          diag(capture.getLocation(),
               "%0 is borrowed by a callable given to '%1', which can outlive it; capture it by "
               "value%select{| or create it with 'ctx.make<T>()'}2")
              << capture.getCapturedVar() << call.getDirectCallee()->getName()
              << (kept == Kept::until_job_ends);
          diag(variable->getLocation(), "declared here", DiagnosticIDs::Note);
        }
      };
      for (const Expr* argument : call.arguments()) for_each_callable(argument, inspect_lambda);
    };
    walk(function.getBody(), [&](const Stmt& node) {
      if (const auto* call = dyn_cast<CallExpr>(&node)) {
        if (const auto kept = keeping_of(*call, function)) inspect_call(*call, *kept);
      } else if (const auto* job = returned_job(node)) {
        inspect_call(*job, Kept::past_return);
      }
    });
  }
};

}  // namespace solo::lint
