// Statements as they are written: their order, their text, and edits of it.
#pragma once

#include <clang/Lex/Lexer.h>

#include "syntax.hpp"

namespace solo::lint {

/// Visits each statement of each block in `function` with the one before it, which may be null.
inline void walk_statements(const FunctionDecl& function,
                            llvm::function_ref<void(const Stmt*, const Stmt&)> visit) {
  walk(function.getBody(), [&](const Stmt& node) {
    if (!isa<CompoundStmt>(node)) return;
    const Stmt* previous = nullptr;
    for (const Stmt* statement : node.children()) {
      visit(previous, *statement);
      previous = statement;
    }
  });
}

/// The expression that `statement` is, or null. One that is cast to `void` stays a cast.
inline const Expr* as_expression(const Stmt* statement) {
  const auto* expr = dyn_cast_or_null<Expr>(statement);
  return expr != nullptr ? expr->IgnoreImplicit()->IgnoreParens() : nullptr;
}

/// The one variable that `statement` declares, or null.
inline const VarDecl* declared_by(const Stmt* statement) {
  const auto* declaration = dyn_cast_or_null<DeclStmt>(statement);
  const bool is_single = declaration != nullptr && declaration->isSingleDecl();
  return is_single ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
}

/// The variable, or the field of `this`, that `expr` is, or null.
inline const ValueDecl* name_in(const Expr* expr) {
  expr = unwrap(expr);
  const auto* member = dyn_cast_or_null<MemberExpr>(expr);
  if (member == nullptr) return variable_named_by(expr);
  const bool is_own = isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts());
  return is_own ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
}

/// Visits each variable and field of `this` that `root` names, also inside its lambdas.
inline void walk_names(const Stmt* root, llvm::function_ref<void(const ValueDecl&)> visit) {
  walk(root, [&](const Stmt& node) {
    if (const auto* lambda = dyn_cast<LambdaExpr>(&node)) {
      for (const Expr* captured : lambda->capture_inits()) walk_names(captured, visit);
      walk_names(lambda->getBody(), visit);
    } else if (isa<DeclRefExpr, MemberExpr>(node)) {
      if (const ValueDecl* name = name_in(cast<Expr>(&node))) visit(*name);
    }
  });
}

/// Reads and edits the text of one function.
class Editor {
 public:
  explicit Editor(const FunctionDecl& function)
      : function_(function),
        sources_(function.getASTContext().getSourceManager()),
        language_(function.getLangOpts()) {}

  /// The text of a macro or a template stands for more than the code that was looked at.
  bool may_edit(std::initializer_list<const Stmt*> parts) const {
    for (const DeclContext* scope = &function_; scope != nullptr; scope = scope->getParent()) {
      const auto* outer = dyn_cast<FunctionDecl>(scope);
      if (outer != nullptr && outer->isTemplateInstantiation()) return false;
    }
    return llvm::all_of(parts, [](const Stmt* part) {
      return part->getBeginLoc().isFileID() && part->getEndLoc().isFileID();
    });
  }

  std::string text(SourceRange tokens) const {
    return Lexer::getSourceText(CharSourceRange::getTokenRange(tokens), sources_, language_).str();
  }
  StringRef indentation(const Stmt& statement) const {
    return Lexer::getIndentationForLine(statement.getBeginLoc(), sources_);
  }

  /// Removes an expression statement, and its line if it has that to itself. It takes the line
  /// break before, since Clang would widen a removal that ends at the next line's indentation.
  FixItHint removal(const Stmt& statement) const {
    const SourceLocation end =
        Lexer::findLocationAfterToken(statement.getEndLoc(), tok::semi, sources_, language_, false);
    const auto [file, offset] = sources_.getDecomposedLoc(statement.getBeginLoc());
    StringRef before = sources_.getBufferData(file).take_front(offset).rtrim(" \t");
    const bool ends_line = StringRef("\r\n").contains(*sources_.getCharacterData(end));
    const bool is_alone = ends_line && (before.consume_back("\r\n") || before.consume_back("\n"));
    const SourceLocation begin =
        sources_.getComposedLoc(file, is_alone ? static_cast<unsigned>(before.size()) : offset);
    return FixItHint::CreateRemoval(CharSourceRange::getCharRange(begin, end));
  }

 private:
  const FunctionDecl& function_;
  const SourceManager& sources_;
  const LangOptions& language_;
};

}  // namespace solo::lint
