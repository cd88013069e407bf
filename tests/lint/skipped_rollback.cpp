#include <exception>

#include "samples.hpp"

namespace reported {

// [reported]
solo::Task<> book(Api& api) {
  api.reserve();
  try {
    co_await api.send("booking");
  } catch (...) {  // warning: this rollback is skipped
    api.release();
    throw;
  }
}
// [/reported]

void joined_in_a_body(solo::Loop& loop, Api& api) {
  solo::spawn(loop, [&api](solo::JobContext ctx) -> solo::Task<> {
    try {
      for (int i = 0; i < 3; ++i) co_await ctx.join(api.send("a"));
    } catch (const std::exception&) {
      ctx.log("failed");
    } catch (...) {  // warning: this rollback is skipped
      api.release();
      throw;
    }
  });
}

}  // namespace reported

namespace accepted {

// [accepted]
solo::Task<> book(solo::JobContext ctx, Api& api) {
  api.reserve();
  ctx.on_discard([&api] { api.release(); });
  co_await api.send("booking");
}
// [/accepted]

solo::Task<> not_a_rollback(solo::JobContext ctx, Api& api) {
  try {
    co_await api.send("only logged");
  } catch (...) {
    ctx.log("failed");
    throw;
  }
  try {
    co_await api.send("recovered");
  } catch (...) {
    api.release();
  }
  try {
    co_await api.send("one kind of error");
  } catch (const std::exception&) {
    api.release();
    throw;
  }
}

solo::Task<> cannot_stop_inside(solo::JobContext ctx, Api& api) {
  try {
    api.reserve();
    use([]() -> solo::Task<> { co_await solo::yield(); });
    co_await ctx.uncancellable(api.send("a"));
  } catch (...) {
    api.release();
    throw;
  }
}

struct ForeignTask {
  struct promise_type {
    ForeignTask get_return_object();
    std::suspend_never initial_suspend();
    std::suspend_never final_suspend() noexcept;
    void return_void();
    void unhandled_exception();
  };
};

ForeignTask coroutine_of_another_library(Api& api) {
  try {
    co_await std::suspend_always();
  } catch (...) {
    api.release();
    throw;
  }
}

}  // namespace accepted
