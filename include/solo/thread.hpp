#pragma once

// Calls from other threads, blocking work and callback bridges.
