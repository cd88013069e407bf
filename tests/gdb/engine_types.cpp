// Stands in for a build of solo with debug information, which would take far longer: compiled with
// all class descriptions, this gives the debugger the engine's types.

#include "controller/controller_core.hpp"

solo::detail::ControllerCore* described_controller = nullptr;
