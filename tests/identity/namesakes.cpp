#include "identity/namesakes.hpp"

solo::Key namesakes::key() { return Op::save; }
solo::Cancelled namesakes::cancellation() { return solo::Cancelled(Unplugged()); }
std::exception_ptr namesakes::error() { return std::make_exception_ptr(Refusal()); }
solo::Key namesakes::key_of_local_type() { return local_key(); }
