#pragma once

#include <concepts>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/cancelled.hpp"
#include "solo/job/detail/copyable.hpp"
#include "solo/job/detail/slot.hpp"
#include "solo/job/done.hpp"
#include "solo/loop/detail/platform.hpp"
#include "solo/loop/detail/text.hpp"
#include "solo/loop/errors.hpp"
#include "solo/loop/failed.hpp"

namespace solo {

template <class T>
class Outcome;

namespace detail {

class JobCore;
template <class T>
class TypedJob;

template <class... F>
struct Overloaded : F... {
  using F::operator()...;
};

/// The value of an outcome.
template <class T>
class DoneStore : public Slot<T> {
 public:
  /// Where the value is to go.
  Slot<T>& slot() noexcept { return *this; }
};

template <>
class DoneStore<void> {
 public:
  void clear() noexcept {}
  static const Done<>* get() noexcept { return &done; }

 private:
  static constexpr Done<> done{};
};

/// A value that cannot be copied is shared by the copies of its outcome, until one takes it.
template <class T>
  requires(!Copyable<T>)
class DoneStore<T> {
 public:
  Slot<T>& slot() {
    if (!cell_) cell_ = make_ref<Cell>();
    return cell_->slot;
  }
  void clear() noexcept { cell_ = nullptr; }
  Done<T>* get() const noexcept { return cell_ ? cell_->slot.get() : nullptr; }
  void mark_taken() const noexcept { cell_->slot.clear(); }

 private:
  struct Cell final : SharedCounted {
    Slot<T> slot;
  };
  Ref<Cell> cell_;
};

}  // namespace detail

/// How a job ended, without the type of its value.
class SOLO_API AnyOutcome {
 public:
  /// Exactly one of `is_done`, `is_failed` and `is_cancelled` is true.
  bool is_done() const noexcept { return !is_failed() && !is_cancelled(); }
  bool is_failed() const noexcept { return static_cast<bool>(failed_.record_); }
  bool is_cancelled() const noexcept { return static_cast<bool>(cancelled_.record_); }

  /// What it `failed` with, or how it was `cancelled`. A state error if the outcome is another.
  const Failed& failed() const;
  const Cancelled& cancelled() const;

  /// Throws the very error or `Cancelled`, unless the outcome is `Done`.
  void rethrow_unless_done() const {
    if (!is_done()) rethrow();
  }

 protected:  // For solo's own classes.
  AnyOutcome() = default;
  explicit AnyOutcome(Failed failure) noexcept : failed_(std::move(failure)) {}
  explicit AnyOutcome(Cancelled cancellation) noexcept : cancelled_(std::move(cancellation)) {}
  [[noreturn]] static void throw_taken();

 private:
  friend class detail::JobCore;
  [[noreturn]] void rethrow() const;

  Failed failed_;
  Cancelled cancelled_{detail::Ref<detail::CancelRecord>()};
};

/// How a job ended: `Done<T>`, `Failed` or `Cancelled`. It can be copied even if `T` cannot: the
/// copies then share the value, and reading it after one of them took it is a state error.
template <class T = void>
class Outcome : public AnyOutcome {
 public:
  /// Each of the three converts to an outcome.
  Outcome(Done<T> done) {
    if constexpr (!std::is_void_v<T>) store_.slot().set(std::move(done.value));
  }
  Outcome(Failed failure) noexcept : AnyOutcome(std::move(failure)) {}
  Outcome(Cancelled cancellation) noexcept : AnyOutcome(std::move(cancellation)) {}

  /// The value. Throws the error or the `Cancelled` if there is none.
  decltype(auto) value() const& {
    [[maybe_unused]] const Done<T>& found = done();
    if constexpr (!std::is_void_v<T>) return (found.value);
  }
  T value() && {
    if constexpr (detail::Copyable<T> && !std::is_void_v<T>) {
      rethrow_unless_done();
      return std::move(store_.get()->value);
    } else {
      return take();
    }
  }
  /// A copy of the value, or the value itself if it cannot be copied.
  T take() const {
    if constexpr (detail::Copyable<T>) {
      return value();  // If this copy fails to compile, delete the copy constructor of T.
    } else {
      done();
      T taken(std::move(store_.get()->value));
      store_.mark_taken();
      return taken;
    }
  }

  /// Calls the one of `cases` that takes `const Done<T>&`, `const Failed&` or `const Cancelled&`.
  template <class... F>
  auto match(F... cases) const {
    detail::Overloaded<F...> visit{std::move(cases)...};
    static_assert(std::invocable<decltype(visit)&, const Done<T>&> &&
                      std::invocable<decltype(visit)&, const Failed&> &&
                      std::invocable<decltype(visit)&, const Cancelled&>,
                  "match needs a case for each of Done<T>, Failed and Cancelled");
    using Result = std::common_type_t<decltype(visit(done())), decltype(visit(failed())),
                                      decltype(visit(cancelled()))>;
    if (is_failed()) return static_cast<Result>(visit(failed()));
    if (is_cancelled()) return static_cast<Result>(visit(cancelled()));
    return static_cast<Result>(visit(done()));
  }

  /// `Done(VALUE)`, `Failed(MESSAGE)` or `Cancelled(REASON)`.
  std::string text() const {
    if (is_failed()) return to_string(failed());
    if (is_cancelled()) return to_string(cancelled());
    if constexpr (std::is_void_v<T>) {
      return "Done()";
    } else {
      if (store_.get() == nullptr) return "Done(<taken>)";
      return "Done(" + detail::text_or_threw("value", [this] { return detail::to_text(value()); }) +
             ")";
    }
  }

 private:
  friend class detail::TypedJob<T>;
  Outcome() = default;

  const Done<T>& done() const {
    rethrow_unless_done();
    if (store_.get() == nullptr) throw_taken();
    return *store_.get();
  }

  SOLO_NO_UNIQUE_ADDRESS detail::DoneStore<T> store_;
};

/// As `text()` gives it.
template <class T>
std::string to_string(const Outcome<T>& outcome) {
  return outcome.text();
}
template <class T>
std::ostream& operator<<(std::ostream& out, const Outcome<T>& outcome) {
  return out << outcome.text();
}

}  // namespace solo
