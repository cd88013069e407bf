#pragma once

// What puts a controller behind a screen, in any toolkit.
#include "solo/view/combine.hpp"
#include "solo/view/history.hpp"
#include "solo/view/optimistic.hpp"
#include "solo/view/reactor.hpp"
#include "solo/view/selection.hpp"
#include "solo/view/status.hpp"
#include "solo/view/subscription_set.hpp"
#include "solo/view/table.hpp"
#include "solo/view/views.hpp"
