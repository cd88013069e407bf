#pragma once

#include <cstdint>
#include <memory>
#include <typeinfo>

#include "job/callbacks.hpp"

namespace solo::detail {

class ChildValue;

/// The part of a job that holds its cleanup stack, and the values and objects that it owns.
class Cleanup : public Pooled, Pinned {
 public:
  explicit Cleanup(JobCore& job) noexcept;
  ~Cleanup();

  Remover push(Ref<Registration> entry) noexcept { return stack_.add(std::move(entry)); }
  /// Puts the release of a value that has just been delivered on top of the stack.
  void push_release(Registration& entry) noexcept;
  /// Takes the release of a value that came too late for the body.
  void release_late(Registration& entry) noexcept;
  /// Keeps the object until the job retires.
  void keep(Ref<Registration> object) noexcept { kept_.push(std::move(object)); }
  /// The parent's release, which gets this job's value if that is returned and then cancelled.
  void set_receiver(ChildValue& receiver) noexcept { receiver_ = &receiver; }

  /// The release of that very object, if it is still to run and the object has not been returned.
  Registration* find_release(const void* object, const std::type_info& type) const noexcept;
  void disown(const void* object) noexcept;
  /// The body has returned the value of that release, which now runs unless the job ends `Done`.
  void note_returned(Registration& release) noexcept;
  /// Moves that value into the outcome, now that the job is sure to end `Done`.
  void hand_over_returned() noexcept;

  bool has_work() const noexcept { return !stack_.empty() || late_releases_ != 0; }
  /// Runs the entries on the job's fiber. Returns false if it has to wait, and must be called
  /// again.
  bool run() noexcept;
  /// The job is about to finish.
  void close() noexcept;
  void retire() noexcept;

 private:
  class LateRelease;
  struct OwnedValues;

  void refuse_borrowers() noexcept;
  Ref<Registration> next_entry() noexcept;
  void begin_entry() noexcept;
  void end_entry() noexcept;
  void give_up_value() noexcept;

  JobCore& job_;
  Callbacks stack_;
  /// Discards passed over while the job was heading for `Done`, the oldest on top.
  Callbacks skipped_;
  Callbacks kept_;
  Ref<Registration> running_;
  std::unique_ptr<OwnedValues> values_;
  /// Null once a discard of this job's has run, which has seen to the value.
  ChildValue* receiver_ = nullptr;
  /// Those beside the job that the entries wait for.
  std::uint32_t late_releases_ = 0;
  bool has_begun_ = false;
};

/// Says that the destruction of the loop has cut a cleanup or a release short.
void report_cut_short(JobCore& job) noexcept;

}  // namespace solo::detail
