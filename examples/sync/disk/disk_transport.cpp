#include "disk/disk_transport.hpp"

#include "disk/entry_copy.hpp"

namespace solo_sync {

// [send]
solo::Task<> DiskTransport::send(solo::JobContext ctx, const Entry& entry,
                                 const Progress& progress) {
  // The cleanup outlives this function's locals, so the job owns what it needs.
  auto& copy = ctx.make<EntryCopy>(mirror_, entry);
  ctx.on_discard([&copy] { return solo::offload([&copy] { copy.discard(); }); });

  while (co_await ctx.offload([&copy] { return copy.advance(); })) {
    co_await progress(copy.copied());
  }
}
// [/send]

}  // namespace solo_sync
