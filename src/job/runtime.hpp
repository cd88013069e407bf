#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "solo/job/detail/scope.hpp"
#include "solo/loop/loop.hpp"

namespace solo::detail {

class Probe;

/// What the jobs of one loop share. It exists from the loop's first scope, probe or setting.
class JobRuntime final : public LoopExtension {
 public:
  explicit JobRuntime(LoopCore& loop) noexcept : loop_(loop) {}
  static JobRuntime& need(LoopCore& loop);

  /// They are odd, since zero is no job's id and the count wraps round.
  std::uint32_t next_job_id() noexcept { return last_job_id += 2; }
  /// Whether there is a debug sink or a probe.
  bool is_traced() const noexcept { return debug || probe != nullptr; }
  /// To be called when `debug`, `probe` or `observer` has changed.
  void review_watchers() noexcept;

  std::uint32_t last_job_id = 1;
  Callback<void(std::string_view)> debug;
  /// The newest of a chain.
  Probe* probe = nullptr;
  /// That of the jobs without a controller, made on first use.
  Scope* plain_scope = nullptr;
  Callback<bool(const Failed&)> is_cancellation_error;
  Callback<void(const AnyJob&, const Failed&)> unanswered;
  std::shared_ptr<Observer> observer;

 private:
  void on_shutdown_begin() noexcept override { review_watchers(); }
  void on_shutdown_end() noexcept override;

  LoopCore& loop_;
};

/// For a loop that is known to have one.
inline JobRuntime& runtime_of(const LoopCore& loop) noexcept {
  return static_cast<JobRuntime&>(*loop.extension);
}

}  // namespace solo::detail
