#pragma once

#include <concepts>
#include <functional>
#include <type_traits>

#include "solo/job/detail/body.hpp"

// Telling a callable that changes its first argument from one that changes a copy of it.

namespace solo::detail {

/// Unlike a trial call, this instantiates a generic lambda's body only if the signature fits.
template <class F, class... Args>
concept HasSignature = requires { static_cast<void (F::*)(Args...) const>(&F::operator()); } ||
                       requires { static_cast<void (F::*)(Args...)>(&F::operator()); };

/// Whether `F`, which can be called with a `T&` and a `Second` if there is one, takes the `T` by a
/// reference that lets it be changed.
template <class F, class T, class... Second>
constexpr bool changes_in_place() {
  using Callable = std::remove_cvref_t<std::unwrap_ref_decay_t<F>>;
  using First = FirstParameter<Callable>;
  if constexpr (!std::is_void_v<First>) {
    return std::same_as<First, T&>;
  } else {
    return !(HasSignature<Callable, T, Second...> || HasSignature<Callable, T, Second&&...> ||
             HasSignature<Callable, T, const Second&...>);
  }
}

}  // namespace solo::detail
