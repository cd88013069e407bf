#include "disk/volume.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>

namespace solo_sync {

Volume::Volume(const Directory& any) : directory_(::dup(any.get()), cannot_write) {
  struct statfs status{};
  // FUSE says that `syncfs` has succeeded without asking its server.
  can_flush_ = ::fstatfs(directory_.get(), &status) == 0 && status.f_type != FUSE_SUPER_MAGIC;
}

bool Volume::wants_batched(std::uint64_t size) {
  // A flush also waits for the data of other programs, which a few files are not worth.
  constexpr std::uint64_t few = 16;
  constexpr std::uint64_t large = 1 << 20;
  return can_flush_ && size < large && ++small_files_ > few;
}

void Volume::flush() {
  if (error_ == 0 && ::syncfs(directory_.get()) != 0) error_ = errno;
  if (error_ != 0) throw std::system_error(error_, std::generic_category(), cannot_write);
}

}  // namespace solo_sync
