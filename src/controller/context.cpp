#include "solo/controller/context.hpp"

#include "controller/controller_core.hpp"
#include "job/support.hpp"

namespace solo::detail {

void require_state_type(const JobCore& block, const std::type_info& state) {
  const bool has_controller = block.scope->family() != nullptr;
  if (has_controller &&
      same_type(as_lane(*block.scope).controller().state.current().type(), state)) {
    return;
  }
  throw ArgumentError("the nursery at " + line_text(block.where) +
                      " is not in a job of a controller whose state is " + short_name(state) +
                      ", so its children cannot take that context: take a solo::JobContext");
}

}  // namespace solo::detail
