#pragma once

#include "solo/job/detail/beacon.hpp"
