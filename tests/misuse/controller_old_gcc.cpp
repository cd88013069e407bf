// Temporaries in a controller's calls that g++ 12 would destroy twice, each beside a form
// that is safe.

#include <string>

#include "solo/controller.hpp"
#include "solo/thread/remote.hpp"

struct Event {
  std::string text;
};

class Sender : public solo::Controller<int> {
 public:
  using Controller::Controller;

  solo::Task<> awaits(Context<> ctx, solo::Accumulator<Event> events, std::string text) {
    const auto body = [text](Context<>) {};
#ifdef ENQUEUE_OPTIONS
    co_await enqueue({.key = text}, body);
#elif defined(ENQUEUE_OWNING_BODY)
    co_await enqueue([text](Context<>){}).done();
#else
    const auto queued = enqueue({.key = text}, [text](Context<>){});
    co_await queued;
    co_await enqueue(body).done();
#endif
#ifdef JOB_OPTIONS
    co_await ctx.run(job({.key = text}, body));
#elif defined(JOB_OWNING_BODY)
    co_await enqueue_job(job([text](Context<>){}));
#elif defined(CHILD_OWNING_BODY)
    co_await ctx.run(ctx.child([text](Context<>){}));
#else
    co_await enqueue_job(job(body), {.first = true});
    co_await ctx.run(ctx.child(body));
#endif
#ifdef ADD_AGGREGATE
    co_await events.add({text});
#else
    const Event event{text};
    co_await events.add(event);
#endif
#ifdef CANCEL_ALL_OPTIONS
    co_await cancel_all({.force = true});
#else
    const auto cancelled = cancel_all({.force = true});
    co_await cancelled;
#endif
#ifdef UNTIL_OWNING_PREDICATE
    co_await ctx.until([text](int) { return text.empty(); });
#else
    co_await ctx.until([&text](int) { return text.empty(); });
#endif
  }

  void take(const Event& /*event*/) {}
  static solo::Task<> calls(solo::Remote<Sender> other, std::string text) {
#ifdef REMOTE_OWNING_CALLABLE
    co_await other.call([text](Sender&){});
#elif defined(REMOTE_AGGREGATE)
    co_await other.call(&Sender::take, Event{text});
#else
    const auto called = other.call(&Sender::take, Event{text});
    co_await called;
#endif
  }
};
