#pragma once

#include <exception>
#include <solo/solo.hpp>

/// Values whose types are private to namesakes.cpp, and have the names of the test's own.
namespace namesakes {

solo::Key key();
solo::Cancelled cancellation();
std::exception_ptr error();
solo::Key key_of_local_type();

}  // namespace namesakes
