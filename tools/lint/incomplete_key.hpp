// solo-incomplete-key: a droppable job's body uses an argument that its key leaves out.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "function_check.hpp"
#include "job_options.hpp"

namespace solo::lint {

using Parameters = llvm::SmallSetVector<const ParmVarDecl*, 4>;

inline bool is_droppable(const Expr* policy) {
  const auto* name = dyn_cast_or_null<DeclRefExpr>(origin_of(policy));
  return name != nullptr && is_solo(name->getDecl(), {"droppable"});
}

/// The parameters on which the value of `expr` depends.
inline Parameters parameters_behind(const Expr* expr) {
  Parameters parameters;
  walk_sources(expr, [&](const Stmt& node) {
    if (const auto* parameter = dyn_cast_or_null<ParmVarDecl>(variable_named_by(&node))) {
      parameters.insert(parameter);
    }
  });
  return parameters;
}

/// A mutable reference, a context or a controller is where work is done, not what is asked for.
inline bool is_part_of_request(const ParmVarDecl& parameter) {
  const QualType type = parameter.getType();
  const bool is_service =
      type->isLValueReferenceType() && !type.getNonReferenceType().isConstQualified();
  return !is_service && !is_solo_type(type, {"JobContext", "Controller", "Lane"});
}

/// What is in such a key is up to the caller.
inline bool is_ready_made_key(const ParmVarDecl* parameter) {
  return is_solo_type(parameter->getType(), {"Key"});
}

class IncompleteKey final : public FunctionCheck {
 public:
  using FunctionCheck::FunctionCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    walk(function.getBody(), [&](const Stmt& node) {
      const auto* call = as_solo_call(&node, {"enqueue", "enqueue_job"});
      if (call == nullptr) return;
      const auto arguments = arguments_of(*call);
      const Expr* key = option_among(arguments, "key");
      if (key == nullptr || !is_droppable(option_among(arguments, "policy"))) return;
      const Parameters in_key = parameters_behind(key);
      if (llvm::any_of(in_key, is_ready_made_key)) return;
      for (const Expr* body : arguments) {
        if (!isa<LambdaExpr>(body)) continue;
        for (const ParmVarDecl* parameter : parameters_behind(body)) {
          if (parameter->getDeclContext() != &function) continue;
          if (in_key.contains(parameter) || !is_part_of_request(*parameter)) continue;
          diag(
              key->getBeginLoc().isValid() ? key->getBeginLoc() : call->getExprLoc(),
              "the key of this droppable job omits %0, which its body uses, so a call with another "
              "%0 gets the result of the job in flight; add it to the key")
              << parameter;
        }
      }
    });
  }
};

}  // namespace solo::lint
