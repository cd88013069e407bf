#pragma once

#include <cstdint>
#include <functional>
#include <solo/solo.hpp>

#include "controller/entry.hpp"

namespace solo_sync {

/// `co_await progress(sent)` says how many bytes have been sent so far, and waits out a pause.
using Progress = std::function<solo::Task<>(std::uint64_t sent)>;

/// How an entry gets to its destination.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Sends one entry, as the body of the job that `ctx` belongs to; both references outlive that
  /// job. Several calls may be in flight, all on the loop's thread.
  ///
  /// To fail, throw a `std::runtime_error` worded for the user. A send that fails or is cancelled
  /// must leave no partial file.
  virtual solo::Task<> send(solo::JobContext ctx, const Entry& entry, const Progress& progress) = 0;
};

}  // namespace solo_sync
