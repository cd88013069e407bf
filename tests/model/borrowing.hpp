// Bodies that lend their locals, rightly or not.
#pragma once

#include "model/records.hpp"

namespace model {

struct Actor;

/// A local of a body, which the body may lend to a child or a cleanup that it does not wait for.
class Local {
 public:
  explicit Local(const Actor& actor);
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() { *is_alive_ = false; }

  void maybe_lend();
  /// The body is about to return.
  void leave() const;

 private:
  const Actor& actor_;
  bool* is_alive_;
  solo::AnyJob borrower_;
};

}  // namespace model
