#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "samples.hpp"

class Reported : public Base {
  // [reported]
  void save(std::string name) {
    enqueue([&](Context<>) { use(name); });  // warning: 'name' is borrowed
  }
  // [/reported]

  void reference_that_binds_to_temporaries(const std::string& name) {
    enqueue([&name](Context<>) { use(name); });  // warning: 'name' is borrowed
  }

  void named_callable(int id) {
    auto body = [&](Context<>) { use(id); };  // warning: 'id' is borrowed
    enqueue(std::move(body));
  }

  void option(std::string name) {
    enqueue({.describe = [&] { return name; }}, [](Context<>) {});  // warning: 'name' is borrowed
  }

  void job_enqueued_later(int id) {
    auto made = job([&](Context<>) { use(id); });  // warning: given to 'enqueue_job'
    enqueue_job(made);
  }

  auto returned_job(int id) {
    return job([&](Context<>) { use(id); });  // warning: given to 'job'
  }

  void continuation(solo::Job<int> first, int id) {
    first.then([&](solo::JobContext, int) { use(id); });  // warning: given to 'then'
  }

  void aliases(Ready ready) {
    auto& path = ready.path;
    const auto& temporary = std::string("a");
    auto [left, right] = std::pair(1, 2);
    enqueue([&path](Context<>) { use(path); });                 // warning: 'path' is borrowed
    enqueue([&temporary](Context<>) { use(temporary); });       // warning: 'temporary' is
    enqueue([&sent = ready.sent](Context<>) { use(sent); });    // warning: 'sent' is borrowed
    enqueue([pointer = &ready](Context<>) { use(*pointer); });  // warning: 'pointer' is borrowed
    enqueue([&first = left](Context<>) { use(first); });        // warning: 'first' is borrowed
  }

  solo::Task<> kept_by_the_job(Context<> ctx, Api& api) {
    int n = 0;
    ctx.start(ctx.child([&](Context<>) { ++n; }));           // warning: given to 'start'
    ctx.each(api.progress(), [&](Context<>, int) { ++n; });  // warning: given to 'each'
    ctx.on_dispose([&] { ++n; });                            // warning: given to 'on_dispose'
    ctx.on_discard([&] { ctx.log("undone"); });              // warning: 'ctx' is borrowed
    ctx.on_cancel([&] { ++n; });                             // warning: given to 'on_cancel'
    ctx.unattended([&] { ++n; });                            // warning: given to 'unattended'
    co_await ctx.join(api.send("a"), solo::dispose([&](int) { ++n; }));  // warning: 'dispose'
  }

  solo::Task<> abandoned_by_a_child(Context<> ctx, Api& api) {
    std::string name;
    auto child = ctx.child([&](Context<> inner) -> solo::Task<> {
      co_await inner.abandonable([&] { return api.send(name); });  // warning: 'name' is borrowed
    });
    co_await ctx.run(child);
  }

  solo::Task<> left_behind_by_the_body(Context<> ctx, Api& api) {
    std::string name;
    ctx.run(ctx.child([&](Context<>) { use(name); })).ignore();  // warning: given to 'run'
    auto send = [&] { return api.send(name); };                  // warning: given to 'abandonable'
    co_await solo::with_timeout(std::chrono::seconds(1), ctx.abandonable(send));
  }

  void handed_to_the_loop(Api& api, int id) {
    loop().post([&] { use(id); });                        // warning: given to 'post'
    auto show = [&](solo::JobContext, int) { use(id); };  // warning: given to 'each'
    solo::each(loop(), api.progress(), show);
  }

  void capture_of_a_job_lent_to_another(int id) {
    enqueue([this, id](Context<>) {
      enqueue([&](Context<>) { use(id); });  // warning: 'id' is borrowed
    });
  }
};

void generic_body(solo::EventLoop& loop) {
  const auto register_cleanup = [](auto ctx) {
    int n = 0;
    ctx.on_dispose([&] { use(n); });  // warning: 'n' is borrowed
  };
  solo::spawn(loop, [=](solo::JobContext ctx) { register_cleanup(ctx); });
}

void out_of_scope_before_the_loop_runs(solo::EventLoop& loop) {
  for (int i = 0; i < 3; ++i) {
    solo::spawn(loop, [&](solo::JobContext) { use(i); });  // warning: 'i' is borrowed
  }
  loop.run();
}

class Accepted : public Base {
  // [accepted]
  void save(std::string name) {
    enqueue([name](Context<> ctx) {
      auto& attempts = ctx.make<int>(0);
      ctx.on_dispose([&] { use(name, attempts); });
    });
  }
  // [/accepted]

  void long_lived(Api& api, const Api& reader) {
    static int total = 0;
    auto& member = member_;
    enqueue([&, this](Context<>) { use(api, reader, total, member, member_); });
  }

  solo::Task<> awaited(Context<> ctx, Api& api) {
    int n = 0;
    auto child = ctx.child([&](Context<> inner) { inner.on_dispose([&] { ++n; }); });
    co_await ctx.run(child);
    auto follower = ctx.each(api.progress(), [&](Context<>, int) { ++n; });
    co_await follower.done();
    co_await ctx.join([&] { return ++n; });
    co_await ctx.abandonable([&] { return api.send(std::to_string(n)); });
    co_await solo::with_timeout(std::chrono::seconds(1),
                                [&] { return api.send(std::to_string(n)); });
    auto future = ctx.run(ctx.child([&](Context<>) { ++n; }));
    future.ignore();
    co_await future;
    auto remove = ctx.on_cancel([&] { ++n; });
    remove();
  }

  solo::Task<> children_made_by_a_lambda(Context<> ctx) {
    int n = 0;
    const auto make_child = [&] { return job([&](Context<>) { ++n; }); };
    auto child = make_child();
    co_await ctx.run(child);
  }

  int member_ = 0;
};

void in_scope_while_the_loop_runs(solo::EventLoop& loop) {
  int n = 0;
  solo::spawn(loop, [&](solo::JobContext ctx) { ctx.on_dispose([&] { ++n; }); });
  loop.run();
}

void finish(solo::EventLoop& loop) { loop.run(); }

void in_scope_while_a_helper_runs_it(solo::EventLoop& loop) {
  int n = 0;
  loop.post([&] { ++n; });
  finish(loop);
}

struct Unrelated {
  template <class F>
  void enqueue(F) {}
};

void same_name_in_another_library(Unrelated& queue, int id) {
  queue.enqueue([&] { use(id); });
}

namespace nursery {

using solo::JobContext;
using solo::Nursery;
using solo::Task;

Task<> fetch(const std::string& name);

// [nursery]
Task<> fetch_all(JobContext ctx, int count) {
  int fetched = 0;
  co_await ctx.nursery([&](Nursery n) -> Task<> {
    for (int i = 0; i < count; ++i) {
      co_await n.start([&] { use(i); });  // warning: 'i' is borrowed
      co_await n.start([&fetched, i] { fetched += i; });
    }
  });
}
// [/nursery]

Task<> tasks_and_siblings(JobContext ctx, std::vector<std::string> names) {
  co_await ctx.nursery([&, copy = names](Nursery n) -> Task<> {
    for (const std::string& name : names) n.start(fetch(name));
    n.start(fetch(std::to_string(1)));  // warning: a temporary is borrowed
    auto& shared = ctx.make<int>(0);
    n.start([&] { use(shared, copy, ctx); });
    n.start([&n, &names, owned = 1](JobContext) {
      const int own = 0;
      n.start([&] { use(names, n); });
      n.start([&] { use(own); });    // warning: 'own' is borrowed
      n.start([&] { use(owned); });  // warning: 'owned' is borrowed
    });
    co_return;
  });
  co_await ctx.nursery([](Nursery n) {
    n.start([&] { n.cancel(); });  // warning: 'n' is borrowed
    n.start([n] { n.cancel(); });
  });
}

void in_a_helper(const Nursery& n, std::string name, Api& api) {
  n.start([&] { use(name); });  // warning: 'name' is borrowed
  n.start([&] { use(api, n); });
}

Task<> the_context_stands_for_the_block(JobContext ctx) {
  int outside = 0;
  co_await ctx.nursery([&](Nursery n) -> Task<> {
    int inside = 0;
    ctx.on_dispose([&] { use(outside); });
    ctx.on_dispose([&] { use(inside); });   // warning: 'inside' is borrowed
    ctx.unattended([&] { use(outside); });  // warning: 'outside' is borrowed
    n.start([&](JobContext child) -> Task<> { co_await child.abandonable([&] { use(outside); }); });
    co_return;
  });
}

}  // namespace nursery
