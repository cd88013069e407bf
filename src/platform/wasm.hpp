#pragma once

#ifdef __EMSCRIPTEN__

/// Gives the return addresses of the calling function and of its caller, from a JavaScript stack
/// trace. Returns false, and leaves them alone, if the engine's traces have no offsets.
extern "C" bool solo_wasm_return_addresses(const void** own, const void** callers);

#endif
