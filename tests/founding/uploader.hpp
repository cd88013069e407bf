#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <variant>

#include "solo/solo.hpp"
#include "support/log.hpp"

// The application behind the examples on children and chains.
namespace uploads {

using namespace std::chrono_literals;
using solo::Job;
using solo::SoloJob;
using solo::Task;

struct Offline {};
struct Ready {
  int sent = 0;
  std::string path{};
  bool paused = false;
};
using State = std::variant<Offline, Ready>;
enum class Op { sync, upload, try_sync, announce, resend, record, sync_and_record, save };

struct ApiError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An upload takes 20 ms, and fails if the item is negative. Its progress is 50 after 10 ms and 100
/// after 25 ms, and ends after 30 ms. A report takes 40 ms.
struct Services {
  Task<std::string> push(int item) {
    log("+push");
    co_await solo::sleep(20ms);
    log("-push");
    if (item < 0) throw ApiError("rejected");
    co_return "/items/" + std::to_string(item);
  }
  solo::Stream<int> progress() {
    co_await solo::sleep(10ms);
    co_yield 50;
    co_await solo::sleep(15ms);
    co_yield 100;
    co_await solo::sleep(5ms);
    log("progress over");
  }
  Task<> report(std::string text) {
    log("+report " + text);
    co_await solo::sleep(40ms);
    log("-report");
  }

  support::Log log;
};

class Uploader : public solo::Controller<State> {
 public:
  Uploader(const solo::Init& init, Services& services)
      : Controller(init, Ready{}), services_(services) {}

  // Each step is written once, and can be a root or a child.

  SoloJob<std::string> sync_step(int item) {
    return job({.key = Op::sync}, [this, item](Context<Ready> ctx) -> Task<std::string> {
      ctx.each(services_.progress(), [](Context<Ready> follower, int sent) {
        follower.update([sent](Ready& state) { state.sent = sent; });
      });
      const auto upload = job({.key = Op::upload}, Push{services_, item});
      co_return co_await ctx.run(upload);
    });
  }
  SoloJob<> record_step(const std::string& path) {
    return job({.key = Op::record}, [this, path](Context<Ready> ctx) {
      ctx.update([&](Ready& state) { state.path = path; });
      services_.log("record");
    });
  }

  Job<std::string> sync(int item) { return enqueue_job(sync_step(item)); }
  Job<> record(const std::string& path) { return enqueue_job(record_step(path)); }
  Job<> save() {
    return enqueue({.key = Op::save}, [this](Context<Ready> ctx) {
      services_.log("save [" + ctx.state()->path + "]");
    });
  }

  /// The parent deals with a failed upload.
  Job<bool> try_sync(int item) {
    return enqueue({.key = Op::try_sync}, [this, item](Context<Ready> ctx) -> Task<bool> {
      try {
        const std::string path = co_await ctx.run(sync_step(item));
        ctx.update([&](Ready& state) { state.path = path; });
        co_return true;
      } catch (const ApiError&) {
        services_.log("caught");
        co_return false;
      }
    });
  }

  /// The parent works while its child does.
  Job<std::string> sync_and_announce(int item, bool ignores_early_failure = true) {
    return enqueue({.key = Op::announce}, [=, this](Context<Ready> ctx) -> Task<std::string> {
      const auto uploading = ctx.run(sync_step(item));
      if (ignores_early_failure) uploading.ignore();
      co_await ctx.join(services_.report("begun"));
      co_return co_await uploading;
    });
  }

  /// The child has a rule of its own.
  Job<std::string> resend(int item) {
    return enqueue({.key = Op::resend}, [this, item](Context<Ready> ctx) {
      return ctx.run(
          job({.key = Op::upload, .can_start = [](const Ready& state) { return !state.paused; }},
              Push{services_, item}));
    });
  }

  Job<> sync_and_report(int item) {
    return sync(item).then(
        [this](solo::JobContext, const std::string& path) { return services_.report(path); });
  }

  // Three tries at recording the path before any other root runs. Only the last does it.

  Job<> record_by_chain(int item) {
    return sync(item).then(
        [this](solo::JobContext, const std::string& path) { return record(path).value(); });
  }
  Job<> record_by_roots(int item) {
    return enqueue({.key = Op::sync_and_record}, [this, item](Context<Ready>) -> Task<> {
      const std::string path = co_await sync(item);
      co_await record(path);
    });
  }
  Job<> record_by_children(int item) {
    return enqueue({.key = Op::sync_and_record}, [this, item](Context<Ready> ctx) -> Task<> {
      const std::string path = co_await ctx.run(sync_step(item));
      co_await ctx.run(record_step(path));
    });
  }

  /// A mistake: the retry is handed the job that makes it.
  Job<> sync_with_retry() {
    return enqueue({.key = Op::sync, .policy = solo::Policy::droppable},
                   [this](Context<Ready>) -> Task<> { co_await sync_with_retry(); });
  }

  /// For the variations that the tests write themselves.
  using Body = solo::Callback<Task<>(Context<Ready>)>;
  SoloJob<> make(solo::SoloJobOptions<State, Ready> options, Body body) {
    return job(std::move(options), std::move(body));
  }
  Job<> run(solo::SoloJobOptions<State, Ready> options, Body body) {
    return enqueue_job(make(std::move(options), std::move(body)));
  }
  void pause() { external_set_state(Ready{.paused = true}); }

  /// What the hooks have heard.
  support::Log errors;
  support::Log ends;

 private:
  struct Push {
    Task<std::string> operator()(Context<Ready> ctx) const { return ctx.join(services.push(item)); }
    Services& services;
    int item;
  };

  void on_error(const solo::AnyJob& from, const solo::Failed& /*failure*/,
                solo::Answer /*answer*/) override {
    errors(to_string(from));
  }
  void on_finish(const solo::AnyJob& ended) override {
    ends(to_string(ended) + "@" + std::to_string(ended.level()));
  }

  Services& services_;
};

}  // namespace uploads
