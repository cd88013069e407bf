#include "platform/wasm.hpp"

#ifdef __EMSCRIPTEN__

#include <emscripten/em_js.h>

// Emscripten's own __builtin_return_address needs a link setting, and takes a whole trace for each.
// clang-format off
EM_JS_DEPS(solo_wasm, "$setValue");
EM_JS(bool, solo_wasm_return_addresses, (const void** own, const void** callers), {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 5;
  const trace = new Error().stack;
  Error.stackTraceLimit = limit;
  const offsets = String(trace).split("]:0x").slice(1).map((rest) => parseInt(rest, 16));
  if (offsets.length < 2) return false;
  setValue(Number(own), offsets[1], "*");
  setValue(Number(callers), offsets[2] || 0, "*");
  return true;
});
// clang-format on

#endif
