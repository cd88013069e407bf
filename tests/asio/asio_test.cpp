// One unit, since Asio's headers are most of the cost of compiling it.
#ifdef SOLO_BOOST_ASIO
#include <boost/asio.hpp>
#include <boost/asio/experimental/channel.hpp>
namespace asio = boost::asio;
using boost::system::error_code;
using boost::system::system_error;
#else
#include <asio.hpp>
#include <asio/experimental/channel.hpp>
using asio::error_code;
using asio::system_error;
#endif

// As Qt defines it.
#define emit
#include <solo/asio.hpp>
#undef emit

#include <array>
#include <thread>

#include "conformance/host.hpp"
#include "support/log.hpp"
#include "support/thrown.hpp"
#include "support/tracked.hpp"

namespace conformance {
namespace {

/// It destroys the context before the loop if it has a strand, and after it otherwise.
class AsioHost final : public Host {
 public:
  explicit AsioHost(int threads)
      : threads_(threads),
        executor_(threads == 1 ? asio::any_io_executor(io_->get_executor())
                               : asio::any_io_executor(asio::make_strand(*io_))),
        loop_(executor_) {}
  ~AsioHost() override {
    executor_ = {};
    if (threads_ > 1) io_.reset();
  }

  solo::Loop& loop() override { return loop_; }
  void run() override {
    std::vector<std::jthread> others;
    for (int i = 1; i < threads_; ++i) others.emplace_back([this] { io_->run(); });
    io_->run();
  }
  void stop() override { io_->stop(); }
  void after(std::chrono::milliseconds delay, std::function<void()> action) override {
    const auto timer = std::make_shared<asio::steady_timer>(executor_, delay);
    timer->async_wait([timer, action = std::move(action)](const error_code&) { action(); });
  }

 private:
  int threads_;
  std::unique_ptr<asio::io_context> io_ = std::make_unique<asio::io_context>();
  asio::any_io_executor executor_;
  solo::AsioLoop loop_;
};

INSTANTIATE_TEST_SUITE_P(Asio, Conformance,
                         testing::Values(kind_of<AsioHost, 1>("one_thread"),
                                         kind_of<AsioHost, 3>("strand")),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace conformance

namespace {

using namespace std::chrono_literals;
using solo::JobContext;
using solo::Task;
using Socket = asio::local::stream_protocol::socket;

// [read]
solo::Task<std::string> read_some(Socket& socket) {
  std::array<char, 64> buffer{};
  const std::size_t size = co_await socket.async_read_some(asio::buffer(buffer), solo::use_task);
  co_return std::string(buffer.data(), size);
}
// [/read]

class AsioTest : public testing::Test {
 public:
  AsioTest() {
    asio::local::connect_pair(near, far);
    loop->on_uncaught(
        [this](const solo::Failed& failure) { log("uncaught " + failure.message()); });
  }
  void TearDown() override { EXPECT_EQ(log.take(), ""); }

  void poll() {
    io.restart();
    io.poll();
  }
  void run() {
    io.restart();
    io.run();
  }
  void send(std::string_view text) { asio::write(far, asio::buffer(text)); }
  solo::Job<std::string> spawn(solo::Callback<Task<std::string>(JobContext)> body) {
    return solo::spawn(*loop, std::move(body));
  }
  solo::Job<std::string> reader() {
    return spawn([this](JobContext) { return read_some(near); });
  }

  support::Log log;
  asio::io_context io;
  Socket near{io};
  Socket far{io};
  std::optional<solo::AsioLoop> loop{std::in_place, io};
};

TEST_F(AsioTest, a_body_gets_an_operations_value_or_its_error) {
  const auto first = reader();
  poll();
  EXPECT_FALSE(io.stopped());
  send("hello");
  run();
  EXPECT_EQ(first.outcome_text(), "Done(hello)");

  const auto second = reader();
  second.ignore_failure();
  far.close();
  run();
  EXPECT_EQ(second.outcome()->failed().get_if<system_error>()->code(), asio::error::eof);
}

TEST_F(AsioTest, D_1_cancelling_reaches_the_slot_and_the_abort_is_no_error) {
  const auto job = reader();
  poll();
  job.cancel();
  run();
  EXPECT_EQ(job.outcome_text(), "Cancelled(manual)");

  send("kept");
  const auto next = reader();
  run();
  EXPECT_EQ(next.outcome_text(), "Done(kept)");
}

TEST_F(AsioTest, an_abort_that_the_job_did_not_ask_for_is_an_error) {
  const auto job = reader();
  job.ignore_failure();
  poll();
  near.cancel();
  run();
  EXPECT_TRUE(job.outcome()->is_failed());
}

TEST_F(AsioTest, a_read_that_completes_as_its_timeout_falls_due_is_delivered) {
  const auto timed_read = [this](JobContext) -> Task<std::string> {
    co_return (co_await solo::with_timeout(0s, read_some(near))).value_or("timed out");
  };
  // The read completes inside its call, and its handler is queued behind the timeout.
  send("in time");
  const auto lucky = spawn(timed_read);
  run();
  EXPECT_EQ(lucky.outcome_text(), "Done(in time)");

  const auto unlucky = spawn(timed_read);
  run();
  EXPECT_EQ(unlucky.outcome_text(), "Done(timed out)");
}

TEST_F(AsioTest, a_redirected_error_is_a_value_even_if_a_timeout_caused_it) {
  error_code error;
  const auto job = spawn([&](JobContext) -> Task<std::string> {
    auto token = asio::redirect_error(solo::use_task, error);
    const bool has_ended =
        co_await solo::with_timeout(0s, near.async_wait(Socket::wait_read, token));
    co_return has_ended ? "ended" : "timed out";
  });
  run();
  EXPECT_EQ(job.outcome_text(), "Done(ended)");
  EXPECT_EQ(error, asio::error::operation_aborted);
}

TEST_F(AsioTest, F_3_a_composed_operation_never_goes_on_after_its_loop) {
  const auto job = spawn([this](JobContext) -> Task<std::string> {
    const auto socket = std::make_unique<Socket>(std::move(near));
    std::string text(100, ' ');
    co_await asio::async_read(*socket, asio::buffer(text), solo::use_task);
    co_return text;
  });
  send("a part");
  io.run_one();
  loop.reset();
  run();
  EXPECT_EQ(job.outcome_text(), "Cancelled(shutdown)");
}

TEST(Asio, F_3_the_context_goes_first_with_an_operation_pending) {
  auto io = std::make_unique<asio::io_context>();
  solo::AsioLoop loop(*io);
  const auto job = solo::spawn(loop, [&](JobContext) -> Task<> {
    // The first socket adds a service that is shut down before the loop's.
    Socket one(*io);
    Socket other(*io);
    asio::local::connect_pair(one, other);
    co_await read_some(one);
  });
  io->poll();
  io.reset();
  EXPECT_EQ(job.outcome_text(), "Cancelled(shutdown)");
  EXPECT_THROW(loop.get_executor(), solo::StateError);
}

TEST_F(AsioTest, an_operation_needs_an_asio_loop) {
  solo::EventLoop other;
  EXPECT_THROW(other.run(read_some(near)), solo::StateError);
}

TEST_F(AsioTest, the_thread_that_runs_the_context_takes_the_loop_over) {
  const auto job = reader();
  const auto remote = job.remote();
  send("there");
  solo::KeepAlive alive(*loop);
  const std::jthread runner([this] { io.run(); });
  EXPECT_EQ(remote.get(), "there");
  EXPECT_THROW(job.is_finished(), solo::WrongThread);
  alive.reset();
}

TEST(Asio, D_10_a_stopped_context_gives_the_loop_to_its_maker_alone) {
  asio::io_context io;
  solo::AsioLoop loop(asio::make_strand(io));
  io.run();
  EXPECT_TRUE(loop.is_idle());
  std::jthread([&] { EXPECT_THROW(loop.is_idle(), solo::WrongThread); }).join();
}

TEST(Asio, D_10_on_a_thread_pool_the_loop_belongs_to_its_strand_from_the_start) {
  asio::thread_pool pool(1);
  std::promise<void> go;
  asio::post(pool, [&] { go.get_future().wait(); });
  solo::AsioLoop loop(pool.get_executor());
  const auto is_refused = [&] { EXPECT_THROW(loop.is_idle(), solo::WrongThread); };
  is_refused();
  asio::post(loop.get_executor(), [&] {
    EXPECT_TRUE(loop.is_idle());
    asio::post(pool, is_refused);
  });
  go.set_value();
  pool.join();
}

/// An executor that lets the test hold up a thread that is posting to it.
struct SlowExecutor {
  template <class F>
  void execute(F handler) const {
    (*before_posting)();
    asio::post(*io, std::move(handler));
  }
  asio::execution_context& query(asio::execution::context_t /*property*/) const { return *io; }
  static constexpr auto query(asio::execution::blocking_t /*property*/) {
    return asio::execution::blocking_t::never;
  }
  bool operator==(const SlowExecutor&) const noexcept = default;

  asio::io_context* io;
  std::function<void()>* before_posting;
};

TEST_F(AsioTest, run_finds_the_loops_work_while_another_thread_is_still_waking_it) {
  std::function<void()> before_posting = [] {};
  loop.emplace(SlowExecutor{&io, &before_posting});
  solo::KeepAlive alive(*loop);
  run();

  std::promise<void> is_waking;
  before_posting = [&] {
    is_waking.set_value();
    std::this_thread::sleep_for(50ms);
  };
  const std::jthread waker([&] { alive.reset(); });
  is_waking.get_future().wait();
  loop->post(log.note("ran"));
  run();
  EXPECT_EQ(log.take(), "ran");
}

asio::awaitable<support::Tracked> nap(support::Log& log, solo::Duration span) {
  const support::Tracked local(log, "nap");
  asio::steady_timer timer(co_await asio::this_coro::executor, span);
  co_await timer.async_wait(asio::use_awaitable);
  if (span == 2ms) throw support::Boom();
  co_return support::Tracked(log, "rested");
}

TEST_F(AsioTest, a_body_awaits_an_awaitable_and_cancels_it) {
  const auto napper = [this](solo::Duration span) {
    return spawn([this, span](JobContext) -> Task<std::string> {
      co_return (co_await nap(log, span)).name();
    });
  };
  const auto done = napper(1ms);
  run();
  EXPECT_EQ(done.outcome_text(), "Done(rested)");
  EXPECT_EQ(log.take(), "~nap, ~rested");

  napper(2ms);
  run();
  EXPECT_EQ(log.take(), "~nap, uncaught boom");

  const auto cancelled = napper(1h);
  poll();
  cancelled.cancel();
  run();
  EXPECT_EQ(cancelled.outcome_text(), "Cancelled(manual)");
  EXPECT_EQ(log.take(), "~nap");
}

// [wait]
asio::awaitable<std::size_t> length_of(solo::Job<std::string> job) {
  const std::string text = co_await solo::async_wait(job, asio::use_awaitable);
  co_return text.size();
}
// [/wait]

TEST_F(AsioTest, asio_code_waits_for_a_job_with_any_token) {
  const auto job = reader();
  auto length = asio::co_spawn(io, length_of(job), asio::use_future);
  solo::async_done(job, [&](const solo::Outcome<std::string>& end) { log(to_string(end)); });
  send("four");
  run();
  EXPECT_EQ(length.get(), 4U);
  EXPECT_EQ(log.take(), "Done(four)");

  const auto doomed = reader();
  auto future = solo::async_wait(doomed.remote(), asio::use_future);
  doomed.cancel();
  EXPECT_THROW(future.get(), solo::Cancelled);
}

TEST_F(AsioTest, cancelling_a_wait_leaves_the_job_running) {
  const auto job = reader();
  asio::cancellation_signal stop;
  const auto handler = [&](const std::exception_ptr& error, const std::string&) {
    log(solo::Failed(error).get_if<system_error>()->code() == asio::error::operation_aborted
            ? "aborted"
            : "other");
  };
  solo::async_wait(job, asio::bind_cancellation_slot(stop.slot(), handler));
  stop.emit(asio::cancellation_type::terminal);
  poll();
  EXPECT_EQ(log.take(), "aborted");
  EXPECT_TRUE(job.is_running());
}

TEST_F(AsioTest, F_3_a_wait_ends_with_its_own_context) {
  const auto job = reader();
  {
    asio::io_context other;
    auto never = [held = support::Tracked(log, "handler")](const solo::Outcome<std::string>&) {};
    solo::async_done(job.remote(), asio::bind_executor(other, std::move(never)));
  }
  EXPECT_EQ(log.take(), "~handler");
  job.cancel();
  run();
}

TEST_F(AsioTest, a_channel_serves_as_a_stream) {
  asio::experimental::channel<void(error_code, int)> channel(io, 4);
  const auto note = [&](JobContext, int value) { log(std::to_string(value)); };
  const auto cancelled = solo::each(*loop, channel, note);
  channel.try_send(error_code(), 1);
  poll();
  cancelled.cancel();
  run();
  EXPECT_EQ(cancelled.outcome_text(), "Cancelled(manual)");

  const auto job = solo::each(*loop, solo::stream_of(channel), note);
  channel.try_send(error_code(), 2);
  poll();
  channel.close();
  run();
  EXPECT_EQ(job.outcome_text(), "Done()");
  EXPECT_EQ(log.take(), "1, 2");

  channel.reset();
  channel.try_send(error_code(), 3);
  channel.try_send(make_error_code(asio::experimental::error::channel_closed), 0);
  const auto drained = solo::each(*loop, channel, note);
  run();
  EXPECT_EQ(drained.outcome_text(), "Done()");
  EXPECT_EQ(log.take(), "3");
}

}  // namespace
