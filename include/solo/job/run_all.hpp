#pragma once

#include <cstddef>
#include <iterator>
#include <list>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "solo/job/detail/copyable.hpp"
#include "solo/job/detail/group.hpp"
#include "solo/job/detail/handle_ref.hpp"

namespace solo {

namespace detail {

/// A branch with no value has a `std::monostate` in the tuple.
template <class T>
using Element = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
Element<T> element_of(const Ref<JobCore>& branch) {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return static_cast<TypedJob<T>&>(*branch).take_value();
  }
}

template <class... T>
struct TupleOf {
  static std::tuple<Element<T>...> collect(const Group& group) {
    [[maybe_unused]] auto next = group.branches().begin();
    return std::tuple<Element<T>...>{element_of<T>(*next++)...};
  }
};

template <class T>
struct VectorOf {
  static auto collect(const Group& group) {
    [[maybe_unused]] const std::span<const Ref<JobCore>> branches = group.branches();
    if constexpr (!Copyable<T> && !std::is_nothrow_move_constructible_v<T>) {
      // A vector that can grow would compile a copy of such a value.
      std::list<T> values;
      for (const Ref<JobCore>& branch : branches) values.push_back(element_of<T>(branch));
      return std::vector<T>(std::move_iterator(values.begin()), std::move_iterator(values.end()));
    } else if constexpr (!std::is_void_v<T>) {
      std::vector<T> values;
      values.reserve(branches.size());
      for (const Ref<JobCore>& branch : branches) values.push_back(element_of<T>(branch));
      return values;
    }
  }
};

}  // namespace detail

/// What `ctx.run_all` and `ctx.race` give. Awaiting it yields the group's value, or throws the
/// error that stopped the branches once all have ended. An error that nobody has awaited goes to
/// the uncaught handler, unless `ignore` was called.
template <class Values>
class [[nodiscard]] RunAll {
 public:
  class wait_type final : public detail::GroupWait {
   public:
    explicit wait_type(const RunAll& all)
        : GroupWait(detail::Ref(detail::require_usable(all.core_))) {}
    auto result() {
      rethrow_unless_committed();
      return Values::collect(*group_);
    }
  };

  /// Nobody need answer for the error that stops the group. Awaiting still throws it.
  void ignore() const { detail::require_usable(core_).claim(); }

 private:
  friend struct detail::Access;
  explicit RunAll(detail::Ref<detail::Group> core) noexcept : core_(std::move(core)) {}

  detail::HandleRef<detail::Group> core_;
};

}  // namespace solo
