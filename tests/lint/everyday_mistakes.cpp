// Lifetime mistakes as a newcomer makes them, each followed by the right way. The last few are
// beyond the checks, and are kept so that a change in either direction shows.
#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "samples.hpp"

using namespace std::chrono_literals;
using solo::JobContext;
using solo::Task;

Task<int> upload(const std::string& path);
Task<int> upload_copy(std::string path);
Task<int> upload_view(std::string_view path);
solo::Stream<int> numbers_in(const std::string& text);
int parse(const std::string& text);

class Port {
 public:
  void read(std::span<std::byte> into, std::function<void(int)> done);
  void query(const std::string& command, std::function<void(int)> done);
};

class Arguments : public Base {
  void reference(const std::string& name) {
    enqueue([&](Context<>) { use(name); });  // warning: 'name' is borrowed
    enqueue([name](Context<>) { use(name); });
  }

  void mixed_captures(std::string name, int size) {
    enqueue([this, name, &size](Context<>) { use(this, name, size); });  // warning: 'size' is
    enqueue([this, name, size](Context<>) { use(this, name, size); });
  }

  // [view]
  void rename(std::string_view name) {
    enqueue([name](Context<>) { use(name); });  // warning: 'name' is borrowed
    enqueue([name = std::string(name)](Context<>) { use(name); });
  }
  // [/view]

  void span(std::span<const int> ids) {
    enqueue([=](Context<>) { use(ids); });  // warning: 'ids' is borrowed
    enqueue([all = std::vector(ids.begin(), ids.end())](Context<>) { use(all); });
  }

  void part_of_a_local(std::string line) {
    const std::string_view word = std::string_view(line).substr(0, 4);
    enqueue([word](Context<>) { use(word); });  // warning: 'word' is borrowed
    const std::string_view constant = "word";
    enqueue([constant, copy = line.substr(0, 4)](Context<>) { use(constant, copy); });
  }

  void c_string(std::string path) {
    enqueue([text = path.c_str()](Context<>) { use(text); });  // warning: 'text' is borrowed
    enqueue([path](Context<>) { use(path.c_str()); });
  }

  void listener(solo::Job<int> job, int id) {
    job.when_finished([&] { use(id); });  // warning: given to 'when_finished'
    job.when_finished([id] { use(id); });
  }

  static void other_thread(solo::Remote<Base> remote, std::string name) {
    remote.call([&](Base&) { use(name); });  // warning: given to 'call'
    remote.call([&](Base&) { use(name); }).get();
  }

  void object_of_another_job(Context<> ctx) {
    auto& count = ctx.make<int>(0);
    enqueue([&count](Context<>) { ++count; });  // warning: 'count' is borrowed
    ctx.start(ctx.child([&count](Context<>) { ++count; }));
  }
};

Task<> cleanup_with_mixed_captures(JobContext ctx, std::string path) {
  int written = 0;
  ctx.on_discard([path, &written] { use(path, written); });  // warning: 'written' is borrowed
  int& kept = ctx.make<int>(0);
  ctx.on_discard([path, &kept] { use(path, kept); });
  co_await upload(path);
}

void cleanup_in_a_helper(JobContext ctx, const std::string& path, Api& api) {
  ctx.on_discard([&] { use(api, path); });  // warning: 'path' is borrowed
  ctx.on_discard([&api, path] { use(api, path); });
}

void cleanup_with_a_raw_pointer(JobContext ctx) {
  auto port = std::make_unique<Port>();
  ctx.on_dispose([raw = port.get()] { use(*raw); });  // warning: 'raw' is borrowed
  auto moved = std::make_unique<Port>();
  Port* const pointer = moved.get();
  ctx.on_dispose([pointer, owner = std::move(moved)] { use(*pointer); });
}

void stream_of_a_local(JobContext ctx, const solo::Channel<int>& channel) {
  const std::string text = "1 2 3";
  ctx.each(numbers_in(text), [](JobContext, int) {});  // warning: 'text' is borrowed
  ctx.each(numbers_in(ctx.make<std::string>(text)), [](JobContext, int) {});
  ctx.each(channel.stream(), [](JobContext, int) {});
}

Task<> loop_variable(JobContext ctx, std::vector<std::string> paths) {
  std::vector<solo::ChildJob<>> children;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    children.push_back(ctx.child([&](JobContext) { use(paths[i]); }));  // warning: 'i' is borrowed
    children.push_back(ctx.child([&paths, i](JobContext) { use(paths[i]); }));
  }
  for (const std::string& path : paths) {
    children.push_back(ctx.child([&](JobContext) { use(path); }));
  }
  co_await ctx.run_all(children);
}

Task<> child_awaited_after_a_wait(JobContext ctx) {
  int total = 0;
  // [late]
  auto counting = ctx.run(ctx.child([&](JobContext) { ++total; }));  // warning: 'total' is
  co_await upload_copy("index");  // If this throws, the child is left with no `total`.
  co_await counting;
  // [/late]
  auto waiting = ctx.run(ctx.child([&](JobContext) { ++total; }));
  co_await solo::sleep(1s);
  co_await waiting;
}

Task<> child_awaited_after_a_call(JobContext ctx, std::string text) {
  auto early = ctx.run(ctx.child([&](JobContext) { use(text); }));  // warning: 'text' is borrowed
  const int first = parse(text);
  co_await early;
  const int second = parse(text);
  co_await ctx.run(ctx.child([&](JobContext) { use(text, first, second); }));
}

Task<> futures_awaited_in_turn(JobContext ctx) {
  int total = 0;
  const auto add = [&](JobContext) { ++total; };  // warning: given to 'run'
  std::vector<solo::Run<void>> futures;
  for (int i = 0; i < 3; ++i) futures.push_back(ctx.run(ctx.child(add)));
  for (auto& future : futures) co_await future;
  const auto add_together = [&](JobContext) { ++total; };
  co_await ctx.run_all(ctx.child(add_together), ctx.child(add_together));
}

Task<> buffer_of_a_callback(JobContext ctx, Port& port) {
  std::array<std::byte, 64> buffer{};
  // [callback]
  co_await solo::from_callback<int>([&](auto done) {
    port.read(buffer, done);  // warning: 'buffer' is borrowed
  });
  co_await ctx.join(solo::from_callback<int>([&](auto done) { port.read(buffer, done); }));
  // [/callback]
}

Task<> local_in_a_callback(Port& port, std::string command) {
  int offset = 1;
  co_await solo::from_callback<int>([&](solo::Completer<int> done) {
    port.query(command, [&offset, done](int n) { done(n + offset); });  // warning: 'offset' is
  });
  co_await solo::from_callback<int>([&](solo::Completer<int> done) {
    port.query(command, [offset, done](int n) { done(n + offset); });
  });
}

Task<> completer_by_reference(JobContext ctx, Port& port) {
  co_await ctx.join(solo::from_callback<int>([&](solo::Completer<int> done) {
    port.query("status", [&](int n) { done(n); });  // warning: 'done' is borrowed
  }));
  co_await solo::from_callback<int>([&](solo::Completer<int> done) { port.query("status", done); });
}

Task<int> resolve(JobContext ctx, const std::string& host) {
  co_return co_await ctx.abandonable(upload(host));
}
Task<int> connect(JobContext ctx, const std::string& host) {
  co_return co_await resolve(ctx, host);
}
Task<int> resolve_copy(JobContext ctx, std::string host) {
  co_return co_await ctx.abandonable(upload(host));
}

Task<> abandoned_in_a_helper(JobContext ctx) {
  const std::string host = "localhost";
  co_await solo::with_timeout(1s, connect(ctx, host));  // warning: given to 'abandonable'
  co_await solo::with_timeout(1s, resolve_copy(ctx, host));
  co_await solo::with_timeout(1s, upload(host));
  co_await connect(ctx, host);
}

Task<> abandoned_in_a_lambda(JobContext ctx) {
  const std::string host = "localhost";
  const auto borrows = [&] { return resolve(ctx, host); };  // warning: 'host' is borrowed
  co_await solo::with_timeout(1s, borrows);
  const auto copies = [&] { return resolve_copy(ctx, host); };
  co_await solo::with_timeout(1s, copies);
}

class Tasks : public Base {
  // [task]
  void send(int id) {
    enqueue([id](Context<>) { return upload(std::to_string(id)); });  // warning: this temporary
    enqueue([id](Context<>) -> Task<int> { co_return co_await upload(std::to_string(id)); });
  }
  // [/task]

  void returned_with_a_local(std::string folder) {
    enqueue([folder](Context<> ctx) {
      const std::string path = folder + "/index";
      return ctx.join(upload(path));  // warning: 'path' dies before
    });
    enqueue([folder](Context<> ctx) { return ctx.join(upload(folder)); });
    enqueue([folder](Context<>) { return upload_copy(folder + "/index"); });
  }

  static Task<> stored_with_a_view(std::string folder) {
    auto later = upload_view(folder + "/index");  // warning: this temporary
    co_await later;
    auto whole = upload_view(folder);
    co_await whole;
  }

  static Task<> coroutine_lambda(int id) {
    auto called = [id]() -> Task<> { co_return use(id); }();  // warning: this temporary
    co_await called;
    const auto named = [id]() -> Task<> { co_return use(id); };
    auto kept = named();
    co_await kept;
  }
};

class NotFound : public Base {
  void view_in_a_message(const solo::Channel<std::string_view>& lines, std::string line) {
    lines.send(line);
  }

  Task<> member_that_changes_during_a_wait() {
    for (const std::string& path : paths_) co_await upload(path);
  }

  void enqueue_later(std::function<void()> work) {
    enqueue([work](Context<>) { work(); });
  }
  void lambda_through_a_helper(int id) {
    enqueue_later([&] { use(id); });
  }

  struct Window {
    void show(solo::Loop& loop) {
      solo::spawn(loop, [this](JobContext) { use(title); });
    }
    std::string title;
  };
  void object_that_goes_first() { Window().show(loop()); }

  std::vector<std::string> paths_;
};
