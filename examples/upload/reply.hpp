#pragma once

#include <boost/beast/http/message.hpp>
#include <chrono>
#include <string>

namespace solo_sync {

/// What a server's final response means for an upload.
class Reply {
 public:
  explicit Reply(const boost::beast::http::response_header<>& header);

  unsigned status() const { return status_; }
  bool is_success() const { return status_ / 100 == 2; }
  /// Whether the same request may succeed later.
  bool is_temporary() const;
  /// Whether servers say this when the collection above does not exist.
  bool may_mean_no_collection() const { return status_ == 404 || status_ == 409 || status_ == 500; }
  /// Zero unless it has a `Retry-After` that can be understood.
  std::chrono::seconds retry_after() const { return retry_after_; }
  /// Worded for the user.
  const std::string& text() const { return text_; }

 private:
  unsigned status_;
  std::chrono::seconds retry_after_;
  std::string text_;
};

}  // namespace solo_sync
