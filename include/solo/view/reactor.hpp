#pragma once

#include <cstdint>
#include <utility>

#include "solo/controller/controller.hpp"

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

template <class S>
struct ReactorOptions {
  ReactionMode mode = ReactionMode::concurrent;
  /// Asked inside each write, with the previous and the new state. The default takes all.
  Callback<bool(const S&, const S&)> listen_when{};
};

namespace detail {

/// A reactor without the type of the state.
class AnyReactor : Pinned {
 protected:
  struct Setup {
    ReactionMode mode;
    Callback<bool(const AnyTransition&)> listen_when;
    Callback<Task<>(JobContext, const StateCell&)> react;
    std::source_location where;
  };

  AnyReactor(const AnyController& source, Setup setup);
  ~AnyReactor();
  void set_source(const AnyController& source);

 private:
  class Core;
  Ref<Core> core_;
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
  template <class F>
  Reactor(const Controller<S>& source, F body, Where where = Where::current())
      : Reactor(source, {}, std::move(body), where) {}

  template <class F>
  Reactor(const Controller<S>& source, std::type_identity_t<ReactorOptions<S>> options, F body,
          Where where = Where::current())
      : AnyReactor(source, {options.mode,
                            [wanted = std::move(options.listen_when)](const AnyTransition& any) {
                              const Transition<S> change = detail::typed<S>(any);
                              return !wanted || wanted(detail::previous_of(change), change.current);
                            },
                            erased(std::move(body)), where}) {}

  /// Follows this controller from now on. Unless it is the present one, that drops the changes
  /// that wait and cancels the reactions. It must be on the same loop.
  void set_source(const Controller<S>& source) { AnyReactor::set_source(source); }

 private:
  template <class F>
  static auto erased(F body) {
    static_assert(detail::check_body<F, JobContext, const S&>());
    return [body = std::move(body)](JobContext ctx, const detail::StateCell& state) mutable {
      return detail::call_as_task(body, std::move(ctx), detail::value_in<S>(state));
    };
  }
};

}  // namespace solo
