#include "disk/disk_transport.hpp"

#include "disk/entry_copy.hpp"

namespace solo_sync {

// [send]
solo::Task<> DiskTransport::send(solo::JobContext ctx, const Entry& entry,
                                 const Progress& progress) {
  // The cleanup outlives this function's locals, so the job owns what it needs.
  auto& copy = ctx.make<EntryCopy>(mirror_, entry);
  ctx.on_discard([&copy] { return solo::offload([&copy] { copy.discard(); }); });

  solo::Permit writing = co_await writers_.acquire();
  do {
    co_await progress(copy.copied());
  } while (co_await ctx.offload([&copy] { return copy.advance(); }));
  writing.release();

  if (!copy.awaited_volume()) co_return;
  if (!flusher_) flusher_ = solo::make<Flusher>(ctx.loop());
  co_await flusher_->flush(copy.awaited_volume());
  co_await ctx.offload([&copy] { copy.commit(); });
}
// [/send]

}  // namespace solo_sync
