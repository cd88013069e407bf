#pragma once

// For GoogleTest: matchers of outcomes, and `explore` as an assertion. Link GoogleMock too.

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <ostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "solo/testing.hpp"

namespace solo {
namespace detail {

/// Null for a job that has not finished.
template <class X>
auto* outcome_in(const X& subject) {
  if constexpr (std::derived_from<X, AnyOutcome>) {
    return &subject;
  } else if constexpr (std::derived_from<X, AnyJob>) {
    return subject ? subject.outcome() : nullptr;
  } else {
    static_assert(std::convertible_to<X, const AnyOutcome*>,
                  "an outcome matcher takes a job, an outcome or a pointer to an outcome");
    return subject;
  }
}

template <class Test>
class OutcomeMatcher {
 public:
  using is_gtest_matcher = void;

  OutcomeMatcher(std::string description, Test test)
      : description_(std::move(description)), test_(std::move(test)) {}

  template <class X>
  bool MatchAndExplain(const X& subject, ::testing::MatchResultListener* listener) const {
    const auto* const outcome = outcome_in(subject);
    if (outcome == nullptr) {
      *listener << "which has no outcome yet";
      return false;
    }
    if constexpr (std::derived_from<X, AnyJob>) *listener << "which is " << subject.outcome_text();
    return test_(*outcome);
  }
  void DescribeTo(std::ostream* out) const { *out << "is " << description_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "is not " << description_; }

 private:
  std::string description_;
  Test test_;
};

template <class M>
class DoneWithMatcher {
 public:
  explicit DoneWithMatcher(M value) : value_(std::move(value)) {}

  /// Only here is the type of the value known, which its matcher needs to describe itself.
  template <class X>
  operator ::testing::Matcher<X>() const {
    using Value = decltype(outcome_in(std::declval<const X&>())->value());
    const auto value = ::testing::SafeMatcherCast<Value>(value_);
    return OutcomeMatcher("Done with a value that " + ::testing::DescribeMatcher<Value>(value),
                          [value](const auto& outcome) {
                            return outcome.is_done() && value.Matches(outcome.value());
                          });
  }

 private:
  M value_;
};

}  // namespace detail

namespace testing {

/// Matches a job, an outcome or a pointer to one that is `Done`. Like the other matchers, it does
/// not match an unfinished job, and does not count as observing a failure.
inline auto IsDone() {
  return detail::OutcomeMatcher("Done", [](const AnyOutcome& end) { return end.is_done(); });
}

/// Matches one that is `Done` with `value`, which is a value or a matcher.
template <class M>
auto IsDoneWith(M value) {
  return detail::DoneWithMatcher<M>(std::move(value));
}

/// Matches one that is `Failed`, with any error.
inline auto IsFailed() {
  return detail::OutcomeMatcher("Failed", [](const AnyOutcome& end) { return end.is_failed(); });
}

/// Matches one that is `Failed` with an `E` whose message matches.
template <class E>
auto IsFailedWith(const ::testing::Matcher<const std::string&>& message = ::testing::_) {
  return detail::OutcomeMatcher("Failed with " + detail::full_name(typeid(E)) + " whose message " +
                                    ::testing::DescribeMatcher<const std::string&>(message),
                                [message](const AnyOutcome& end) {
                                  return end.is_failed() && end.failed().is<E>() &&
                                         message.Matches(end.failed().message());
                                });
}

/// Matches one that is `Cancelled`, for any reason.
inline auto IsCancelled() {
  return detail::OutcomeMatcher("Cancelled",
                                [](const AnyOutcome& end) { return end.is_cancelled(); });
}

/// Matches one that is `Cancelled` for a reason that is an `R`.
template <std::derived_from<CancelReason> R>
auto IsCancelledBy() {
  return detail::OutcomeMatcher(
      "Cancelled by " + detail::short_name(typeid(R)),
      [](const AnyOutcome& end) { return end.is_cancelled() && end.cancelled().is<R>(); });
}

/// `explore` for `EXPECT_TRUE`. An `EXPECT_` or `ASSERT_` that fails inside the scenario fails that
/// run, as an exception would, and is reported once, with its story.
inline ::testing::AssertionResult ExploresCleanly(const Callback<void(TestLoop&)>& scenario,
                                                  const ExploreOptions& options = {}) {
  const Report report = explore(
      [&scenario](TestLoop& loop) {
        ::testing::TestPartResultArray results;
        {
          const ::testing::ScopedFakeTestPartResultReporter interception(&results);
          scenario(loop);
        }
        for (int index = 0; index < results.size(); ++index) {
          const ::testing::TestPartResult& result = results.GetTestPartResult(index);
          if (!result.failed()) continue;
          throw std::runtime_error(std::string(result.file_name() ? result.file_name() : "?") +
                                   ":" + std::to_string(result.line_number()) + ": " +
                                   result.message());
        }
      },
      options);
  return ::testing::AssertionResult(report.ok()) << "\n" << report;
}

}  // namespace testing
}  // namespace solo
