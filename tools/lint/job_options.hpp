// The options that a call gives to its job.
#pragma once

#include "syntax.hpp"

namespace solo::lint {

/// The arguments of `call`, with those of a job made for it in place of that job.
inline llvm::SmallVector<const Expr*> arguments_of(const CallExpr& call) {
  llvm::SmallVector<const Expr*> arguments;
  for (const Expr* argument : call.arguments()) {
    if (const auto* maker = as_solo_call(origin_of(argument), {"job"})) {
      llvm::append_range(arguments, arguments_of(*maker));
    } else {
      arguments.push_back(origin_of(argument));
    }
  }
  return arguments;
}

/// The value that the last options among `arguments` give to the field `name`, or null.
inline const Expr* option_among(llvm::ArrayRef<const Expr*> arguments, llvm::StringRef name) {
  for (const Expr* argument : llvm::reverse(arguments)) {
    const auto* list = dyn_cast<InitListExpr>(argument);
    const auto* options = list != nullptr ? list->getType()->getAsCXXRecordDecl() : nullptr;
    if (options == nullptr) continue;
    for (const FieldDecl* field : options->fields()) {
      const unsigned index = options->getNumBases() + field->getFieldIndex();
      if (is_named(field, {name}) && index < list->getNumInits()) return list->getInit(index);
    }
  }
  return nullptr;
}

}  // namespace solo::lint
