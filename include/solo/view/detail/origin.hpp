#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "solo/controller/subscription.hpp"
#include "solo/controller/weak_controller.hpp"
#include "solo/export.hpp"
#include "solo/loop/callback.hpp"
#include "solo/view/detail/accepted.hpp"

namespace solo::detail {

/// Which state to read. The two differ while a listener's own write waits to be published.
enum class Moment : std::uint8_t { published, present };

/// Follows an origin, and remembers the value that it accepted last.
class AnyReader {
 public:
  virtual ~AnyReader() = default;
  /// Returns whether the value has changed, as it has the first time.
  virtual bool refresh(Moment moment) = 0;
};

template <class T>
class Reader : public AnyReader {
 public:
  virtual const T& value() const noexcept = 0;
};

/// Where a selection's value comes from, and what says that it may have changed.
class SOLO_API Origin : public std::enable_shared_from_this<Origin> {
 public:
  virtual ~Origin() = default;

  /// Subscribes `wake` to all that the value depends on.
  virtual void connect(const Callback<void()>& wake, std::vector<Subscription>& sources) const = 0;
  /// False once a controller that it reads has been deleted.
  virtual bool is_readable() const { return controller_.get() != nullptr; }
  /// The one that hears of errors.
  const WeakController& controller() const noexcept { return controller_; }

  /// The reader that its listeners share, or null if it has none.
  const AnyReader* shared_reader() const;
  /// `listener` is given that reader at each change, and keeps the origin alive.
  Subscription add_listener(Callback<void(const AnyReader&)> listener);

 protected:
  enum class Tells : std::uint8_t { at_once, after_writes };

  Origin(WeakController controller, Tells tells) noexcept
      : controller_(std::move(controller)), tells_(tells) {}

 private:
  class Tap;

  virtual std::unique_ptr<AnyReader> make_any_reader() const = 0;
  std::shared_ptr<Tap> open_tap() const;

  WeakController controller_;
  std::weak_ptr<Tap> tap_;
  Tells tells_;
};

template <class T>
class OriginOf : public Origin {
 public:
  /// The value now.
  virtual T read() const = 0;
  /// The origin outlives it.
  virtual std::unique_ptr<Reader<T>> make_reader() const = 0;

 protected:
  using Origin::Origin;

 private:
  std::unique_ptr<AnyReader> make_any_reader() const final { return make_reader(); }
};

/// An origin that is simply read again whenever it is woken.
template <class T>
class RereadOrigin : public OriginOf<T> {
 public:
  std::unique_ptr<Reader<T>> make_reader() const final { return std::make_unique<Rereader>(*this); }

 protected:
  explicit RereadOrigin(WeakController controller) noexcept
      : OriginOf<T>(std::move(controller), Origin::Tells::at_once) {}

 private:
  class Rereader final : public Reader<T> {
   public:
    explicit Rereader(const RereadOrigin& origin) noexcept : origin_(origin) {}

    const T& value() const noexcept override { return *value_; }
    bool refresh(Moment /*moment*/) override {
      T fresh = origin_.read();
      if (value_ && !may_differ(*value_, fresh)) return false;
      value_.replace(std::move(fresh));
      return true;
    }

   private:
    const RereadOrigin& origin_;
    Accepted<T> value_;
  };
};

}  // namespace solo::detail
