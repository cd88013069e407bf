// The examples of the Dart original's page on jobs and the queue, as a camera in C++.

#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <utility>
#include <variant>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/log.hpp"
#include "support/thrown.hpp"

namespace jobs_and_queue_test {

using namespace std::chrono_literals;
using solo::Policy;
using solo::SoloJob;
using solo::Task;

struct Unplugged {};
struct Ready {};
using State = std::variant<Unplugged, Ready>;
enum class Op { load, save, zoom, seek, stop };

/// Each command takes 10 ms, and is logged as it begins and as it ends.
struct Device {
  Task<> perform(std::string command) {
    log("+" + command);
    co_await solo::sleep(10ms);
    log("-" + command);
  }
  Task<std::string> fetch_profile(std::string user) {
    co_await perform("load " + user);
    if (user.empty()) throw support::Boom("no such user");
    co_return "profile of " + user;
  }

  support::Log log;
};

class Camera : public solo::Controller<State> {
 public:
  Camera(const solo::Init& init, Device& device) : Controller(init, Ready{}), device_(device) {}

  SoloJob<> save() { return enqueue({.key = Op::save}, Command{device_, "save"}); }

  /// In two steps, for a job that is to be held back for a while.
  SoloJob<> prepare_save() { return job({.key = Op::save}, Command{device_, "save"}); }
  SoloJob<> submit(const SoloJob<>& prepared, Policy policy) {
    return enqueue_job(prepared, {.policy = policy});
  }

  SoloJob<std::string> load(const std::string& user) { return load_under({Op::load, user}, user); }
  /// With the key as a parameter, so that the tests can get it wrong.
  SoloJob<std::string> load_under(solo::Key key, const std::string& user) {
    return enqueue({.key = std::move(key), .policy = Policy::droppable},
                   [this, user](Context<Ready>) { return device_.fetch_profile(user); });
  }

  SoloJob<> set_zoom(int factor, bool cancellable = true) {
    return enqueue({.key = Op::zoom,
                    .policy = Policy::replace,
                    .describe =
                        [this, factor] {
                          ++labels_built;
                          return "x" + std::to_string(factor);
                        },
                    .cancellable = cancellable},
                   Command{device_, "zoom " + std::to_string(factor)});
  }

  SoloJob<> seek(int second, bool cancellable = true) {
    return enqueue({.key = Op::seek, .policy = Policy::restart, .cancellable = cancellable},
                   Command{device_, "seek " + std::to_string(second)});
  }

  /// Makes the waiting zooms pointless, and goes ahead of everything else.
  SoloJob<> stop(bool force = false) {
    waiting_at_stop = queue().jobs().size();
    queue().remove_where([](const solo::AnyJob& queued) { return queued.key() == Op::zoom; },
                         {.force = force});
    return enqueue_job(job({.key = Op::stop}, Command{device_, "stop"}), {.first = true});
  }

  void unplug() { external_set_state(Unplugged{}); }

  int labels_built = 0;
  int errors_heard = 0;
  std::size_t waiting_at_stop = 0;

 private:
  /// A body that sends one command, which the device cannot break off.
  struct Command {
    Task<> operator()(Context<Ready> ctx) const { co_await ctx.join(device.perform(text)); }
    Device& device;
    std::string text;
  };

  void on_error(const solo::AnyJob& /*job*/, const solo::Failed& /*failure*/,
                solo::Answer /*answer*/) override {
    ++errors_heard;
  }

  Device& device_;
};

class JobsAndQueue : public ::testing::Test {
 public:
  /// What the device does from now until the loop is idle.
  std::string commands() {
    loop.run();
    return device.log.take();
  }
  std::string verdict_on(const solo::Job<std::string>& loading) {
    return loop.run(loading.done())
        .match([](const solo::Done<std::string>& done) { return "got " + done.value; },
               [](const solo::Failed& failure) { return "error: " + failure.message(); },
               [](const solo::Cancelled& why) { return "dropped: " + to_string(why.reason()); });
  }

  Device device;
  solo::testing::TestLoop loop;
  solo::Owned<Camera> camera = solo::make<Camera>(loop, device);
};

TEST_F(JobsAndQueue, a_caller_matches_on_the_three_outcomes) {
  EXPECT_EQ(verdict_on(camera->load("ann")), "got profile of ann");
  EXPECT_EQ(verdict_on(camera->load("")), "error: no such user");
  const auto unwanted = camera->load("bob");
  camera->unplug();
  EXPECT_EQ(verdict_on(unwanted), "dropped: rules");
}

TEST_F(JobsAndQueue, value_gives_or_throws_outcome_peeks_and_cancel_waits_for_the_end) {
  const auto loading = camera->load("ann");
  EXPECT_EQ(loading.outcome(), nullptr);
  EXPECT_EQ(loop.run(loading.value()), "profile of ann");
  EXPECT_EQ(loading.outcome()->value(), "profile of ann");
  EXPECT_THROW(loop.run(camera->load("").value()), support::Boom);

  const auto saving = camera->save();
  loop.advance(1ms);
  loop.run(saving.cancel());
  EXPECT_EQ(loop.elapsed(), 30ms);
  EXPECT_THROW(loop.run(saving.value()), solo::Cancelled);
}

TEST_F(JobsAndQueue, a_failure_is_heard_stops_nothing_and_is_uncaught_unless_somebody_takes_it) {
  camera->load("");
  camera->save();
  EXPECT_THROW(loop.run(), support::Boom);
  EXPECT_EQ(commands(), "+load , -load , +save, -save");
  camera->load("").ignore_failure();
  EXPECT_NO_THROW(loop.run());
  EXPECT_EQ(camera->errors_heard, 2);
}

TEST_F(JobsAndQueue, removal_a_rule_and_closing_are_cancellations_and_no_errors) {
  const auto removed = camera->set_zoom(2);
  const auto ruled_out = camera->stop();
  camera->unplug();
  loop.run();
  const auto closed = camera->save();
  camera->close();
  EXPECT_EQ(commands(), "");
  EXPECT_EQ(removed.outcome_text(), "Cancelled(manual)");
  EXPECT_EQ(ruled_out.outcome_text(), "Cancelled(rules: is not Ready)");
  EXPECT_EQ(closed.outcome_text(), "Cancelled(closed)");
  EXPECT_EQ(camera->errors_heard, 0);
}

TEST_F(JobsAndQueue, a_job_is_built_first_and_queued_later) {
  const auto prepared = camera->prepare_save();
  EXPECT_EQ(commands(), "");
  EXPECT_FALSE(prepared.is_queued());
  EXPECT_EQ(camera->submit(prepared, Policy::droppable), prepared);
  EXPECT_TRUE(prepared.is_queued());
  EXPECT_EQ(commands(), "+save, -save");
}

TEST_F(JobsAndQueue, a_label_is_built_only_when_the_job_is_printed) {
  const auto zooming = camera->set_zoom(3);
  EXPECT_EQ(commands(), "+zoom 3, -zoom 3");
  EXPECT_EQ(camera->labels_built, 0);
  EXPECT_EQ(to_string(zooming), "Job(Op::zoom: x3)");
  EXPECT_EQ(to_string(camera->save()), "Job(Op::save)");
}

TEST_F(JobsAndQueue, sequential_saves_run_one_after_another) {
  EXPECT_NE(camera->save(), camera->save());
  EXPECT_EQ(commands(), "+save, -save, +save, -save");
}

TEST_F(JobsAndQueue, droppable_shares_the_load_of_one_profile_and_not_of_another) {
  const auto first = camera->load("ann");
  EXPECT_EQ(camera->load("ann"), first);
  loop.advance(1ms);
  EXPECT_EQ(camera->load("ann"), first);
  EXPECT_NE(camera->load("bob"), first);
  EXPECT_EQ(commands(), "+load ann, -load ann, +load bob, -load bob");
}

TEST_F(JobsAndQueue, a_key_without_the_user_hands_out_the_wrong_profile) {
  camera->load_under(Op::load, "ann");
  EXPECT_EQ(loop.run(camera->load_under(Op::load, "bob")), "profile of ann");
}

TEST_F(JobsAndQueue, replace_drops_the_waiting_zoom_and_leaves_the_running_one) {
  const auto running = camera->set_zoom(1);
  loop.advance(1ms);
  const auto waiting = camera->set_zoom(2);
  camera->set_zoom(3);
  EXPECT_EQ(commands(), "+zoom 1, -zoom 1, +zoom 3, -zoom 3");
  EXPECT_EQ(running.outcome_text(), "Done()");
  EXPECT_EQ(waiting.outcome_text(), "Cancelled(replaced)");
}

TEST_F(JobsAndQueue, restart_asks_the_running_seek_to_stop_and_never_overlaps_it) {
  for (const bool cancellable : {true, false}) {
    const auto running = camera->seek(1, cancellable);
    loop.advance(1ms);
    camera->seek(2);
    EXPECT_EQ(running.is_cancelled(), cancellable);
    camera->seek(3);
    EXPECT_EQ(commands(), "+seek 1, -seek 1, +seek 3, -seek 3");
    EXPECT_EQ(running.outcome_text(), cancellable ? "Cancelled(replaced)" : "Done()");
  }
}

TEST_F(JobsAndQueue, a_key_shared_by_two_result_types_or_a_missing_one_is_an_argument_error) {
  camera->load_under(Op::save, "ann");
  const auto prepared = camera->prepare_save();
  EXPECT_THROW(camera->submit(prepared, Policy::droppable), solo::ArgumentError);
  EXPECT_THROW(camera->load_under({}, "bob"), solo::ArgumentError);
  camera->submit(prepared, Policy::sequential);
  EXPECT_EQ(commands(), "+load ann, -load ann, +save, -save");
}

TEST_F(JobsAndQueue, stop_removes_the_waiting_zoom_and_jumps_the_queue) {
  camera->set_zoom(1);
  loop.advance(1ms);
  camera->save();
  camera->set_zoom(2);
  camera->stop();
  EXPECT_EQ(camera->waiting_at_stop, 2U);
  EXPECT_EQ(commands(), "+zoom 1, -zoom 1, +stop, -stop, +save, -save");
}

TEST_F(JobsAndQueue, a_zoom_that_is_not_cancellable_is_removed_only_by_force) {
  camera->set_zoom(2, false);
  camera->stop();
  EXPECT_EQ(commands(), "+stop, -stop, +zoom 2, -zoom 2");
  camera->set_zoom(2, false);
  camera->stop(true);
  EXPECT_EQ(commands(), "+stop, -stop");
}

}  // namespace jobs_and_queue_test
