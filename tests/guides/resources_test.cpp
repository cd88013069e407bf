#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/log.hpp"

namespace resources {

using namespace std::chrono_literals;

struct Connection {
  int id = 0;
};

struct Database {
  solo::Task<> step(std::string name) {
    co_await solo::sleep(10ms);
    log(name);
  }
  solo::Task<Connection> connect() {
    co_await step("connect");
    co_return Connection{1};
  }
  solo::Task<> disconnect(Connection /*connection*/) { return step("disconnect"); }
  solo::Task<> execute(Connection /*connection*/, const char* sql) { return step(sql); }
  solo::Task<> insert(int row) { return step("insert " + std::to_string(row)); }
  solo::Task<> erase(std::vector<int> rows) { return step("erase " + std::to_string(rows.size())); }

  support::Log log;
};

// [dispose]
solo::Task<> vacuum(solo::JobContext ctx, Database& db) {
  const auto disconnect = [&db](Connection& open) { return db.disconnect(open); };
  Connection& connection = co_await ctx.join(db.connect(), solo::dispose(disconnect));
  co_await db.execute(connection, "vacuum");
}
// [/dispose]

// [discard]
solo::Task<Connection> open_session(solo::JobContext ctx, Database& db) {
  const auto disconnect = [&db](Connection& open) { return db.disconnect(open); };
  Connection& connection = co_await ctx.join(db.connect(), solo::discard(disconnect));
  co_await db.execute(connection, "login");
  co_return std::move(connection);
}
// [/discard]

// [make]
solo::Task<> import_rows(solo::JobContext ctx, Database& db) {
  auto& inserted = ctx.make<std::vector<int>>();  // A local would be gone before the cleanup.
  ctx.on_discard([&db, &inserted] { return db.erase(inserted); });
  for (const int row : {1, 2, 3}) {
    inserted.push_back(row);
    co_await ctx.join(db.insert(row));
  }
}
// [/make]

template <class T>
std::string cancelled_at(solo::Duration time, solo::Task<T> (*body)(solo::JobContext, Database&)) {
  Database db;
  solo::testing::TestLoop loop;
  const auto job = solo::spawn(loop, [&](solo::JobContext ctx) { return body(ctx, db); });
  loop.advance(time);
  loop.run(job.cancel());
  return db.log.take();
}

TEST(ResourcesGuide, dispose_always_releases) {
  EXPECT_EQ(cancelled_at(5ms, vacuum), "connect, disconnect");
  EXPECT_EQ(cancelled_at(1s, vacuum), "connect, vacuum, disconnect");
}

TEST(ResourcesGuide, discard_releases_unless_the_value_is_handed_over) {
  EXPECT_EQ(cancelled_at(15ms, open_session), "connect, disconnect");
  EXPECT_EQ(cancelled_at(1s, open_session), "connect, login");
}

TEST(ResourcesGuide, a_cleanup_reads_what_make_gave) {
  EXPECT_EQ(cancelled_at(15ms, import_rows), "insert 1, insert 2, erase 2");
  EXPECT_EQ(cancelled_at(1s, import_rows), "insert 1, insert 2, insert 3");
}

}  // namespace resources
