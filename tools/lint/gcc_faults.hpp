// solo-gcc12-double-destruction and solo-gcc-eager-operand: what g++ miscompiles in an expression
// that holds a wait. It makes all of the expression's temporaries first, in the coroutine's frame,
// and does all of its waits, whatever was to have guarded them.
#pragma once

#include "function_check.hpp"

namespace solo::lint {

/// The parts that are evaluated with `node`, which include captures and default arguments.
inline llvm::SmallVector<const Stmt*> evaluated_parts(const Stmt& node) {
  if (const auto* given = dyn_cast<CXXDefaultArgExpr>(&node)) return {given->getExpr()};
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(node)) return {};
  const auto* lambda = dyn_cast<LambdaExpr>(&node);
  if (lambda == nullptr) return written_parts(node);
  llvm::SmallVector<const Stmt*> parts(lambda->capture_inits());
  llvm::erase(parts, nullptr);
  return parts;
}

inline bool evaluates(const Stmt& root, llvm::function_ref<bool(const Stmt&)> wanted) {
  return wanted(root) || llvm::any_of(evaluated_parts(root),
                                      [&](const Stmt* part) { return evaluates(*part, wanted); });
}

inline bool has_wait(const Stmt& root) {
  return evaluates(root, [](const Stmt& node) { return isa<CoroutineSuspendExpr>(node); });
}

/// Whether evaluating `root` when it should have been skipped could do harm.
inline bool has_effects(const Stmt& root, const ASTContext& context) {
  return evaluates(root, [&](const Stmt& node) {
    if (const auto* call = dyn_cast<CallExpr>(&node)) return !call->isEvaluatable(context);
    if (const auto* member = dyn_cast<MemberExpr>(&node)) {
      return member->isArrow() && !isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts());
    }
    const auto* unary = dyn_cast<UnaryOperator>(&node);
    return isa<CoroutineSuspendExpr, ArraySubscriptExpr>(node) ||
           (unary != nullptr &&
            (unary->getOpcode() == UO_Deref || unary->isIncrementDecrementOp()));
  });
}

/// Looks at each full expression that holds a wait.
class WaitingExpressionCheck : public FunctionCheck {
 public:
  using FunctionCheck::FunctionCheck;

 protected:
  const ASTContext* context_ = nullptr;

 private:
  /// `statement` is the one that `expr` is a part of.
  virtual void inspect_waiting(const Expr& expr, const Stmt& statement) = 0;

  void inspect(const FunctionDecl& function) final {
    context_ = &function.getASTContext();
    walk(function.getBody(), [&](const Stmt& statement) {
      if (isa<Expr>(statement)) return;
      for (const Stmt* part : written_parts(statement)) {
        if (isa<Expr>(part) && has_wait(*part)) inspect_waiting(*cast<Expr>(part), statement);
      }
    });
  }
};

class DoubleDestruction final : public WaitingExpressionCheck {
 public:
  using WaitingExpressionCheck::WaitingExpressionCheck;

 private:
  static bool has_owning_member(QualType type) {
    const auto* record = type->getAsCXXRecordDecl();
    if (record == nullptr) return type->isArrayType() && type.isDestructedType();
    return llvm::any_of(record->fields(),
                        [](const FieldDecl* field) { return field->getType().isDestructedType(); });
  }

  static bool makes_owning_aggregate(const Expr& expr) {
    const auto* list = dyn_cast<InitListExpr>(&expr);
    const bool makes =
        list != nullptr ? !list->isTransparent() : isa<LambdaExpr, CXXParenListInitExpr>(expr);
    return makes && has_owning_member(expr.getType());
  }

  bool is_harmful_choice(const Expr& expr) const {
    const auto* choice = dyn_cast<ConditionalOperator>(&expr);
    return choice != nullptr && choice->isPRValue() && choice->getType()->isRecordType() &&
           (choice->getType().isDestructedType() ||
            has_effects(*choice->getTrueExpr(), *context_) ||
            has_effects(*choice->getFalseExpr(), *context_));
  }

  void inspect_waiting(const Expr& expr, const Stmt& /*statement*/) override {
    inspect_part(expr, {});
  }

  /// `call` is set inside a default argument, which is reported where it is used.
  void inspect_part(const Stmt& node, SourceLocation call) {
    const auto* expr = dyn_cast<Expr>(&node);
    if (expr != nullptr && makes_owning_aggregate(*expr)) {
      diag(call.isValid() ? call : expr->getBeginLoc(),
           "g++ 12 destroys what this %select{aggregate|lambda}0 owns twice, since it is made in "
           "the same expression as a wait; bind it, or the wait's result, to a variable first")
          << isa<LambdaExpr>(expr);
      return;
    }
    if (expr != nullptr && is_harmful_choice(*expr)) {
      diag(expr->getExprLoc(),
           "g++ 12 runs both arms of this ?: and copies the bytes of the result, since it is in "
           "the same expression as a wait; use 'if', or bind it to a variable first");
    }
    if (const auto* given = dyn_cast<CXXDefaultArgExpr>(&node); given && call.isInvalid()) {
      call = given->getUsedLocation();
    }
    for (const Stmt* part : evaluated_parts(node)) inspect_part(*part, call);
  }
};

class EagerOperand final : public WaitingExpressionCheck {
 public:
  using WaitingExpressionCheck::WaitingExpressionCheck;

 private:
  /// `expr` without what g++ sees through when it turns an operator into an `if`.
  static const Expr* core_of(const Expr* expr) {
    expr = expr->IgnoreParenImpCasts()->IgnoreImplicit()->IgnoreParens();
    if (const auto* unary = dyn_cast<UnaryOperator>(expr); unary && unary->getOpcode() == UO_LNot) {
      return core_of(unary->getSubExpr());
    }
    const auto* binary = dyn_cast<BinaryOperator>(expr);
    return binary != nullptr && binary->getOpcode() == BO_Assign ? core_of(binary->getRHS()) : expr;
  }

  static const Expr* condition_of(const Stmt& statement) {
    if (const auto* loop = dyn_cast<WhileStmt>(&statement)) return loop->getCond();
    if (const auto* loop = dyn_cast<DoStmt>(&statement)) return loop->getCond();
    if (const auto* loop = dyn_cast<ForStmt>(&statement)) return loop->getCond();
    if (const auto* branch = dyn_cast<SwitchStmt>(&statement)) return branch->getCond();
    const auto* branch = dyn_cast<IfStmt>(&statement);
    return branch != nullptr ? branch->getCond() : nullptr;
  }

  void inspect_waiting(const Expr& expr, const Stmt& statement) override {
    const bool is_condition = condition_of(statement) == &expr;
    if (isa<CoreturnStmt>(statement) ||
        (is_condition && (!isa<IfStmt>(statement) || isa<ConditionalOperator>(core_of(&expr))))) {
      inspect_part(expr);
    } else {
      inspect_whole(expr);
    }
  }

  /// g++ keeps the guard of a `?:` here, and of a `&&` or `||` that waits on its right.
  void inspect_whole(const Expr& expr) {
    if (!has_wait(expr)) return;
    const Expr* core = core_of(&expr);
    const auto* logical = dyn_cast<BinaryOperator>(core);
    if (const auto* choice = dyn_cast<ConditionalOperator>(core)) {
      if (has_wait(*choice->getCond())) inspect_part(*choice->getCond());
      inspect_whole(*choice->getTrueExpr());
      inspect_whole(*choice->getFalseExpr());
    } else if (logical != nullptr && logical->isLogicalOp() && has_wait(*logical->getRHS())) {
      inspect_part(*logical->getLHS());
      inspect_part(*logical->getRHS());
    } else {
      inspect_part(expr);
    }
  }

  void inspect_part(const Stmt& node) {
    const auto* logical = dyn_cast<BinaryOperator>(&node);
    const auto* choice = dyn_cast<ConditionalOperator>(&node);
    if ((logical != nullptr && logical->isLogicalOp() && is_hoisted(*logical->getRHS())) ||
        (choice != nullptr &&
         (is_hoisted(*choice->getTrueExpr()) || is_hoisted(*choice->getFalseExpr())))) {
      diag(cast<Expr>(node).getExprLoc(),
           "g++ does the waits and makes the temporaries that this operator should skip, since it "
           "is in the same expression as a wait; use 'if', and give the wait a statement of its "
           "own");
      return;
    }
    for (const Stmt* part : evaluated_parts(node)) inspect_part(*part);
  }

  bool is_hoisted(const Expr& operand) const {
    return has_wait(operand) || evaluates(operand, [&](const Stmt& node) {
             const auto* call = dyn_cast<CallExpr>(&node);
             const auto is_object = [&](const Expr* given) {
               return given->isPRValue() && given->getType()->isRecordType() &&
                      has_effects(*given, *context_);
             };
             return (isa<MaterializeTemporaryExpr>(node) && has_effects(node, *context_)) ||
                    (call != nullptr && llvm::any_of(call->arguments(), is_object));
           });
  }
};

}  // namespace solo::lint
