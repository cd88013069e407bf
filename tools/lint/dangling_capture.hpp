// solo-dangling-capture: a callable that the library keeps borrows a local that dies first.
#pragma once

#include "function_check.hpp"
#include "keeping.hpp"
#include "left_running.hpp"

namespace solo::lint {

/// The unstarted job that `node` returns to the caller, or null.
inline const CallExpr* returned_job(const Stmt& node) {
  const auto* exit = dyn_cast<ReturnStmt>(&node);
  return exit != nullptr
             ? as_solo_call(origin_of(exit->getRetValue()), {"job", "child", "deferred"})
             : nullptr;
}

class DanglingCapture final : public UserCodeCheck {
 public:
  using UserCodeCheck::UserCodeCheck;

 private:
  void inspect(const FunctionDecl& function) override {
    walk(function.getBody(), [&](const Stmt& node) {
      if (const CallExpr* job = returned_job(node)) {
        inspect_kept(*job, {Kept::past_return}, function);
      }
      const auto* call = dyn_cast<CallExpr>(&node);
      if (call == nullptr) return;
      if (const auto keeping = keeping_of(*call, function)) {
        inspect_kept(*call, *keeping, function);
      } else if (as_solo_call(call, {"with_timeout"})) {
        inspect_timed(*call, function);
      } else if (as_solo_call(call, {"from_callback"})) {
        inspect_operation(*call, function);
      } else if (const Expr* appended = appended_by(node)) {
        inspect_gathered(*call, *appended);
      }
    });
  }

  void inspect_kept(const CallExpr& call, Keeping keeping, const FunctionDecl& function) {
    const auto judge = [&](const Borrow& borrow) {
      if (!can_die_first(borrow, keeping.kept, call, function)) return;
      report(borrow, call.getDirectCallee()->getName(),
             keeping.kept == Kept::until_job_ends || keeping.kept == Kept::by_nursery);
      if (keeping.exit == nullptr) return;
      diag(keeping.exit->getBeginLoc(),
           "the body can end here, before it awaits the child; await it at once, or use 'run_all'",
           DiagnosticIDs::Note);
    };
    for (const Expr* argument : call.arguments()) BorrowFinder(judge).value(argument);
  }

  void inspect_timed(const CallExpr& call, const FunctionDecl& function) {
    AbandonedBorrows().in_action(call.getArg(1), [&](const Borrow& borrow) {
      if (!can_die_first(borrow, Kept::until_job_ends, call, function)) return;
      report(borrow, "abandonable", true);
      diag(call.getBeginLoc(), "the body goes on without it when this time runs out",
           DiagnosticIDs::Note);
    });
  }

  void inspect_operation(const CallExpr& call, const FunctionDecl& function) {
    const auto* lambda = dyn_cast_or_null<LambdaExpr>(origin_of(call.getArg(0)));
    const FunctionDecl* begin = lambda != nullptr ? instance_of(*lambda) : nullptr;
    if (begin == nullptr) return;
    const bool can_stop = !is_shielded(call, function);
    lent_to_operation(*begin, [&](const Borrow& borrow) {
      if (borrow.owner == nullptr || borrow.of == Borrow::Of::job_object) return;
      if (borrow.owner->getDeclContext() == begin && !borrow.owner->isInitCapture()) {
        report(borrow, "from_callback", false);
      } else if (can_stop && can_die_first(borrow, Kept::until_job_ends, call, function)) {
        report(borrow, "from_callback", false);
        diag(call.getBeginLoc(),
             "a cancellation ends this wait and leaves the operation running, unless it is "
             "inside 'ctx.join'",
             DiagnosticIDs::Note);
      }
    });
  }

  /// Jobs and tasks that a loop makes, to be run after it.
  void inspect_gathered(const CallExpr& call, const Expr& appended) {
    const VarDecl* container = object_named_by(object_of(call));
    if (container == nullptr || !is_solo_type(appended.getType(), {"ChildJob", "Task"})) return;
    const auto judge = [&](const Borrow& borrow) {
      if (borrow.of != Borrow::Of::variable || isa<ParmVarDecl>(borrow.owner)) return;
      const Stmt* scope = scope_of(*borrow.owner);
      const auto has_container = [&](const Stmt& node) { return declares(&node, *container); };
      if (scope != nullptr && borrow.owner->getDeclContext() == container->getDeclContext() &&
          first_in(scope, has_container) == nullptr) {
        report(borrow, call.getDirectCallee()->getName(), false);
      }
    };
    BorrowFinder(judge).value(&appended);
  }

  void report(const Borrow& borrow, StringRef receiver, bool suggests_make) {
    const std::string what =
        borrow.name != nullptr ? "'" + borrow.name->getNameAsString() + "'" : "a temporary";
    diag(borrow.at,
         "%0 is borrowed by something given to '%1', which can outlive it; "
         "%select{capture or pass it by value|copy what it refers to}2"
         "%select{| or create that with 'ctx.make<T>()'}3")
        << what << receiver << borrow.is_indirect << suggests_make;
    if (borrow.owner != nullptr) {
      diag(borrow.owner->getLocation(), "declared here", DiagnosticIDs::Note);
    }
  }
};

}  // namespace solo::lint
