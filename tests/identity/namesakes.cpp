#include "identity/namesakes.hpp"

#include <optional>
#include <string>

namespace {

enum class Op { save };

struct Unplugged : solo::CancelReason {
  std::string name() const override { return "unplugged"; }
};

struct Refusal {};

}  // namespace

static solo::Key local_key() {
  enum class Step { first };
  return std::optional(Step::first);
}

solo::Key namesakes::key() { return Op::save; }
solo::Cancelled namesakes::cancellation() { return solo::Cancelled(Unplugged()); }
std::exception_ptr namesakes::error() { return std::make_exception_ptr(Refusal()); }
solo::Key namesakes::key_of_local_type() { return local_key(); }
