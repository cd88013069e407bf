#pragma once

#include <solo/solo.hpp>

// GCC finds fault with frames that hold the lambdas of an included file, as in a unity build.
// NOLINTNEXTLINE(misc-definitions-in-headers)
solo::Task<int> lend_lambdas(solo::JobContext ctx, int way) {
  const auto one = [] { return 1; };
  if (way == 0) return ctx.join(one);
  if (way == 1) return ctx.offload(one);
  const solo::RetryPolicy policy;
  return solo::retry(policy, one);
}
