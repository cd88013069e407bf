#include "solo/loop/detail/link_check.hpp"

#include "solo/job/detail/old_gcc.hpp"

namespace solo::detail::needs_solo_built_with {

const volatile char SOLO_STANDARD_LIBRARY::mark = 0;
const volatile char SOLO_HANDLES::mark = 0;

}  // namespace solo::detail::needs_solo_built_with
