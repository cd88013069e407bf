#include <utility>

#include "samples.hpp"

class Reported : public Base {
  // [reported]
  solo::Task<> send(Context<Ready> ctx, Api& api) {
    Ready next = *ctx.state();
    next.sent += co_await api.send(next.path);
    ctx.emit(next);  // warning: 'next' was read before a wait
  }
  // [/reported]

  solo::Task<> fields_of_a_snapshot(Context<Ready> ctx) {
    const auto before = ctx.state();
    co_await solo::yield();
    ctx.set_state(Ready{before->sent + 1, ""});  // warning: 'before' was read
  }

  solo::Task<> copied_after_the_wait(Context<> ctx) {
    const auto before = current_state();
    co_await solo::yield();
    auto next = std::get<Ready>(*before);
    ctx.emit(std::move(next));  // warning: 'next' was read
  }

  solo::Task<> wait_on_one_path(Context<Ready> ctx, bool slow) {
    const auto before = ctx.state();
    if (slow) co_await solo::yield();
    ctx.emit(*before);  // warning: 'before' was read
  }

  solo::Task<> wait_in_the_turn_before(Context<Ready> ctx) {
    Ready next = *ctx.state();
    while (++next.sent < 3) {
      ctx.emit(next);  // warning: 'next' was read
      co_await solo::yield();
    }
  }

  solo::Task<> wait_before_a_break(Context<Ready> ctx, int mode) {
    const auto before = ctx.state();
    switch (mode) {
      case 0:
        co_await solo::yield();
        break;
      default:
        co_return;
    }
    ctx.emit(*before);  // warning: 'before' was read
  }

  solo::Task<> restored_in_a_handler(Context<Ready> ctx, Api& api) {
    const auto before = ctx.state();
    try {
      co_return use(co_await api.send("a"));
    } catch (const std::exception&) {
      ctx.emit(*before);  // warning: 'before' was read
    }
  }
};

class Accepted : public Base {
  // [accepted]
  solo::Task<> send(Context<Ready> ctx, Api& api) {
    const int sent = co_await api.send(ctx.state()->path);
    ctx.update([&](Ready& ready) { ready.sent += sent; });
  }
  // [/accepted]

  solo::Task<> written_before_the_wait(Context<Ready> ctx) {
    for (int i = 0; i < 3; ++i) {
      const auto now = ctx.state();
      ctx.emit(*now);
      co_await solo::yield();
    }
  }

  solo::Task<> read_again(Context<Ready> ctx) {
    auto now = ctx.state();
    co_await solo::yield();
    now = ctx.state();
    ctx.emit(*now);
  }

  solo::Task<> only_feeds_the_wait(Context<Ready> ctx, Api& api) {
    const auto before = ctx.state();
    const std::string path = before->path;
    const int sent = co_await api.send(before->path);
    ctx.emit(Ready{sent, path});
  }

  solo::Task<> wait_on_another_path(Context<Ready> ctx, int mode) {
    const auto now = ctx.state();
    if (mode < 0) {
      co_await solo::yield();
      co_return;
    }
    switch (mode) {
      case 0:
        co_await solo::yield();
        break;
      default:
        ctx.emit(*now);
    }
  }
};
