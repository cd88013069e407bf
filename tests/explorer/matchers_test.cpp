#include <solo/testing/gtest.hpp>
#include <string>

#include "support/thrown.hpp"

namespace matchers_test {

using namespace solo::testing;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Counter : public solo::Controller<int> {
 public:
  explicit Counter(solo::Init init) : Controller(init, 0) {}

  solo::Job<int> set(int value) {
    return enqueue([value](Context<> ctx) {
      if (value < 0) throw support::Boom("negative");
      ctx.emit(value);
      return value;
    });
  }
};

struct Matchers : ::testing::Test {
  TestLoop loop;
  solo::Owned<Counter> counter = solo::make<Counter>(loop);
};

using IntJobMatcher = ::testing::Matcher<const solo::Job<int>&>;

TEST_F(Matchers, each_matches_its_own_outcome_only) {
  const solo::Job<int> done = counter->set(7);
  const solo::Job<int> failed = counter->set(-1);
  failed.ignore_failure();
  const solo::Job<int> cancelled = counter->set(8);
  cancelled.cancel();
  loop.run();
  const solo::Job<int> queued = counter->set(9);

  const auto verdicts = [&](const IntJobMatcher& matcher) {
    std::string text;
    for (const auto& job : {done, failed, cancelled, queued, solo::Job<int>()}) {
      text += matcher.Matches(job) ? 'y' : '-';
    }
    return text;
  };
  EXPECT_EQ(verdicts(IsDone()), "y----");
  EXPECT_EQ(verdicts(IsDoneWith(7)), "y----");
  EXPECT_EQ(verdicts(IsDoneWith(Gt(7))), "-----");
  EXPECT_EQ(verdicts(IsFailed()), "-y---");
  EXPECT_EQ(verdicts(IsFailedWith<support::Boom>()), "-y---");
  EXPECT_EQ(verdicts(IsFailedWith<std::exception>("negative")), "-y---");
  EXPECT_EQ(verdicts(IsFailedWith<support::Boom>("other")), "-----");
  EXPECT_EQ(verdicts(IsFailedWith<solo::StateError>()), "-----");
  EXPECT_EQ(verdicts(IsCancelled()), "--y--");
  EXPECT_EQ(verdicts(IsCancelledBy<solo::ManualCancelReason>()), "--y--");
  EXPECT_EQ(verdicts(IsCancelledBy<solo::ClosedCancelReason>()), "-----");

  EXPECT_THAT(*done.outcome(), IsDoneWith(7));
  EXPECT_THAT(done.outcome(), IsDone());
  EXPECT_THAT(solo::AnyJob(failed), Not(IsDone()));
}

TEST_F(Matchers, say_what_they_expect_and_what_they_found) {
  const solo::Job<int> job = counter->set(7);
  const IntJobMatcher matcher = IsDoneWith(Gt(7));
  const auto explanation = [&] {
    ::testing::StringMatchResultListener listener;
    matcher.MatchAndExplain(job, &listener);
    return listener.str();
  };
  EXPECT_EQ(explanation(), "which has no outcome yet");
  loop.run();
  EXPECT_EQ(explanation(), "which is Done(7)");
  EXPECT_EQ(::testing::DescribeMatcher<const solo::Job<int>&>(matcher, true),
            "is not Done with a value that is > 7");
}

TEST_F(Matchers, a_recorder_keeps_each_state_and_outlives_the_controller) {
  StateRecorder changes(*counter);
  const StateRecorder all(*counter, solo::StartWith::current_state);
  for (const int value : {1, 1, 2}) counter->set(value);
  loop.run();
  counter.reset();
  EXPECT_THAT(all.states(), ElementsAre(0, 1, 1, 2));
  EXPECT_THAT(changes.take(), ElementsAre(1, 1, 2));
  EXPECT_THAT(changes.states(), IsEmpty());
}

TEST_F(Matchers, an_expectation_in_a_scenario_fails_its_run_and_not_the_test) {
  const ::testing::AssertionResult result = ExploresCleanly([](TestLoop& explored) {
    const auto own = solo::make<Counter>(explored);
    const solo::Job<int> job = own->set(7);
    explored.run();
    EXPECT_THAT(job, IsDone());
  });
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message(), AllOf(HasSubstr("is cancelled before it starts"),
                                      HasSubstr("which is Cancelled(manual)")));
}

}  // namespace matchers_test
