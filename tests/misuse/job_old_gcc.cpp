// Temporaries that g++ 12 would destroy twice, each beside a form that is safe.

#include <array>
#include <string>

#include "solo/job.hpp"

using solo::JobContext;

struct Message {
  std::string text;
};

solo::Task<> awaits(JobContext ctx, solo::Job<> job, solo::Channel<Message> channel,
                    std::string text) {
  const auto body = [text](JobContext) {};
#ifdef OPTIONS
  co_await ctx.run(ctx.child({.key = text}, body));
#else
  const auto child = ctx.child({.key = text}, body);
  co_await ctx.run(child);
#endif
#ifdef OWNING_BODY
  co_await solo::spawn(ctx.loop(), [text](JobContext) {}).done();
#else
  co_await solo::spawn(ctx.loop(), [&text](JobContext) { text.clear(); }).done();
#endif
#ifdef OWNING_CONTINUATION
  co_await job.then([text](auto) mutable {}).shared();
#else
  co_await job.then(body).shared();
#endif
#ifdef OWNING_BARE_BRANCH
  co_await ctx.race(body, [text] {});
#else
  co_await ctx.race(body, [&text] { text.clear(); });
#endif
#ifdef OWNING_BLOCK
  co_await ctx.nursery({.limit = 4}, [text](solo::Nursery) {});
#else
  co_await ctx.nursery({.limit = 4}, [&](solo::Nursery n) -> solo::Task<> {
#ifdef OWNING_NURSERY_CHILD
    co_await n.start([text] {});
#else
    co_await n.start(body);
#endif
  });
#endif
#ifdef OWNING_ACTION
  co_await ctx.join([text] {});
#else
  const auto action = [text] {};
  co_await ctx.join(action);
#endif
#ifdef OWNING_RELEASE
  co_await ctx.run(ctx.child(body), solo::discard([text] {}));
#else
  co_await ctx.run(ctx.child(body), solo::discard([&text] { text.clear(); }));
#endif
#ifdef OWNING_BRANCH
  co_await ctx.run_all(ctx.child(body), ctx.child([text](JobContext) {}));
#else
  co_await ctx.run_all(ctx.child(body), ctx.child(body));
#endif
#ifdef ARRAY_OF_BRANCHES
  co_await ctx.run_all(std::array{ctx.child(body)});
#else
  const std::array branches{ctx.child(body)};
  co_await ctx.run_all(branches);
#endif
#ifdef OWNING_EVENT_CALLBACK
  co_await ctx.each(channel, [text](JobContext, const Message&) {});
#else
  co_await ctx.each(channel, [&text](JobContext, const Message&) { text.clear(); });
#endif
#ifdef AGGREGATE_MESSAGE
  co_await channel.send({text});
#else
  Message message{text};
  co_await channel.send(solo::moved(message));
#endif
}

solo::Stream<Message> yields(std::string text) {
#ifdef AGGREGATE_EVENT
  co_yield Message{text};
#else
  const Message message{text};
  co_yield message;
#endif
}
