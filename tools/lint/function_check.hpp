// The base of every check.
#pragma once

#include <clang-tidy/ClangTidyCheck.h>

#include "syntax.hpp"

namespace solo::lint {

/// Looks at the body of each function, lambda and template instantiation outside system headers.
class FunctionCheck : public tidy::ClangTidyCheck {
 public:
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(ast_matchers::MatchFinder* finder) final {
    finder->addMatcher(ast_matchers::functionDecl().bind("function"), this);
    finder->addMatcher(ast_matchers::lambdaExpr().bind("lambda"), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult& match) final {
    const auto* lambda = match.Nodes.getNodeAs<LambdaExpr>("lambda");
    const FunctionDecl* function = lambda != nullptr
                                       ? lambda->getCallOperator()
                                       : match.Nodes.getNodeAs<FunctionDecl>("function");
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
        !match.SourceManager->isInSystemHeader(function->getLocation()) && covers(*function)) {
      inspect(*function);
    }
  }

 private:
  virtual bool covers(const FunctionDecl& /*function*/) const { return true; }
  virtual void inspect(const FunctionDecl& function) = 0;
};

/// Leaves out solo's own functions, whose calls are judged where the user makes them.
class UserCodeCheck : public FunctionCheck {
 public:
  using FunctionCheck::FunctionCheck;

 private:
  bool covers(const FunctionDecl& function) const final { return !is_in_solo(&function); }
};

}  // namespace solo::lint
