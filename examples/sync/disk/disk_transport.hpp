#pragma once

#include <filesystem>
#include <solo/toolkit/semaphore.hpp>

#include "controller/transport.hpp"
#include "disk/flusher.hpp"
#include "disk/mirror.hpp"

namespace solo_sync {

/// Copies from one directory to another, on the loop's pool for blocking work.
class DiskTransport : public Transport {
 public:
  /// Throws as `Mirror` does.
  DiskTransport(const std::filesystem::path& source, const std::filesystem::path& destination)
      : mirror_(source, destination) {}

  solo::Task<> send(solo::JobContext ctx, const Entry& entry, const Progress& progress) override;

 private:
  Mirror mirror_;
  /// Each file that is being written holds descriptors. Many more may wait for a flush.
  solo::Semaphore writers_{16};
  solo::Owned<Flusher> flusher_;
};

}  // namespace solo_sync
