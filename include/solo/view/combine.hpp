#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "solo/view/selection.hpp"

namespace solo {
namespace detail {

/// A function of other selections. It has readers of its own for them, and so does not depend on
/// whether they have heard of a write yet.
template <class T, class F, class... Input>
class CombinedOrigin final : public OriginOf<T> {
  using Inputs = std::tuple<std::shared_ptr<OriginOf<Input>>...>;

 public:
  CombinedOrigin(F function, Inputs inputs)
      : OriginOf<T>(std::get<0>(inputs)->controller(), Origin::Tells::after_writes),
        function_(std::move(function)),
        inputs_(std::move(inputs)) {
    const Loop* const loop = &this->controller()->loop();
    const auto share_loop = [loop](const auto&... input) {
      return ((&input->controller()->loop() == loop) && ...);
    };
    if (!std::apply(share_loop, inputs_)) {
      throw ArgumentError("combine needs selections whose controllers are on one loop");
    }
  }

  void connect(const Callback<void()>& wake, std::vector<Subscription>& sources) const override {
    std::apply([&](const auto&... input) { (input->connect(wake, sources), ...); }, inputs_);
  }
  bool is_readable() const override {
    return std::apply([](const auto&... input) { return (input->is_readable() && ...); }, inputs_);
  }
  T read() const override {
    return std::apply([this](const auto&... input) { return compute(input->read()...); }, inputs_);
  }
  std::unique_ptr<Reader<T>> make_reader() const override {
    return std::make_unique<CombiningReader>(*this);
  }

 private:
  class CombiningReader final : public Reader<T> {
   public:
    explicit CombiningReader(const CombinedOrigin& origin)
        : origin_(origin),
          readers_(std::apply([](const auto&... input) { return Readers(input->make_reader()...); },
                              origin.inputs_)) {}

    const T& value() const noexcept override { return *value_; }
    bool refresh(Moment /*moment*/) override {
      std::apply([this](const auto&... reader) { (refresh_input(*reader), ...); }, readers_);
      if (!is_stale_) return false;
      T fresh = std::apply(
          [this](const auto&... reader) { return origin_.compute(reader->value()...); }, readers_);
      const bool is_change = !value_ || may_differ(*value_, fresh);
      if (is_change) value_.replace(std::move(fresh));
      is_stale_ = false;
      return is_change;
    }

   private:
    using Readers = std::tuple<std::unique_ptr<Reader<Input>>...>;

    void refresh_input(AnyReader& reader) {
      if (reader.refresh(Moment::present)) is_stale_ = true;
    }

    const CombinedOrigin& origin_;
    Readers readers_;
    Accepted<T> value_;
    /// It outlasts a refresh that throws, after which the inputs have no change to tell of.
    bool is_stale_ = true;
  };

  T compute(const Input&... values) const { return std::invoke(function_, values...); }

  F function_;
  Inputs inputs_;
};

}  // namespace detail

/// Selects `function(values...)` from selections of one or several controllers of a loop.
///
/// Its listeners hear once the outermost write in progress is over, with all the writes that its
/// listeners made, so they never see a mix of old and new. `function` runs only if an input has
/// changed. Errors go to the first input's controller. The subscriptions end when all of the
/// controllers have closed, or one has been deleted.
template <class F, class First, class... Rest>
  requires std::invocable<const F&, const First&, const Rest&...>
auto combine(F function, const Selection<First>& first, const Selection<Rest>&... rest) {
  using T = std::remove_cvref_t<std::invoke_result_t<const F&, const First&, const Rest&...>>;
  static_assert(std::is_object_v<T> && !std::ranges::borrowed_range<T>,
                "the function of combine returns a value that owns its contents, since its "
                "arguments do not last");
  return detail::Selections::of<T>(std::make_shared<detail::CombinedOrigin<T, F, First, Rest...>>(
      std::move(function),
      std::tuple(detail::Selections::origin(first), detail::Selections::origin(rest)...)));
}

}  // namespace solo
