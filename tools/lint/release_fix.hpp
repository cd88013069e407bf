// Moves a cleanup from the line after a wait into that wait, where its meaning stays the same.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <optional>
#include <string>

#include "borrows.hpp"
#include "statements.hpp"

namespace solo::lint {

class ReleaseFix {
 public:
  /// `waiting` is the statement of `wait`, and `registration` the statement after it.
  ReleaseFix(const Stmt& waiting, const CoawaitExpr& wait, const CallExpr& registration,
             const FunctionDecl& function)
      : waiting_(waiting),
        wait_(wait),
        registration_(registration),
        call_(as_context_call(unwrap(wait.getOperand()), {"join", "abandonable", "run"})),
        cleanup_(dyn_cast<LambdaExpr>(unwrap(registration.getArg(0)))),
        value_(declared_by(&waiting)),
        editor_(function) {}

  /// None unless they are certain.
  llvm::SmallVector<FixItHint> hints() const {
    if (!is_movable()) return {};
    const std::optional<std::string> captures = other_captures();
    if (!captures) return {};
    if (value_ == nullptr) return pass(editor_.text(cleanup_->getSourceRange()));

    const std::string name = "release_" + value_->getNameAsString();
    const auto& known = value_->getASTContext().Idents;
    if (known.find(name) != known.end()) return {};
    auto edits = pass(name);
    edits.push_back(FixItHint::CreateInsertion(
        waiting_.getBeginLoc(), "const auto " + name + " = [" + *captures + "](const auto& " +
                                    value_->getNameAsString() + ")" + after_parameters() + ";\n" +
                                    editor_.indentation(waiting_).str()));
    return edits;
  }

 private:
  bool is_movable() const {
    if (call_ == nullptr || call_->getNumArgs() != 1 || cleanup_ == nullptr ||
        cleanup_->isMutable() || name_in(object_of(*call_)) == nullptr ||
        name_in(object_of(*call_)) != name_in(object_of(registration_)) ||
        !editor_.may_edit({&waiting_, call_, &registration_, cleanup_})) {
      return false;
    }
    if (value_ == nullptr)
      return as_expression(&waiting_) == &wait_ && wait_.getType()->isVoidType();
    // The cleanup has a copy of the wait's very result, so the variable can be one too.
    return !isa<DecompositionDecl>(value_) && value_->getInit()->IgnoreImplicit() == &wait_ &&
           value_->getASTContext().hasSameUnqualifiedType(value_->getType(), wait_.getType()) &&
           llvm::any_of(cleanup_->captures(),
                        [this](const LambdaCapture& capture) { return is_of_value(capture); }) &&
           first_in(cleanup_->getBody(), needs_a_known_type) == nullptr;
  }

  bool is_of_value(const LambdaCapture& capture) const {
    return capture.getCaptureKind() == LCK_ByCopy && capture.getCapturedVar() == value_;
  }

  static bool needs_a_known_type(const Stmt& node) {
    const auto* member = dyn_cast<MemberExpr>(&node);
    return isa<LambdaExpr>(node) || (member != nullptr && member->hasExplicitTemplateArgs());
  }

  /// The capture list without the value. Empty if a capture could differ when it is made earlier,
  /// or is one that g++ 12 cannot have inside a wait.
  std::optional<std::string> other_captures() const {
    llvm::SmallVector<std::string> list;
    if (cleanup_->getCaptureDefault() != LCD_None) {
      list.push_back(cleanup_->getCaptureDefault() == LCD_ByRef ? "&" : "=");
    }
    for (const LambdaCapture& capture : cleanup_->captures()) {
      if (is_of_value(capture)) continue;
      std::string text = "this";
      if (capture.getCaptureKind() != LCK_This) {
        if (!capture.capturesVariable() || cleanup_->isInitCapture(&capture)) return std::nullopt;
        const ValueDecl& variable = *capture.getCapturedVar();
        const bool is_reference = capture.getCaptureKind() == LCK_ByRef;
        const QualType type = variable.getType();
        const bool is_fixed =
            type.isConstQualified() && (value_ != nullptr || type->isScalarType());
        if (!is_reference && !is_fixed) return std::nullopt;
        text = (is_reference ? "&" : "") + variable.getNameAsString();
      }
      if (capture.isExplicit()) list.push_back(text);
    }
    return llvm::join(list, ", ");
  }

  std::string after_parameters() const {
    const SourceLocation last =
        cleanup_->hasExplicitParameters()
            ? cleanup_->getCallOperator()->getFunctionTypeLoc().getRParenLoc()
            : cleanup_->getIntroducerRange().getEnd();
    return editor_.text({last, cleanup_->getEndLoc()}).substr(1);
  }

  llvm::SmallVector<FixItHint> pass(const std::string& release) const {
    const bool is_discard = is_named(registration_.getDirectCallee(), {"on_discard"});
    const std::string maker = is_discard ? ", solo::discard(" : ", solo::dispose(";
    return {FixItHint::CreateInsertion(call_->getRParenLoc(), maker + release + ")"),
            editor_.removal(registration_)};
  }

  const Stmt& waiting_;
  const CoawaitExpr& wait_;
  const CallExpr& registration_;
  const CallExpr* call_;
  const LambdaExpr* cleanup_;
  const VarDecl* value_;
  Editor editor_;
};

}  // namespace solo::lint
