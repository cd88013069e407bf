#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "solo/controller/owned.hpp"
#include "solo/export.hpp"
#include "solo/job/delay.hpp"
#include "solo/toolkit/event.hpp"

// What a `Family` does that depends neither on its keys nor on its controllers' type.

namespace solo::toolkit_detail {

/// One controller of a family. A job watches it only while it is idle.
class SOLO_API FamilyMember : public std::enable_shared_from_this<FamilyMember> {
 public:
  /// `forget` takes it out of the family, if it is still there.
  FamilyMember(Owned<AnyController> controller, Duration idle_for,
               Callback<void(const FamilyMember&)> forget);
  FamilyMember(const FamilyMember&) = delete;
  FamilyMember& operator=(const FamilyMember&) = delete;
  ~FamilyMember();

  AnyController& controller() const { return *controller_; }
  void begin_lease();
  void end_lease() noexcept;
  /// The family is being destroyed.
  void disband() noexcept;

  /// Closes them, and gives a job that forgets them as they finish.
  static Job<> close_all(Loop& loop, const std::vector<std::shared_ptr<FamilyMember>>& members,
                         const Callback<Completion(AnyController&)>& close);

 private:
  void note_use();
  /// Empty if it is not idle.
  std::optional<Duration> time_left() const;
  static Task<> evict_when_idle(std::weak_ptr<FamilyMember> weak, Event dismissed);
  static Task<> forget_after(Completion closed, std::weak_ptr<FamilyMember> weak);

  Owned<AnyController> controller_;
  Duration idle_for_;
  Callback<void(const FamilyMember&)> forget_;
  Subscription jobs_;
  /// The family has closed it or let go of it, so there is nothing to watch for.
  Event dismissed_;
  TimePoint last_use_;
  std::size_t leases_ = 0;
  bool is_watched_ = false;
};

}  // namespace solo::toolkit_detail
