#pragma once

#include <exception>
#include <optional>
#include <solo/solo.hpp>
#include <string>

// Each file that includes this gets types of its own, with the same names.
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

/// Values of the types that namesakes.cpp gets.
namespace namesakes {

solo::Key key();
solo::Cancelled cancellation();
std::exception_ptr error();
solo::Key key_of_local_type();

}  // namespace namesakes
