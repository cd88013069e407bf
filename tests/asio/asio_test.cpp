// One unit, since Asio's headers are most of the cost of compiling it.
#if defined(__SANITIZE_ADDRESS__) || defined(__clang__)
// So that a sanitizer sees a use after free. Asio 1.22 does not compile with its own such macro.
#define BOOST_ASIO_DISABLE_SMALL_BLOCK_RECYCLING
#endif

#ifdef SOLO_BOOST_ASIO
#include <boost/asio.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/experimental/channel.hpp>
#include <boost/asio/experimental/parallel_group.hpp>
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
#include <future>
#include <thread>

#include "conformance/host.hpp"
#include "support/log.hpp"
#include "support/thrown.hpp"
#include "support/tracked.hpp"

namespace conformance {
namespace {

/// It destroys the context before the loop if several threads run it, and after it otherwise.
class AsioHost final : public Host {
 public:
  AsioHost(int threads, bool has_strand)
      : threads_(threads),
        executor_(has_strand ? asio::any_io_executor(asio::make_strand(*io_))
                             : asio::any_io_executor(io_->get_executor())),
        loop_(executor_) {
    if (threads > 1) executor_ = loop_.get_executor();
  }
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
                         testing::Values(kind_of<AsioHost, 1, false>("one_thread"),
                                         kind_of<AsioHost, 3, false>("three_threads"),
                                         kind_of<AsioHost, 3, true>("strand")),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace conformance

namespace {

using namespace std::chrono_literals;
using solo::JobContext;
using solo::Task;

#ifdef _WIN32
using Socket = asio::ip::tcp::socket;

void connect_pair(Socket& one, Socket& other) {
  asio::ip::tcp::acceptor acceptor(one.get_executor(), {asio::ip::address_v4::loopback(), 0});
  one.connect(acceptor.local_endpoint());
  acceptor.accept(other);
}
#else
using Socket = asio::local::stream_protocol::socket;
using asio::local::connect_pair;
#endif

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
    connect_pair(ours, theirs);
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
  void send(std::string_view text) { asio::write(theirs, asio::buffer(text)); }
  solo::Job<std::string> spawn(solo::Callback<Task<std::string>(JobContext)> body) {
    return solo::spawn(*loop, std::move(body));
  }
  solo::Job<std::string> reader() {
    return spawn([this](JobContext) { return read_some(ours); });
  }

  support::Log log;
  asio::io_context io;
  Socket ours{io};
  Socket theirs{io};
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
  theirs.close();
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

TEST_F(AsioTest, a_cancellation_never_reaches_the_slot_of_an_earlier_operation) {
  const auto operation = [this](bool uses_slot) {
    const auto initiate = [this, uses_slot](auto handler) {
      if (uses_slot) {
        asio::get_associated_cancellation_slot(handler).assign(
            [this](asio::cancellation_type /*any*/) { log("told to stop"); });
      }
      asio::post(io, std::move(handler));
    };
    return asio::async_initiate<const solo::UseTask&, void()>(initiate, solo::use_task);
  };
  const auto job = solo::spawn(*loop, [&](JobContext ctx) -> Task<> {
    co_await operation(true);
    loop->post([self = ctx.job()] { self.cancel(); });
    co_await operation(false);
  });
  run();
  EXPECT_TRUE(job.is_cancelled());
}

TEST_F(AsioTest, an_abort_that_the_job_did_not_ask_for_is_an_error) {
  const auto job = reader();
  job.ignore_failure();
  poll();
  ours.cancel();
  run();
  EXPECT_TRUE(job.outcome()->is_failed());
}

TEST_F(AsioTest, a_read_that_completes_as_its_timeout_falls_due_is_delivered) {
  const auto timed_read = [this](JobContext) -> Task<std::string> {
    co_return (co_await solo::with_timeout(0s, read_some(ours))).value_or("timed out");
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
        co_await solo::with_timeout(0s, ours.async_wait(Socket::wait_read, token));
    co_return has_ended ? "ended" : "timed out";
  });
  run();
  EXPECT_EQ(job.outcome_text(), "Done(ended)");
  EXPECT_EQ(error, asio::error::operation_aborted);
}

TEST_F(AsioTest, F_3_a_composed_operation_never_goes_on_after_its_loop) {
  const auto job = spawn([this](JobContext) -> Task<std::string> {
    const auto socket = std::make_unique<Socket>(std::move(ours));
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
    connect_pair(one, other);
    co_await read_some(one);
  });
  io->poll();
  io.reset();
  EXPECT_EQ(job.outcome_text(), "Cancelled(shutdown)");
  EXPECT_THROW(loop.get_executor(), solo::StateError);
}

TEST_F(AsioTest, an_operation_needs_an_asio_loop) {
  solo::EventLoop other;
  EXPECT_THROW(other.run(read_some(ours)), solo::StateError);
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

TEST(Asio, D_10_stopping_the_context_does_not_hand_a_running_loop_to_its_maker) {
  for (const bool has_strand : {false, true}) {
    for (const bool is_in_job : {false, true}) {
      asio::io_context io;
      const auto executor = has_strand ? asio::any_io_executor(asio::make_strand(io))
                                       : asio::any_io_executor(io.get_executor());
      solo::AsioLoop loop(executor);
      std::promise<void> is_inside;
      std::promise<void> go;
      const auto stay = [&] {
        loop.is_idle();
        is_inside.set_value();
        go.get_future().wait();
      };
      is_in_job ? loop.post(stay) : asio::post(executor, stay);
      std::jthread runner([&] { io.run(); });
      is_inside.get_future().wait();
      io.stop();
      EXPECT_THROW(loop.is_idle(), solo::WrongThread);
      go.set_value();
      runner.join();
      EXPECT_NO_THROW(loop.is_idle());
    }
  }
}

TEST_F(AsioTest, D_10_a_second_thread_stays_out_while_a_plain_handler_uses_the_loop) {
#if defined(ASIO_HAS_IOCP) || defined(BOOST_ASIO_HAS_IOCP)
  GTEST_SKIP() << "on Windows, Asio may run a deferred handler before the present one has returned";
#endif
  // An earlier handler's lease ends on the second thread, in the middle of the later handler.
  std::promise<void> is_inside;
  std::promise<void> has_tried;
  asio::post(io, [&] { loop->is_idle(); });
  asio::post(io, [&] {
    loop->post(log.note("turn"));
    asio::post(loop->get_executor(), log.note("on its executor"));
    asio::post(io, [&] {
      EXPECT_THROW(loop->is_idle(), solo::WrongThread);
      has_tried.set_value();
    });
    is_inside.set_value();
    has_tried.get_future().wait();
    log("handler");
  });
  std::jthread second([&] {
    is_inside.get_future().wait();
    io.run();
  });
  io.run();
  second.join();
  EXPECT_EQ(log.take(), "handler, on its executor, turn");
}

TEST_F(AsioTest, the_loops_executor_is_a_strand_for_any_number_of_threads) {
  std::vector<int> order;
  int echoes = 0;
  for (int i = 0; i < 500; ++i) asio::post(loop->get_executor(), [&, i] { order.push_back(i); });
  for (Socket* socket : {&ours, &theirs}) {
    spawn([&, socket](JobContext) -> Task<std::string> {
      for (char byte = 0; byte < 100; ++echoes) {
        co_await asio::async_write(*socket, asio::buffer(&++byte, 1), solo::use_task);
        co_await asio::async_read(*socket, asio::buffer(&byte, 1), solo::use_task);
      }
      co_return "";
    });
  }
  {
    const std::jthread second([this] { io.run(); });
    const std::jthread third([this] { io.run(); });
  }
  EXPECT_EQ(echoes, 200);
  EXPECT_EQ(order.size(), 500U);
  EXPECT_TRUE(std::ranges::is_sorted(order));
}

TEST_F(AsioTest, the_loops_executor_counts_work_and_survives_a_handler_that_throws) {
  std::optional work =
      asio::prefer(loop->get_executor(), asio::execution::outstanding_work.tracked);
  asio::post(*work, [] { throw support::Boom(); });
  asio::post(*work, log.note("next"));
  EXPECT_THROW(io.poll(), support::Boom);
  poll();
  EXPECT_EQ(log.take(), "next");
  EXPECT_FALSE(io.stopped());
  work.reset();
  EXPECT_TRUE(io.stopped());
}

TEST(Asio, a_loop_may_be_destroyed_while_a_pool_is_running_it) {
  asio::thread_pool pool(2);
  std::promise<solo::RemoteJob<void>> started;
  std::optional<solo::AsioLoop> loop(std::in_place, pool.get_executor());
  asio::post(loop->get_executor(), [&] {
    const auto job = solo::spawn(*loop, [](JobContext) -> Task<> {
      for (;;) co_await solo::yield();
    });
    loop->post([&, job] { started.set_value(job.remote()); });
  });
  const auto job = started.get_future().get();
  loop.reset();
  EXPECT_TRUE(job.wait().is_cancelled());
  pool.join();
}

TEST_F(AsioTest, a_completion_resumes_its_job_in_the_same_handler) {
  const auto job = spawn([this](JobContext) -> Task<std::string> {
    for (;;) log(co_await read_some(ours));
  });
  poll();
  send("now");
  EXPECT_EQ(io.run_one(), 1U);
  EXPECT_EQ(log.take(), "now");
}

using Signature = void(int);

TEST_F(AsioTest, a_handler_that_is_called_on_another_thread_or_destroyed_still_ends_the_wait) {
  for (const bool is_called : {true, false}) {
    std::jthread other;
    const auto initiation = [&](auto handler) {
      other = std::jthread([is_called, handler = std::move(handler)]() mutable {
        if (is_called) handler(7);
      });
    };
    const auto job = spawn([&](JobContext) -> Task<std::string> {
      co_return std::to_string(co_await asio::async_initiate<const solo::UseTask&, Signature>(
          initiation, solo::use_task));
    });
    job.ignore_failure();
    run();
    EXPECT_EQ(job.outcome_text(),
              is_called ? "Done(7)" : "Failed(an Asio operation was destroyed before it ended)");
  }
}

TEST(Asio, F_3_destroying_the_context_first_reports_no_error) {
  auto io = std::make_unique<asio::io_context>();
  solo::AsioLoop loop(*io);
  loop.on_uncaught([](const solo::Failed& failure) { ADD_FAILURE() << failure.message(); });
  const auto job = solo::spawn(loop, [&](JobContext) -> Task<> {
    asio::signal_set signals(*io, SIGTERM);
    co_await signals.async_wait(solo::use_task);
  });
  io->poll();
  io.reset();
  EXPECT_EQ(job.outcome_text(), "Cancelled(shutdown)");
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

asio::awaitable<void> hop() {
  co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
}

TEST_F(AsioTest, an_awaitable_may_be_cancelled_at_any_step_on_any_executor) {
  const asio::any_io_executor other = asio::make_strand(io);
  for (int steps = 0; steps < 16; ++steps) {
    const auto job = spawn([&](JobContext) -> Task<std::string> {
      co_await hop();
      co_await asio::co_spawn(other, hop(), solo::use_task);
      co_await solo::sleep(1h);
      co_return "";
    });
    io.restart();
    for (int i = 0; i < steps; ++i) io.poll_one();
    job.cancel();
    run();
    EXPECT_EQ(job.outcome_text(), "Cancelled(manual)") << steps;
  }
}

asio::awaitable<void> wait_and_note(support::Log& log) {
  const support::Tracked local(log, "awaitable");
  asio::steady_timer timer(co_await asio::this_coro::executor, 1h);
  error_code error;
  co_await timer.async_wait(asio::redirect_error(asio::use_awaitable, error));
  log("resumed");
}

asio::awaitable<void> wait_for(solo::Job<std::string> job) {
  co_await solo::async_wait(job, asio::use_awaitable);
}

TEST_F(AsioTest, F_3_an_awaitable_never_goes_on_after_its_loop_and_holds_nothing_up) {
  solo::spawn(*loop, [this](JobContext) -> Task<> { co_await wait_and_note(log); });
  solo::spawn(*loop, [other = reader()](JobContext) -> Task<> { co_await wait_for(other); });
  poll();
  loop.reset();
  run();
  EXPECT_EQ(log.take(), "~awaitable");
}

#ifdef SOLO_BOOST_ASIO

asio::awaitable<void> wait_or_fail(bool fails) {
  if (fails) throw support::Boom();
  asio::steady_timer timer(co_await asio::this_coro::executor, 1h);
  co_await timer.async_wait(asio::use_awaitable);
}

asio::awaitable<void> either(bool fails) {
  using namespace asio::experimental::awaitable_operators;
  co_await (wait_or_fail(fails) || wait_or_fail(false));
}

TEST_F(AsioTest, stopping_both_sides_of_the_or_operator_is_no_error_unless_one_had_failed) {
  const auto start = [this](bool fails) {
    return spawn([fails](JobContext) -> Task<std::string> {
      const bool has_ended = co_await solo::with_timeout(fails ? 1h : 0h, either(fails));
      co_return has_ended ? "ended" : "timed out";
    });
  };
  const auto stopped = start(false);
  const auto failed = start(true);
  poll();
  failed.cancel();
  run();
  EXPECT_EQ(stopped.outcome_text(), "Done(timed out)");
  EXPECT_EQ(log.take(), "uncaught multiple exceptions");
}

TEST_F(AsioTest, a_timeout_keeps_what_one_operation_of_a_parallel_group_has_read) {
  asio::steady_timer timer(io, 1h);
  std::array<char, 8> buffer{};
  const auto timed_read = [&](JobContext) -> Task<std::string> {
    auto group = asio::experimental::make_parallel_group(
        ours.async_read_some(asio::buffer(buffer), asio::deferred),
        timer.async_wait(asio::deferred));
    auto both = std::move(group).async_wait(asio::experimental::wait_for_all(), solo::use_task);
    const auto result = co_await solo::with_timeout(0s, both);
    co_return result ? std::string(buffer.data(), std::get<2>(*result)) : "timed out";
  };
  send("hi");
  const auto lucky = spawn(timed_read);
  run();
  EXPECT_EQ(lucky.outcome_text(), "Done(hi)");

  const auto unlucky = spawn(timed_read);
  run();
  EXPECT_EQ(unlucky.outcome_text(), "Done(timed out)");
}

TEST_F(AsioTest, a_body_awaits_a_deferred_operation) {
  asio::steady_timer timer(io, 0s);
  const auto job = spawn([&](JobContext) -> Task<std::string> {
    co_await timer.async_wait(asio::deferred);
    timer.expires_after(1h);
    auto long_wait = timer.async_wait(asio::deferred);
    const bool has_ended = co_await solo::with_timeout(0s, std::move(long_wait));
    co_return has_ended ? "ended" : "timed out";
  });
  run();
  EXPECT_EQ(job.outcome_text(), "Done(timed out)");
}

// [consign]
solo::Task<> until_readable(const std::shared_ptr<Socket>& socket) {
  return socket->async_wait(Socket::wait_read, asio::consign(solo::use_task, socket));
}
// [/consign]

TEST_F(AsioTest, an_operation_that_owns_its_socket_can_be_cancelled_after_others_let_go) {
  auto socket = std::make_shared<Socket>(std::move(ours));
  const std::weak_ptr<Socket> seen = socket;
  const auto job = solo::spawn(*loop, [&](JobContext) { return until_readable(socket); });
  poll();
  socket.reset();
  EXPECT_FALSE(seen.expired());
  job.cancel();
  run();
  EXPECT_EQ(job.outcome_text(), "Cancelled(manual)");
  EXPECT_TRUE(seen.expired());
}

#endif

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
