// Releases and failures that get lost. lost_errors.diff is what the fix-its make of this file.
#include <vector>

#include "samples.hpp"

using solo::JobContext;
using solo::Task;

struct Connection {
  template <class T>
  T handle() const;
};

class Database {
 public:
  virtual ~Database();
  Task<Connection> connect();
  Task<> disconnect(Connection connection);
  Task<> lock();
  void unlock();
  void unlock(int table);
  void close(std::string name, Connection connection);
};

namespace late_release {

// [late_reported]
Task<> vacuum(JobContext ctx, Database& db) {
  const Connection link = co_await ctx.join(db.connect());
  ctx.on_dispose([&db, link] { return db.disconnect(link); });  // warning: never reaches
}
// [/late_reported]

// [late_accepted]
Task<> vacuum_safely(JobContext ctx, Database& db) {
  const auto release = [&db](const Connection& open) { return db.disconnect(open); };
  const Connection& link = co_await ctx.join(db.connect(), solo::dispose(release));
  use(link);
}
// [/late_accepted]

class Client : public Base {
  Task<Connection> a_coroutine_as_the_release(Context<> ctx) {
    auto made = co_await ctx.run(ctx.child([](Context<>) { return Connection(); }));
    ctx.on_discard([this, made]() -> Task<> {  // warning: solo::discard(f)
      co_await db_.disconnect(made);
    });
    co_return made;
  }

  Task<> a_constant_beside_the_value(Context<> ctx, const std::string name, Database* const db) {
    const auto named = co_await ctx.abandonable(db->connect());
    ctx.on_dispose([=] { db->close(name, named); });  // warning: never reaches
  }

  Task<> no_value(Context<> ctx) {
    co_await ctx.join(db_.lock());
    ctx.on_dispose([this] { db_.unlock(); });  // warning: never reaches
  }

  Task<> no_fix_is_certain(Context<> ctx, int table) {
    const Connection plain = co_await db_.connect();
    ctx.on_dispose([this, plain] { return db_.disconnect(plain); });  // warning: never reaches
    link_ = co_await ctx.join(db_.connect());
    ctx.on_dispose([this] { return db_.disconnect(link_); });  // warning: never reaches
    auto& kept = ctx.make<Connection>(co_await ctx.offload([] { return Connection(); }));
    ctx.on_dispose([&] { return db_.disconnect(kept); });  // warning: never reaches
    const Connection typed = co_await ctx.join(db_.connect());
    ctx.on_dispose([typed] { use(typed.handle<int>()); });  // warning: never reaches
    co_await ctx.join(db_.lock());
    ctx.on_dispose([this, table] { db_.unlock(table); });  // warning: never reaches
    use(table);
    co_await ctx.join(db_.lock());
    const auto withdraw = ctx.on_dispose([this] { db_.unlock(); });  // warning: never reaches
    withdraw();
  }

  Task<> accepted(Context<> ctx, Api& api, solo::Channel<int> tables) {
    const Connection held = co_await ctx.uncancellable(db_.connect());
    ctx.on_dispose([this, held] { return db_.disconnect(held); });
    const auto table = co_await tables.receive();
    ctx.on_dispose([this, table] { db_.unlock(*table); });
    co_await ctx.join(api.send("nothing to do with the cleanup"));
    ctx.on_dispose([this] { db_.unlock(); });
    const int id = co_await api.send("acquired by the line between");
    api.reserve();
    ctx.on_discard([&api, id] { use(id), api.release(); });
    co_await ctx.join(db_.lock(), solo::dispose([this] { db_.unlock(); }));
    ctx.on_dispose([this] { db_.unlock(1); });
  }

  Task<> each_rollback_ahead_of_its_step(Context<> ctx) {
    ctx.on_discard([this] { db_.unlock(); });
    co_await ctx.join(db_.lock());
    ctx.on_discard([this] { db_.unlock(1); });
    co_await ctx.join(db_.lock());
  }

  Database db_;
  Connection link_;
};

}  // namespace late_release

namespace dropped_outcome {

// [dropped]
Task<> stop(solo::Job<> upload, solo::Job<> backup) {
  upload.cancel();
  co_await upload.done();  // warning: this outcome is dropped
  co_await backup.cancel();
}
// [/dropped]

Task<> no_fix_is_certain(solo::Job<> job, std::vector<solo::Job<>> others, solo::Job<int> last) {
  co_await job.done();                                     // warning: this outcome is dropped
  for (const auto& other : others) co_await other.done();  // warning: this outcome is dropped
  const auto unread = co_await last.done();                // warning: this outcome is dropped
}

void by_a_loop(solo::EventLoop& loop, solo::Job<> (*start)()) {
  loop.run(start().done());  // warning: this outcome is dropped
}

Task<> accepted(solo::Job<> looked_at, solo::Job<> read_later, solo::Job<> handed_on,
                solo::Job<> on_purpose) {
  const auto outcome = co_await looked_at.done();
  use(outcome);
  co_await read_later.done();
  use(read_later.outcome());
  use(handed_on);
  co_await handed_on.done();
  static_cast<void>(co_await on_purpose.done());
}

}  // namespace dropped_outcome

namespace blanket_ignore {

struct Unreachable : std::exception {};

class Inbox : public Base {
  // [blanket]
  void refresh() {
    enqueue([this](Context<>) { return fetch(); }).ignore_failure();  // warning: hides its bugs
    enqueue({.is_expected_error = [](const solo::Failed& e) { return e.is<Unreachable>(); }},
            [this](Context<>) { return fetch(); });
  }
  // [/blanket]

  solo::Job<> quiet() {
    return enqueue(
        {.key = "quiet", .if_failed = [](const State&, const solo::Failed&) { return Offline{}; }},
        [](Context<>) {});
  }
  solo::Job<> shown() {
    return enqueue(
        {.if_failed = [](const State&, const solo::Failed& e) { return Ready{0, e.message()}; }},
        [](Context<>) {});
  }

  void through_variables_and_helpers() {
    const auto keyed = enqueue({.key = "keyed"}, [](Context<>) {});
    keyed.ignore_failure();  // warning: hides its bugs
    if (keyed.is_queued()) keyed.cancel();
    quiet().ignore_failure();  // warning: hides its bugs
    shown().ignore_failure();
  }

  void on_start(const solo::AnyJob& job) override {
    job.ignore_failure();  // warning: every job
  }
  void on_finish(const solo::AnyJob& job) override {
    if (job.is_child()) return;
    job.ignore_failure();
  }

  solo::Job<> accepted(const solo::Job<>& given) {
    given.ignore_failure();
    member_.ignore_failure();
    const auto heard = quiet();
    heard.ignore_failure();
    heard.when_finished([](const solo::Outcome<>& outcome) { use(outcome); });
    const auto chosen = quiet();
    chosen.when_finished([chosen](const solo::Outcome<>& outcome) {
      if (outcome.is_failed() && outcome.failed().is<Unreachable>()) chosen.ignore_failure();
    });
    auto returned = quiet();
    returned.ignore_failure();
    return returned;
  }

  Task<> fetch();
  solo::Job<> member_;
};

Task<int> needless(solo::Job<int> first, solo::Job<int> second) {
  second.ignore_failure();  // It may fail while the first is awaited.
  first.ignore_failure();   // warning: the wait below observes
  const int sum = co_await first;
  co_return sum + co_await second;
}

}  // namespace blanket_ignore
