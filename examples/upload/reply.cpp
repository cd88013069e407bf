#include "reply.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <optional>

namespace solo_sync {
namespace {

using boost::beast::http::field;
using std::chrono::seconds;

/// The three forms that HTTP allows. The program keeps the C locale, whose names these are.
std::optional<std::time_t> parse_date(const std::string& text) {
  for (const char* form : {"%a, %d %b %Y %T GMT", "%A, %d-%b-%y %T GMT", "%a %b %e %T %Y"}) {
    std::tm parts{};
    if (::strptime(text.c_str(), form, &parts) != nullptr) return ::timegm(&parts);
  }
  return std::nullopt;
}

seconds retry_after_in(const boost::beast::http::response_header<>& header) {
  const std::string text(header[field::retry_after]);
  if (const auto date = parse_date(text)) {
    // Its own clock is the one that the server means.
    const auto now = parse_date(std::string(header[field::date])).value_or(std::time(nullptr));
    return std::max(seconds(*date - now), seconds(0));
  }
  seconds::rep count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (end != text.data() + text.size() || text.starts_with('-')) return seconds(0);
  return error == std::errc::result_out_of_range ? seconds::max() : seconds(count);
}

}  // namespace

Reply::Reply(const boost::beast::http::response_header<>& header)
    : status_(header.result_int()),
      retry_after_(retry_after_in(header)),
      text_("the server answered " + std::to_string(status_) + ' ' + std::string(header.reason())) {
}

bool Reply::is_temporary() const {
  // These two say that the server cannot do it at all.
  if (status_ >= 500) return status_ != 501 && status_ != 505;
  // 409 says that the parent, which another job is making, is not there yet.
  return status_ == 408 || status_ == 409 || status_ == 429 ||
         (status_ == 413 && retry_after_ > seconds(0));
}

}  // namespace solo_sync
