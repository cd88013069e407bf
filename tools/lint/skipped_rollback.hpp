// solo-skipped-rollback: `catch (...) { undo(); throw; }` round a wait misses a cancellation.
#pragma once

#include "function_check.hpp"
#include "syntax.hpp"

namespace solo::lint {

inline bool is_cancellable_wait(const Stmt& node) {
  const auto* wait = dyn_cast<CoawaitExpr>(&node);
  return wait != nullptr &&
         as_context_call(origin_of(wait->getOperand()), {"uncancellable"}) == nullptr;
}

inline bool is_rethrow(const Stmt& node) {
  const auto* thrown = dyn_cast<CXXThrowExpr>(&node);
  return thrown != nullptr && thrown->getSubExpr() == nullptr;
}

inline bool does_work(const Stmt* statement) {
  const auto* expr = dyn_cast<Expr>(statement);
  return !is_rethrow(*statement) && as_context_call(unwrap(expr), {"log"}) == nullptr;
}

inline bool is_rollback(const CXXCatchStmt& handler) {
  const Stmt* block = handler.getHandlerBlock();
  return handler.getExceptionDecl() == nullptr && first_in(block, is_rethrow) != nullptr &&
         llvm::any_of(written_parts(*block), does_work);
}

class SkippedRollback final : public FunctionCheck {
 public:
  using FunctionCheck::FunctionCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    // Other libraries' coroutines are cancelled by an exception, which the handler does see.
    if (!is_solo_type(function.getReturnType(), {"Task", "Stream"})) return;
    walk(function.getBody(), [&](const Stmt& node) {
      const auto* attempt = dyn_cast<CXXTryStmt>(&node);
      if (attempt == nullptr) return;
      const CXXCatchStmt* last_handler = attempt->getHandler(attempt->getNumHandlers() - 1);
      const Stmt* wait = first_in(attempt->getTryBlock(), is_cancellable_wait);
      if (wait == nullptr || !is_rollback(*last_handler)) return;
      diag(last_handler->getCatchLoc(),
           "a cancelled job stops at its wait without an exception, so this rollback is skipped; "
           "register it with 'ctx.on_discard'");
      diag(wait->getBeginLoc(), "the job can stop here", DiagnosticIDs::Note);
    });
  }
};

}  // namespace solo::lint
