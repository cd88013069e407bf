#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>

#include "solo/export.hpp"
#include "solo/job/detail/fiber.hpp"

namespace solo::detail {

/// Something that is told when a `Beacon` is lit.
class Watcher : public ListLink<Watcher> {
 public:
  /// On the thread that lights the beacon, which is locked meanwhile. Already unlinked.
  virtual void on_lit() noexcept = 0;

 protected:
  ~Watcher() = default;
};

/// Something that happens once, on any thread: the one way in which news from there reaches a job.
/// What is written before `light` may be read by whoever has seen it lit.
class SOLO_API Beacon : public SharedCounted {
 public:
  bool is_lit() const noexcept { return (flags_.load(std::memory_order_acquire) & lit) != 0; }
  /// The caller holds a count.
  void light() noexcept;

  /// Returns false, and does nothing, if it is lit already.
  bool watch(Watcher& watcher) noexcept;
  /// Returns false if the watcher has been told.
  bool unwatch(Watcher& watcher) noexcept;
  /// Blocks as `block_until` does, or as `block_on` if a loop has to light it.
  bool block(const LoopCore* lighter, TimePoint deadline);

  // What a job's wait asks of it, on that job's loop.
  virtual const char* what() const noexcept = 0;
  virtual Expecting expecting() const noexcept { return Expecting::event; }
  /// The wait begins. It may throw.
  virtual void begin(LoopCore& /*loop*/) {}
  /// The wait would like to end. Returns whether it may before the beacon is lit.
  virtual bool abandon() noexcept { return true; }
  /// It may not, and the loop is being destroyed. One that uses the waiting frames blocks here.
  virtual void wait_out() noexcept {}
  /// Once lit: whether what it holds is more than the effect of `abandon`.
  virtual bool has_result() const noexcept { return true; }

  /// The wait throws it, or covers it if the body has stopped.
  std::exception_ptr error;

 private:
  static constexpr std::uint8_t lit = 1;
  static constexpr std::uint8_t watched = 2;

  std::atomic<std::uint8_t> flags_ = 0;
  std::mutex mutex_;
  List<Watcher> watchers_;
};

/// A job's wait for a beacon, which the waiting frame keeps alive.
class SOLO_API BeaconWait : public Wait {
 public:
  struct Request {
    using wait_type = BeaconWait;
    Beacon* beacon;
  };
  /// What it waits for may be under way already, and must be told to stop.
  static constexpr bool starts_when_cancelled = true;

  explicit BeaconWait(const Request& request) noexcept : beacon_(*request.beacon) {}

  bool start();
  void result();

  const char* what() const noexcept override { return beacon_.what(); }
  void interrupt() noexcept override;
  void sever() noexcept override;
  void forgo() noexcept override;
  bool has_result() const noexcept override { return beacon_.is_lit() && beacon_.has_result(); }

 private:
  class Courier;

  void end() noexcept;

  Beacon& beacon_;
  Courier* courier_ = nullptr;
};

}  // namespace solo::detail
