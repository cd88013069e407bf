#include "loop/blocking.hpp"

#include "solo/loop/errors.hpp"

namespace solo::detail {

void throw_blocks_own_loop() {
  throw Deadlock(
      "deadlock: the loop's own thread would block on work that only it can do. "
      "Use co_await there, or block on another thread.");
}

}  // namespace solo::detail
