// Questions about the syntax tree that the checks share.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <initializer_list>

namespace solo::lint {

using namespace clang;

using Names = std::initializer_list<llvm::StringRef>;

/// What a local variable was initialised with. A parameter's default argument does not count.
inline const Expr* local_initialiser(const VarDecl* variable) {
  const bool is_local = variable != nullptr && variable->isLocalVarDecl();
  return is_local ? variable->getInit() : nullptr;
}

/// The one operand that `expr` merely converts, copies or moves, or null.
inline const Expr* wrapped_by(const Expr& expr) {
  if (const auto* cast = dyn_cast<ExplicitCastExpr>(&expr)) return cast->getSubExpr();
  if (const auto* made = dyn_cast<CXXConstructExpr>(&expr)) {
    const bool converts =
        made->getNumArgs() == 1 || (made->getNumArgs() > 1 && made->getArg(1)->isDefaultArgument());
    return converts ? made->getArg(0) : nullptr;
  }
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(&expr)) {
    const bool converts = isa_and_nonnull<CXXConversionDecl>(call->getMethodDecl());
    return converts ? call->getImplicitObjectArgument() : nullptr;
  }
  const auto* call = dyn_cast<CallExpr>(&expr);
  return call != nullptr && call->isCallToStdMove() ? call->getArg(0) : nullptr;
}

inline bool is_named(const NamedDecl* decl, Names names) {
  return decl != nullptr && decl->getIdentifier() != nullptr &&
         llvm::is_contained(names, decl->getName());
}

inline const NamespaceDecl* outermost_namespace(const Decl* decl) {
  const NamespaceDecl* outermost = nullptr;
  for (const auto* scope = decl->getDeclContext(); scope != nullptr; scope = scope->getParent()) {
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) outermost = space;
  }
  return outermost;
}

inline bool is_in_solo(const Decl* decl) { return is_named(outermost_namespace(decl), {"solo"}); }

/// Whether `decl` is one of `names` in namespace solo, at any depth.
inline bool is_solo(const NamedDecl* decl, Names names) {
  return is_named(decl, names) && is_in_solo(decl);
}

/// Whether `type`, without its reference, is one of solo's classes `names` or derives from one.
inline bool is_solo_type(QualType type, Names names) {
  const auto* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  if (is_solo(record, names)) return true;
  return record != nullptr && record->hasDefinition() &&
         llvm::any_of(record->bases(),
                      [&](const auto& base) { return is_solo_type(base.getType(), names); });
}

/// `node` as a call to one of solo's functions or methods `names`, or null.
inline const CallExpr* as_solo_call(const Stmt* node, Names names) {
  const auto* call = dyn_cast_or_null<CallExpr>(node);
  return call != nullptr && is_solo(call->getDirectCallee(), names) ? call : nullptr;
}

/// The same, for the methods of a job's context alone.
inline const CallExpr* as_context_call(const Stmt* node, Names names) {
  const auto* call = dyn_cast_or_null<CXXMemberCallExpr>(as_solo_call(node, names));
  if (call == nullptr) return nullptr;
  const QualType object = call->getImplicitObjectArgument()->IgnoreParenImpCasts()->getType();
  const QualType type = object->isPointerType() ? object->getPointeeType() : object;
  return is_solo_type(type, {"JobContext"}) ? call : nullptr;
}

inline bool is_method_of(const CallExpr& call, llvm::StringRef type, llvm::StringRef name) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.getDirectCallee());
  return is_named(method, {name}) && is_solo(method->getParent(), {type});
}

inline const VarDecl* variable_of(const ValueDecl* decl) {
  if (const auto* binding = dyn_cast<BindingDecl>(decl)) decl = binding->getDecomposedDecl();
  return dyn_cast_or_null<VarDecl>(decl);
}

/// The variable that `node` names, or null. A structured binding names the whole object.
inline const VarDecl* variable_named_by(const Stmt* node) {
  const auto* name = dyn_cast_or_null<DeclRefExpr>(node);
  return name != nullptr ? variable_of(name->getDecl()) : nullptr;
}

/// The parts of `node` as written: none for a lambda, and no machinery of coroutines.
inline llvm::SmallVector<const Stmt*> written_parts(const Stmt& node) {
  llvm::SmallVector<const Stmt*> parts;
  if (const auto* coroutine = dyn_cast<CoroutineBodyStmt>(&node)) {
    parts = {coroutine->getBody()};
  } else if (const auto* wait = dyn_cast<CoroutineSuspendExpr>(&node)) {
    parts = {wait->getOperand()};
  } else if (const auto* exit = dyn_cast<CoreturnStmt>(&node)) {
    parts = {exit->getOperand()};
  } else if (!isa<LambdaExpr>(node)) {
    llvm::append_range(parts, node.children());
  }
  llvm::erase(parts, nullptr);
  return parts;
}

/// The first of `root` and its written parts that satisfies `wanted`, or null.
inline const Stmt* first_in(const Stmt* root, llvm::function_ref<bool(const Stmt&)> wanted) {
  if (root == nullptr || wanted(*root)) return root;
  for (const Stmt* part : written_parts(*root)) {
    if (const Stmt* found = first_in(part, wanted)) return found;
  }
  return nullptr;
}

/// Visits `root` and its written parts, outermost first.
inline void walk(const Stmt* root, llvm::function_ref<void(const Stmt&)> visit) {
  first_in(root, [&](const Stmt& node) {
    visit(node);
    return false;
  });
}

/// Like `walk`, and goes on into the initialisers of the local variables and captures it meets.
inline void walk_sources(const Stmt* root, llvm::function_ref<void(const Stmt&)> visit) {
  llvm::SmallPtrSet<const VarDecl*, 8> followed;
  llvm::SmallVector<const Stmt*> pending{root};
  while (!pending.empty()) {
    walk(pending.pop_back_val(), [&](const Stmt& node) {
      visit(node);
      if (const auto* lambda = dyn_cast<LambdaExpr>(&node)) {
        llvm::append_range(pending, lambda->capture_inits());
      } else if (const auto* variable = variable_named_by(&node)) {
        if (followed.insert(variable).second) pending.push_back(local_initialiser(variable));
      }
    });
  }
}

/// `expr` without parentheses, conversions, copies and `std::move`.
inline const Expr* unwrap(const Expr* expr) {
  while (expr != nullptr) {
    const Expr* inner = expr->IgnoreImplicit()->IgnoreParens();
    if (inner == expr) inner = wrapped_by(*expr);
    if (inner == nullptr) break;
    expr = inner;
  }
  return expr;
}

/// The expression that made the value of `expr`, looking through local variables.
inline const Expr* origin_of(const Expr* expr) {
  llvm::SmallPtrSet<const Expr*, 8> followed;  // `int n = n;` is valid syntax
  for (expr = unwrap(expr); followed.insert(expr).second;) {
    if (const Expr* value = local_initialiser(variable_named_by(expr))) expr = unwrap(value);
  }
  return expr;
}

}  // namespace solo::lint
