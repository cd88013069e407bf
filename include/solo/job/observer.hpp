#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "solo/export.hpp"
#include "solo/loop/detail/rtti.hpp"
#include "solo/loop/detail/text.hpp"
#include "solo/loop/failed.hpp"

namespace solo {

class AnyJob;

/// What will become of an error after `on_error` has heard it.
enum class Answer : std::uint8_t {
  /// It goes to `on_unanswered`.
  answered,
  /// That depends on whether anybody reads the job's outcome.
  later,
  /// Nothing: it is a `Cancelled`, or the way an operation reports that it was stopped.
  cancellation,
  /// Nothing: it is ignored, expected or already answered for.
  never,
};

/// A view of what was passed to `ctx.log`, valid during the hook.
class LogMessage {
 public:
  /// It refers to `value`, and copies nothing.
  template <class T>
  explicit LogMessage(const T& value) noexcept
      : value_(std::addressof(value)), type_(&typeid(T)), text_(&text_of<T>) {}

  /// The very object if it is a `T`, else null.
  template <class T>
  const T* get_if() const noexcept {
    return detail::same_type(*type_, typeid(T)) ? static_cast<const T*>(value_) : nullptr;
  }
  /// The message as text. If it is a callable, this calls it.
  std::string text() const { return text_(value_); }

 private:
  template <class T>
  static std::string text_of(const void* erased) {
    const T& value = *static_cast<const T*>(erased);
    if constexpr (std::invocable<const T&>) {
      return detail::to_text(value());
    } else {
      return detail::to_text(value);
    }
  }

  const void* value_;
  const std::type_info* type_;
  std::string (*text_)(const void*);
};

/// Hears a job and its descendants. The hooks are synchronous. What one throws goes to the uncaught
/// handler and changes nothing else.
class SOLO_API JobObserver {
 public:
  virtual ~JobObserver() = default;

  /// Called just before a body, so not for a job that ends unstarted.
  virtual void on_start(const AnyJob& /*job*/) {}
  /// Called once for every job, when it has its outcome.
  virtual void on_finish(const AnyJob& /*job*/) {}
  /// Hears each error. It only informs: the error goes on as `answer` says.
  virtual void on_error(const AnyJob& /*job*/, const Failed& /*failure*/, Answer /*answer*/) {}
  /// Hears what a job passes to `ctx.log`, within that call.
  virtual void on_log(const AnyJob& /*job*/, const LogMessage& /*message*/) {}

  /// An observer that calls each of `members` in order. Two answerers or a repeated member, nested
  /// lists included, is an argument error.
  static std::shared_ptr<JobObserver> all(std::vector<std::shared_ptr<JobObserver>> members);
};

/// An observer that also answers for the errors that nobody else does.
class SOLO_API JobAnswerer : public JobObserver {
 public:
  /// The default passes the error to the uncaught handler.
  virtual void on_unanswered(const AnyJob& job, const Failed& failure);
};

}  // namespace solo
