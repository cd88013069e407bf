#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "solo/job/job.hpp"
#include "solo/loop/detail/platform.hpp"

// How the arguments of a remote call travel.

namespace solo::detail {

template <class T>
concept Character = std::same_as<T, char> || std::same_as<T, wchar_t> || std::same_as<T, char8_t> ||
                    std::same_as<T, char16_t> || std::same_as<T, char32_t>;

/// Text that a call owns. Its characters stay where they are when it is moved.
template <Character Char>
class CopiedText {
  using String = std::basic_string<Char>;
  using View = std::basic_string_view<Char>;

 public:
  template <class Text>
    requires(!std::same_as<Text, CopiedText>)
  explicit CopiedText(const Text& text) : cell_(make_ref<Cell>(String(view_of(text)))) {}
  explicit CopiedText(String&& text) : cell_(make_ref<Cell>(std::move(text))) {}

  String&& take() const noexcept { return std::move(cell_->text); }
  bool is_empty() const noexcept { return cell_->text.empty(); }

 private:
  struct Cell final : SharedCounted {
    explicit Cell(String&& source) noexcept : text(std::move(source)) {}
    String text;
  };

  template <class Text>
  static View view_of(const Text& text) {
    if constexpr (std::is_bounded_array_v<Text>) {
      const View all(text, std::extent_v<Text>);
      return all.substr(0, all.find(Char()));
    } else if constexpr (std::is_pointer_v<Text>) {
      if (text == nullptr) throw ArgumentError("a remote call was given a null pointer as text");
      return text;
    } else {
      return text;
    }
  }

  Ref<Cell> cell_;
};

template <class T>
struct Carrier {
  using type = T;
};
template <class Char>
  requires Character<std::remove_const_t<Char>>
struct Carrier<Char*> {
  using type = CopiedText<std::remove_const_t<Char>>;
};
template <Character Char>
struct Carrier<std::basic_string_view<Char>> {
  using type = CopiedText<Char>;
};
template <Character Char>
struct Carrier<std::basic_string<Char>> {
  using type = CopiedText<Char>;
};
template <class T, std::size_t Size>
struct Carrier<std::span<T, Size>> {
  static_assert(never<T>,
                "a remote call runs later, when what a span refers to may be gone: pass a "
                "container, or capture the span in a lambda if it is sure to last");
  using type = std::span<T, Size>;
};

/// What a call keeps of an argument.
template <class Arg>
using Carried = typename Carrier<std::decay_t<Arg>>::type;

template <class T>
T&& unload(T& argument) noexcept {
  return std::move(argument);
}
template <class Char>
std::basic_string<Char>&& unload(CopiedText<Char>& argument) noexcept {
  return argument.take();
}

/// The job may have captured a view of text that the call did not move out.
template <class J, class T>
void keep_for(const J& /*job*/, const T& /*argument*/) noexcept {}
template <class J, class Char>
void keep_for(const J& job, const CopiedText<Char>& argument) {
  if (!argument.is_empty()) job.when_finished([kept = argument] {});
}

/// Default arguments do not pass through a pointer to a method. So one that takes its caller's line
/// last, as `close` does, is given an empty one.
template <class F, class... Args>
  requires std::invocable<F&, Args...> || std::invocable<F&, Args..., std::source_location>
decltype(auto) invoke_remotely(F& callable, Args&&... args) {
  if constexpr (std::invocable<F&, Args...>) {
    return std::invoke(callable, std::forward<Args>(args)...);
  } else {
    return std::invoke(callable, std::forward<Args>(args)..., std::source_location());
  }
}

/// A callable with all its arguments but the controller. It is called once.
template <class Target, class F, class... Args>
class BoundCall {
  static_assert(
      requires(F& callable, Target& target, Args&... args) {
        detail::invoke_remotely(callable, target, detail::unload(args)...);
      },
      "call takes a method of the controller, or a callable whose first parameter is a "
      "reference to the controller, and then all of its other arguments. Borrowed text "
      "is copied, and arrives as a std::string: convert it first for any other type");

 public:
  template <class G, class... Given>
    requires(!std::same_as<std::remove_cvref_t<G>, BoundCall>)
  explicit BoundCall(G&& callable, Given&&... args)
      : callable_(std::forward<G>(callable)), args_(std::forward<Given>(args)...) {}

  decltype(auto) operator()(Target& target) {
    return std::apply([&](Args&... args) -> decltype(auto) { return call(target, args...); },
                      args_);
  }

 private:
  decltype(auto) call(Target& target, Args&... args) {
    if constexpr (JobHandle<decltype(detail::invoke_remotely(callable_, target,
                                                             detail::unload(args)...))>) {
      auto job = detail::invoke_remotely(callable_, target, detail::unload(args)...);
      (detail::keep_for(job, args), ...);
      return job;
    } else {
      return detail::invoke_remotely(callable_, target, detail::unload(args)...);
    }
  }

  F callable_;
  SOLO_NO_UNIQUE_ADDRESS std::tuple<Args...> args_;
};

}  // namespace solo::detail
