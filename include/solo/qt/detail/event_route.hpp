#pragma once

#include "solo/job/detail/route.hpp"

namespace solo::detail {

/// A `RouteFinder` for threads that have a Qt event dispatcher.
SOLO_QT_API Ref<Route> find_event_route(Guest& guest, const Loop* host);

/// It is in a header so that it also serves a program that makes no `QtLoop`, and would otherwise
/// link nothing of this component.
inline const RouteOffer event_routes(&find_event_route);

}  // namespace solo::detail
