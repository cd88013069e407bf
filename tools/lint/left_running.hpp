// What is borrowed by work that goes on after the wait for it has ended.
#pragma once

#include "lifespans.hpp"

namespace solo::lint {

/// Finds what `ctx.abandonable` borrows in an action, also inside the helpers that it calls.
class AbandonedBorrows {
 public:
  void in_action(const Expr* action, OnBorrow found) {
    const Expr* origin = origin_of(action);
    if (const auto* lambda = dyn_cast_or_null<LambdaExpr>(origin)) {
      in_lambda(*lambda->getCallOperator(), found);
    } else if (const auto* call = dyn_cast_or_null<CallExpr>(origin)) {
      in_call(*call, found);
      if (as_solo_call(call, {"retry", "join"})) {
        for (const Expr* inner : call->arguments()) in_action(inner, found);
      }
    }
  }

 private:
  void in_body(const FunctionDecl& function, OnBorrow found) {
    if (!entered_.insert(&function).second) return;
    walk(function.getBody(), [&](const Stmt& node) {
      if (const auto* call = dyn_cast<CallExpr>(&node)) in_call(*call, found);
    });
    entered_.erase(&function);
  }

  /// The action's own frames and copies are kept for as long as it runs.
  void in_lambda(const CXXMethodDecl& lambda, OnBorrow found) {
    in_body(lambda, [&](const Borrow& borrow) {
      if (borrow.owner == nullptr || borrow.owner->getDeclContext() == &lambda) return;
      if (borrow.is_indirect || !holds_copy(*lambda.getParent(), *borrow.owner)) found(borrow);
    });
  }

  void in_call(const CallExpr& call, OnBorrow found) {
    if (as_context_call(&call, {"abandonable"})) return BorrowFinder(found).value(call.getArg(0));
    const FunctionDecl* helper = nullptr;
    const FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr || is_in_solo(callee) || !is_lazy(callee->getReturnType()) ||
        !callee->hasBody(helper)) {
      return;
    }
    if (isLambdaCallOperator(helper)) in_lambda(cast<CXXMethodDecl>(*helper), found);
    in_body(*helper, [&](const Borrow& borrow) {
      for (const auto& [given, parameter] : llvm::zip(passed_by(call), helper->parameters())) {
        if (borrow.owner == parameter) BorrowFinder(found).argument(given, parameter->getType());
      }
    });
  }

  llvm::SmallPtrSet<const FunctionDecl*, 8> entered_;
};

/// Text is nearly always read within the call. A buffer is not.
inline bool is_buffer(QualType parameter) {
  if (parameter->isLValueReferenceType() && !parameter.getNonReferenceType().isConstQualified()) {
    return true;
  }
  const QualType type = parameter.getNonReferenceType();
  if (type->isPointerType()) {
    return !type->getPointeeType()->isCharType() || !type->getPointeeType().isConstQualified();
  }
  return is_view(type) && !is_named(type->getAsCXXRecordDecl(), {"basic_string_view"});
}

/// Finds what the `begin` of a `from_callback` lends to the operation: the buffers and the
/// callbacks of each call that is given the completer.
inline void lent_to_operation(const FunctionDecl& begin, OnBorrow found) {
  if (begin.getNumParams() != 1) return;
  const auto has_completer = [&](const Expr* given) {
    bool has = false;
    walk_sources(
        given, [&](const Stmt& node) { has |= variable_named_by(&node) == begin.getParamDecl(0); });
    return has;
  };
  walk(begin.getBody(), [&](const Stmt& node) {
    const auto* call = dyn_cast<CallExpr>(&node);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (callee == nullptr || llvm::none_of(passed_by(*call), has_completer) ||
        call->isCallToStdMove()) {
      return;
    }
    // A forwarding reference says nothing of what the callee does with an lvalue.
    const bool is_generic = callee->isTemplateInstantiation() && callee->getPrimaryTemplate();
    for (const auto& [given, parameter] : llvm::zip(passed_by(*call), callee->parameters())) {
      const QualType type = parameter->getType();
      if (isa_and_nonnull<LambdaExpr>(origin_of(given))) {
        BorrowFinder(found).value(given);
      } else if (is_buffer(is_generic ? type.getNonReferenceType() : type)) {
        if (is_view_or_pointer(type)) {
          BorrowFinder(found).value(given);
        } else if (!has_completer(given)) {
          BorrowFinder(found).reference(given);
        }
      }
    }
  });
}

/// The call operator of `lambda`, or its first instance if it is generic.
inline const FunctionDecl* instance_of(const LambdaExpr& lambda) {
  const FunctionTemplateDecl* generic = lambda.getDependentCallOperator();
  if (generic == nullptr) return lambda.getCallOperator();
  return generic->specializations().empty() ? nullptr : *generic->spec_begin();
}

/// Whether `function` makes `call` inside a `join` or an `uncancellable`, which waits for its end.
inline bool is_shielded(const CallExpr& call, const FunctionDecl& function) {
  return first_in(function.getBody(), [&](const Stmt& node) {
           const CallExpr* shield =
               as_context_call(&node, {"join", "uncancellable", "abandonable"});
           return shield != nullptr && origin_of(shield->getArg(0)) == &call;
         }) != nullptr;
}

}  // namespace solo::lint
