// What the value of an expression refers to without owning it.
#pragma once

#include <clang/AST/Attr.h>

#include "syntax.hpp"

namespace solo::lint {

struct Borrow {
  enum class Of {
    variable,    ///< a local or a parameter; of a reference parameter, what that is bound to
    viewed,      ///< what a parameter that is a view or a pointer points to
    job_object,  ///< an object from `ctx.make`, which the variable names
    temporary,
  };
  Of of;
  /// Null for a temporary.
  const VarDecl* owner;
  /// Where the borrow is written, and the name that it has there, if any.
  SourceLocation at;
  const NamedDecl* name;
  /// It goes through a pointer or a view, so capturing that by value is no cure.
  bool is_indirect = false;
};

using OnBorrow = llvm::function_ref<void(const Borrow&)>;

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

inline bool is_from_make(const VarDecl& variable) {
  return variable.getType()->isReferenceType() &&
         as_context_call(unwrap(local_initialiser(&variable)), {"make"}) != nullptr;
}

/// The local variable or parameter behind `variable`, which may be a reference.
inline const VarDecl* storage_of(const VarDecl* variable) {
  if (variable == nullptr || !variable->hasLocalStorage()) return nullptr;
  if (isa<ParmVarDecl>(variable) || !variable->getType()->isReferenceType()) return variable;
  if (is_from_make(*variable)) return variable;
  const Expr* target = variable->getInit();
  if (target == nullptr) return nullptr;
  if (const auto* full = dyn_cast<FullExpr>(target)) target = full->getSubExpr();
  if (isa<MaterializeTemporaryExpr>(target)) return variable;
  const VarDecl* object = object_named_by(target);
  return object == variable ? nullptr : storage_of(object);
}

/// Clang marks the standard iterators and most views itself.
inline bool is_view(QualType type) {
  const auto* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record != nullptr &&
         (record->hasAttr<PointerAttr>() ||
          is_named(record, {"span", "basic_string_view", "reference_wrapper", "__normal_iterator",
                            "QStringView", "QByteArrayView", "QAnyStringView", "const_buffer",
                            "mutable_buffer", "const_buffers_1", "mutable_buffers_1"}));
}

inline bool is_view_or_pointer(QualType type) {
  return is_view(type) || type.getNonReferenceType()->isPointerType();
}

inline bool is_lazy(QualType type) { return is_solo_type(type, {"Task", "Stream"}); }

/// Whether the function that declares `variable` moves from it, so that what it owns may live on.
inline bool is_moved_from(const VarDecl& variable) {
  const auto* function = dyn_cast<FunctionDecl>(variable.getDeclContext());
  bool is_moved = false;
  walk_sources(function != nullptr ? function->getBody() : nullptr, [&](const Stmt& node) {
    const auto* call = dyn_cast<CallExpr>(&node);
    is_moved |=
        call != nullptr && call->isCallToStdMove() && object_named_by(call->getArg(0)) == &variable;
  });
  return is_moved;
}

/// The object that `call` is a method or an operator of, or null.
inline const Expr* object_of(const CallExpr& call) {
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(&call)) {
    return member->getImplicitObjectArgument();
  }
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.getDirectCallee());
  return isa<CXXOperatorCallExpr>(call) && method != nullptr ? call.getArg(0) : nullptr;
}

/// The arguments of `call` that have a parameter.
inline llvm::ArrayRef<const Expr*> passed_by(const CallExpr& call) {
  const llvm::ArrayRef<const Expr*> all(call.getArgs(), call.getNumArgs());
  return all.drop_front(isa<CXXOperatorCallExpr>(call) && object_of(call) != nullptr ? 1 : 0);
}

/// Finds the borrows in an expression, through variables, views, lambdas, options and tasks.
class BorrowFinder {
 public:
  explicit BorrowFinder(OnBorrow found) : found_(found) {}

  /// For an expression that is copied or moved.
  void value(const Expr* expr) {
    if (expr == nullptr) return;
    expr = expr->IgnoreParens();
    const auto* conversion = dyn_cast<CastExpr>(expr);
    if (conversion != nullptr && conversion->getCastKind() == CK_ArrayToPointerDecay) {
      pointer_to(conversion->getSubExpr());
    } else if (const Expr* inner = enclosed_by(*expr)) {
      value(inner);
    } else if (const auto* lambda = dyn_cast<LambdaExpr>(expr)) {
      captures(*lambda);
    } else if (const auto* list = dyn_cast<InitListExpr>(expr)) {
      for (const Expr* member : list->inits()) value(member);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(expr)) {
      if (unary->getOpcode() == UO_AddrOf) pointer_to(unary->getSubExpr());
    } else if (const auto* made = dyn_cast<CXXConstructExpr>(expr)) {
      construction(*made);
    } else if (const auto* call = dyn_cast<CallExpr>(expr)) {
      result(*call);
    } else if (const VarDecl* named = variable_named_by(expr)) {
      contents(*named, expr->getExprLoc());
    }
  }

  /// For an expression to which a reference is bound.
  void reference(const Expr* expr) {
    if (const auto* given = dyn_cast<CXXDefaultArgExpr>(expr)) expr = given->getExpr();
    if (is_temporary(expr)) {
      found_({Borrow::Of::temporary, nullptr, expr->getExprLoc(), nullptr});
    } else if (const VarDecl* object = object_named_by(expr)) {
      variable(*object, expr->getExprLoc(), *object);
    }
  }

  /// For an argument that a coroutine keeps as a `parameter`.
  void argument(const Expr* expr, QualType parameter) {
    if (parameter->isReferenceType()) reference(expr);
    value(expr);
  }

 private:
  static const Expr* enclosed_by(const Expr& expr) {
    if (const auto* conversion = dyn_cast<CastExpr>(&expr)) return conversion->getSubExpr();
    if (const auto* full = dyn_cast<FullExpr>(&expr)) return full->getSubExpr();
    if (const auto* held = dyn_cast<MaterializeTemporaryExpr>(&expr)) return held->getSubExpr();
    const auto* bound = dyn_cast<CXXBindTemporaryExpr>(&expr);
    return bound != nullptr ? bound->getSubExpr() : nullptr;
  }

  /// An empty object, such as a lambda without captures, has nothing to read.
  static bool is_temporary(const Expr* expr) {
    while (isa<FullExpr, ImplicitCastExpr, ParenExpr>(expr)) {
      expr = cast<Expr>(*expr->child_begin());
    }
    const auto* record = expr->getType()->getAsCXXRecordDecl();
    return isa<MaterializeTemporaryExpr>(expr) && (record == nullptr || !record->isEmpty());
  }

  void variable(const VarDecl& named, SourceLocation at, const NamedDecl& name) {
    const VarDecl* owner = storage_of(&named);
    if (owner == nullptr) return;
    found_(
        {is_from_make(*owner) ? Borrow::Of::job_object : Borrow::Of::variable, owner, at, &name});
  }

  /// What a copy of the variable refers to.
  void contents(const VarDecl& named, SourceLocation at) {
    const bool points = is_view_or_pointer(named.getType());
    if (isa<ParmVarDecl>(named)) {
      if (points) found_({Borrow::Of::viewed, &named, at, &named, true});
    } else if (followed_.insert(&named).second) {
      value(local_initialiser(&named));
    }
  }

  void pointer_to(const Expr* object) {
    const auto indirectly = [&](Borrow borrow) {
      borrow.is_indirect = true;
      found_(borrow);
    };
    BorrowFinder(indirectly).reference(object);
  }

  /// For what a view or a pointer is made from.
  void source(const Expr* expr) {
    if (is_view_or_pointer(expr->getType())) {
      value(expr);
    } else if (expr->getType()->isRecordType() || expr->isLValue()) {
      pointer_to(expr);
    }
  }

  void captures(const LambdaExpr& lambda) {
    for (const auto& [capture, initialiser] :
         llvm::zip(lambda.captures(), lambda.capture_inits())) {
      const VarDecl* captured =
          capture.capturesVariable() ? variable_of(capture.getCapturedVar()) : nullptr;
      if (captured == nullptr) continue;
      if (capture.getCaptureKind() == LCK_ByRef) {
        variable(*captured, capture.getLocation(), *capture.getCapturedVar());
        continue;
      }
      const auto as_captured = [&](Borrow borrow) {
        found_({borrow.of, borrow.owner, capture.getLocation(), capture.getCapturedVar(), true});
      };
      BorrowFinder inner(as_captured);
      inner.followed_ = followed_;
      // A copy of an array owns its elements.
      if (!captured->getType()->isArrayType()) inner.value(initialiser);
    }
  }

  void construction(const CXXConstructExpr& made) {
    if (made.getNumArgs() == 0) return;
    const Expr* first = made.getArg(0);
    if (is_view(made.getType())) return source(first);
    // An owner that is made from a view, as a string is, copies what it sees.
    if (wrapped_by(made) != nullptr && !is_view_or_pointer(first->getType())) value(first);
  }

  void result(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr) return;
    if (call.isCallToStdMove() ||
        is_solo(callee, {"job", "child", "deferred", "join", "abandonable", "uncancellable",
                         "with_timeout", "retry", "offload"})) {
      for (const Expr* given : call.arguments()) value(given);
    } else if (is_lazy(callee->getReturnType())) {
      coroutine(call, *callee);
    } else if (is_named(callee, {"ref", "cref", "buffer", "as_bytes"}) && call.getNumArgs() > 0) {
      if (is_view(call.getType())) source(call.getArg(0));
    } else if (is_view_or_pointer(call.getType()) && call.isPRValue()) {
      accessor(call, *callee);
    }
  }

  /// A function whose body is out of sight is taken to be a coroutine.
  void coroutine(const CallExpr& call, const FunctionDecl& callee) {
    if (callee.hasBody() ? !isa<CoroutineBodyStmt>(callee.getBody()) : is_in_solo(&callee)) return;
    if (const Expr* object = object_of(call)) {
      if (!object->getType()->isPointerType()) reference(object);
      value(object);
    }
    for (const auto& [given, parameter] : llvm::zip(passed_by(call), callee.parameters())) {
      argument(given, parameter->getType());
    }
  }

  /// A method that gives a pointer or a view into its object.
  void accessor(const CallExpr& call, const FunctionDecl& method) {
    const Expr* object = object_of(call);
    if (object == nullptr || object->getType()->isPointerType()) return;
    if (is_view(object->getType())) return value(object);
    const bool is_unique = is_named(&method, {"get"}) &&
                           is_named(object->getType()->getAsCXXRecordDecl(), {"unique_ptr"});
    if (!is_unique && !isa<CXXConversionDecl>(method) &&
        !is_named(&method, {"data", "c_str", "constData", "begin", "end", "cbegin", "find"})) {
      return;
    }
    const VarDecl* owner = object_named_by(object);
    if (owner == nullptr || !is_moved_from(*owner)) pointer_to(object);
  }

  OnBorrow found_;
  llvm::SmallPtrSet<const VarDecl*, 8> followed_;
};

}  // namespace solo::lint
