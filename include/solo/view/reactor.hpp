#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <source_location>
#include <utility>

#include "solo/controller/controller.hpp"
#include "solo/export.hpp"
#include "solo/job/spawn.hpp"

namespace solo {

/// What a reactor does with a change that comes while a reaction is unfinished.
enum class ReactionMode : std::uint8_t {
  /// Starts another reaction.
  concurrent,
  /// Queues the change.
  sequential,
  /// Discards it.
  droppable,
  /// Makes it the only one that waits.
  keep_latest,
  /// As `keep_latest`, and cancels the unfinished reaction as `replaced`.
  restart,
};

/// For the constructor of `Reactor`.
template <class S>
struct ReactorOptions {
  /// By default, reactions run side by side.
  ReactionMode mode = ReactionMode::concurrent;
  /// Asked inside each write, with the previous and the new state. The default takes all.
  Callback<bool(const S&, const S&)> listen_when{};
};

namespace detail {

/// A reactor without the type of the state.
class SOLO_API AnyReactor {
 public:
  AnyReactor(const AnyReactor&) = delete;
  AnyReactor& operator=(const AnyReactor&) = delete;

 protected:
  /// Starts the job for one change.
  using Reaction = Callback<AnyJob(Loop&, JobOptions)>;
  /// Takes a change, unless the reactor has left that source.
  using Offer = Callback<void(Reaction)>;

  AnyReactor(const AnyController& source, ReactionMode mode, std::source_location where);
  ~AnyReactor() = default;
  /// Unless that is the present source, it leaves that one and calls `subscribe`.
  void follow(const AnyController& source, const Callback<Subscription(Offer)>& subscribe);

 private:
  class Core;

  Core* core_;
  /// It owns the core, and has the loop stop that if it is destroyed on another thread.
  Subscription life_;
};

}  // namespace detail

/// Runs `body(JobContext, const S&)` as a job for each later change of a controller, on a later
/// turn and with that change's state, which lasts as long as the job: the place for side effects
/// such as dialogs. Errors go to the controller's `on_listener_error`.
///
/// Destroying it drops the changes that wait and cancels the reactions. It belongs to the loop's
/// thread.
template <class S>
class Reactor : detail::AnyReactor {
  using Where = std::source_location;

 public:
  /// Owns `body`, and runs nothing for the present state.
  template <class F>
  Reactor(const Controller<S>& source, F body, Where where = Where::current())
      : Reactor(source, {}, std::move(body), where) {}
  template <class F>
  Reactor(const Controller<S>& source, std::type_identity_t<ReactorOptions<S>> options, F body,
          Where where = Where::current())
      : AnyReactor(source, options.mode, where),
        listen_when_(std::move(options.listen_when)),
        start_(starter_of(std::move(body), where)) {
    set_source(source);
  }

  /// Follows this controller from now on. Unless it is the present one, that drops the changes
  /// that wait and cancels the reactions. It must be on the same loop.
  void set_source(const Controller<S>& source) {
    follow(source, [&source, start = start_, is_wanted = listen_when_](const Offer& offer) {
      const auto take = [&source, offer, start] {
        offer([start, state = source.published_state()](Loop& loop, JobOptions options) {
          return start(loop, std::move(options), state);
        });
      };
      if (!is_wanted) return source.subscribe([take](const Transition<S>&) { take(); });
      return source.subscribe([take, is_wanted](const S& previous, const S& current) {
        if (is_wanted(previous, current)) take();
      });
    });
  }

 private:
  using Start = Callback<AnyJob(Loop&, JobOptions, const Snapshot<S>&)>;

  template <class F>
  static Start starter_of(F body, Where where) {
    static_assert(std::invocable<F&, JobContext&, const S&>,
                  "a reactor's body takes a solo::JobContext and then the state");
    return [shared = std::make_shared<F>(std::move(body)), where](
               Loop& loop, JobOptions options, const Snapshot<S>& state) -> AnyJob {
      // The job keeps both arguments, so the body may take either by reference.
      auto react = [shared, state, kept = std::optional<JobContext>()](JobContext ctx) mutable {
        return (*shared)(kept.emplace(std::move(ctx)), *state);
      };
      return solo::spawn(loop, std::move(options), std::move(react), where);
    };
  }

  Callback<bool(const S&, const S&)> listen_when_;
  Start start_;
};

}  // namespace solo
