// solo-stale-snapshot: a state read before a wait is written back after it.
#pragma once

#include <clang/AST/DeclTemplate.h>

#include <map>
#include <utility>

#include "function_check.hpp"
#include "syntax.hpp"

namespace solo::lint {

/// A variable that holds a snapshot, or a copy of the state in one.
struct Reading {
  QualType state;
  const Stmt* wait = nullptr;  ///< the first wait since it was read
};

using Readings = std::map<const VarDecl*, Reading>;

/// The types among the template arguments of `type`.
inline llvm::SmallVector<QualType> type_arguments(QualType type) {
  llvm::SmallVector<QualType> types;
  const auto* record =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (record == nullptr) return types;
  for (const TemplateArgument& argument : record->getTemplateArgs().asArray()) {
    const bool is_pack = argument.getKind() == TemplateArgument::Pack;
    for (const auto& each : is_pack ? argument.pack_elements() : llvm::ArrayRef(argument)) {
      if (each.getKind() == TemplateArgument::Type) types.push_back(each.getAsType());
    }
  }
  return types;
}

/// Whether a variable of `type` holds all of `state` or of one of its alternatives.
inline bool holds_whole(QualType type, QualType state) {
  const auto is_type = [&](QualType candidate) {
    return candidate->getCanonicalTypeUnqualified() ==
           type.getNonReferenceType()->getCanonicalTypeUnqualified();
  };
  const bool has_alternatives = is_named(state->getAsCXXRecordDecl(), {"variant", "OneOf"});
  return is_solo_type(type, {"Snapshot"}) || is_type(state) ||
         (has_alternatives && llvm::any_of(type_arguments(state), is_type));
}

/// The target and value of `node`, if it assigns to a variable as a whole.
inline std::pair<const VarDecl*, const Expr*> assignment_in(const Stmt& node) {
  if (const auto* plain = dyn_cast<BinaryOperator>(&node);
      plain != nullptr && plain->getOpcode() == BO_Assign) {
    return {variable_named_by(plain->getLHS()), plain->getRHS()};
  }
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&node);
      call != nullptr && call->getOperator() == OO_Equal) {
    return {variable_named_by(call->getArg(0)), call->getArg(1)};
  }
  return {};
}

/// Follows a function's statements in the order they can run, tracking its readings.
class SnapshotFlow {
 public:
  using Report = llvm::function_ref<void(const DeclRefExpr& use, const Stmt& wait)>;

  explicit SnapshotFlow(Report report) : report_(report) {}

  void follow(const Stmt* node) {
    if (node == nullptr) return;
    if (const auto* choice = dyn_cast<IfStmt>(node)) {
      follow_choice(*choice);
    } else if (const auto* attempt = dyn_cast<CXXTryStmt>(node)) {
      follow_attempt(*attempt);
    } else if (isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, SwitchStmt>(node)) {
      follow_breakable(*node);
    } else {
      if (isa<SwitchCase>(node)) merge(readings_, at_switch_);
      for (const Stmt* part : written_parts(*node)) follow(part);
      apply(*node);
    }
  }

 private:
  /// Joins two paths: a reading that is stale on either is stale.
  static void merge(Readings& into, const Readings& other) {
    for (const auto& [variable, reading] : other) {
      if (into[variable].wait == nullptr) into[variable] = reading;
    }
  }

  void follow_choice(const IfStmt& choice) {
    follow(choice.getInit());
    follow(choice.getConditionVariableDeclStmt());
    follow(choice.getCond());
    Readings other_path = readings_;
    follow(choice.getThen());
    std::swap(readings_, other_path);
    follow(choice.getElse());
    merge(readings_, other_path);
  }

  void follow_attempt(const CXXTryStmt& attempt) {
    Readings outer_waits = std::exchange(at_waits_, readings_);
    follow(attempt.getTryBlock());
    const Readings thrown = at_waits_;
    merge(at_waits_, outer_waits);
    for (unsigned i = 0; i < attempt.getNumHandlers(); ++i) {
      const Readings other_paths = std::exchange(readings_, thrown);
      follow(attempt.getHandler(i));
      merge(readings_, other_paths);
    }
  }

  /// A loop is followed twice, since one turn's wait precedes the next turn's write.
  void follow_breakable(const Stmt& statement) {
    const bool is_switch = isa<SwitchStmt>(statement);
    Readings outer_breaks = std::exchange(at_breaks_, {});
    Readings outer_switch = std::exchange(at_switch_, readings_);
    for (int turn = is_switch ? 1 : 2; turn > 0; --turn) {
      for (const Stmt* part : written_parts(statement)) follow(part);
      if (!is_switch) merge(readings_, std::exchange(at_continues_, {}));
    }
    merge(readings_, std::exchange(at_breaks_, std::move(outer_breaks)));
    at_switch_ = std::move(outer_switch);
  }

  void apply(const Stmt& node) {
    if (isa<CoawaitExpr>(node)) {
      for (auto& [variable, reading] : readings_) {
        if (reading.wait == nullptr) reading.wait = &node;
      }
      merge(at_waits_, readings_);
    } else if (isa<ReturnStmt, CoreturnStmt, CXXThrowExpr>(node)) {
      readings_.clear();
    } else if (isa<BreakStmt, ContinueStmt>(node)) {
      merge(isa<BreakStmt>(node) ? at_breaks_ : at_continues_, std::exchange(readings_, {}));
    } else if (const auto* declaration = dyn_cast<DeclStmt>(&node)) {
      for (const Decl* decl : declaration->decls()) {
        if (const auto* variable = dyn_cast<VarDecl>(decl)) assign(*variable, variable->getInit());
      }
    } else if (const auto [variable, value] = assignment_in(node); variable != nullptr) {
      assign(*variable, value);
    } else if (const auto* write = as_context_call(&node, {"emit", "set_state"})) {
      const auto [use, reading] = source_of(write->getArg(0));
      if (reading.wait != nullptr) report_(*use, *reading.wait);
    }
  }

  void assign(const VarDecl& variable, const Expr* value) {
    const Reading reading = source_of(value).second;
    readings_.erase(&variable);
    if (!reading.state.isNull() && holds_whole(variable.getType(), reading.state)) {
      readings_[&variable] = reading;
    }
  }

  /// The reading that `value` is made from, a stale one if there is any, and where it is named.
  /// The result of a wait is new, whatever went into it.
  std::pair<const DeclRefExpr*, Reading> source_of(const Stmt* value) const {
    if (value == nullptr || isa<CoawaitExpr>(value)) return {};
    if (const auto known = readings_.find(variable_named_by(value)); known != readings_.end()) {
      return {cast<DeclRefExpr>(value), known->second};
    }
    if (const auto* read = as_solo_call(value, {"state", "state_as", "current_state"})) {
      const auto state = type_arguments(read->getType());
      if (!state.empty()) return {nullptr, Reading{state.front()}};
    }
    std::pair<const DeclRefExpr*, Reading> source;
    for (const Stmt* part : written_parts(*value)) {
      const auto candidate = source_of(part);
      if (candidate.second.wait != nullptr) return candidate;
      if (!candidate.second.state.isNull()) source = candidate;
    }
    return source;
  }

  Report report_;
  Readings readings_;
  // The readings with which control reaches a handler, a case, a loop's end and its next turn.
  Readings at_waits_;
  Readings at_switch_;
  Readings at_breaks_;
  Readings at_continues_;
};

class StaleSnapshot final : public FunctionCheck {
 public:
  using FunctionCheck::FunctionCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    if (!isa_and_nonnull<CoroutineBodyStmt>(function.getBody())) return;
    const auto report = [&](const DeclRefExpr& use, const Stmt& wait) {
      diag(use.getLocation(),
           "%0 was read before a wait, so writing it undoes any change made meanwhile; read the "
           "state again or use 'ctx.update'")
          << use.getDecl();
      diag(wait.getBeginLoc(), "the state can change here", DiagnosticIDs::Note);
    };
    SnapshotFlow(report).follow(function.getBody());
  }
};

}  // namespace solo::lint
