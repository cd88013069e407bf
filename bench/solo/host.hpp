// The loop under solo's side of the workloads.
#pragma once

#include <functional>
#include <solo/solo.hpp>
#include <string>

#include "workloads.hpp"  // Its rows must exist before a host registers.

namespace bench {

struct Host {
  solo::Loop& loop;
  std::function<void()> run_until_idle;
};

/// Makes a fresh loop, passes it to its argument, and destroys it.
using WithHost = void (*)(const std::function<void(Host&)>& use);

void with_event_loop(const std::function<void(Host&)>& use);

/// Binds a workload to a kind of loop.
Workload on_host(WithHost with_host, void (*workload)(Host&, Meter&));

/// Adds W1 to W6, and the features at 1,000, as `side`, which is "solo on ...".
void add_host(const std::string& side, WithHost with_host);

}  // namespace bench
