#pragma once

#include <memory>
#include <set>
#include <solo/solo.hpp>
#include <variant>
#include <vector>

#include "disk/volume.hpp"

namespace solo_sync {

/// Makes files durable in batches: all that ask during one flush share the next.
class Flusher : public solo::Controller<std::monostate> {
  using Volumes = std::vector<std::shared_ptr<Volume>>;

 public:
  explicit Flusher(const solo::Init& init) : Controller(init, std::monostate()) {}

  /// The job ends once all that was written to the volume before this call is durable.
  solo::Job<> flush(const std::shared_ptr<Volume>& volume) {
    solo::Job<> batch = batches_.add(volume);
    batch.ignore_failure();  // It fails the files that wait for it, and no others.
    return batch;
  }

 private:
  solo::Accumulator<std::shared_ptr<Volume>> batches_ =
      collect<std::shared_ptr<Volume>>([](Context<> ctx, const Volumes& asked) -> solo::Task<> {
        const std::set<std::shared_ptr<Volume>> volumes(asked.begin(), asked.end());
        for (const auto& volume : volumes) co_await ctx.offload([&volume] { volume->flush(); });
      });
};

}  // namespace solo_sync
