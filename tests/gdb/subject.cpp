// What printers_test.py looks at. It stops in `pause_here`, with all of `main`'s variables set.

#include <chrono>
#include <memory>
#include <solo/testing.hpp>
#include <stdexcept>
#include <string>
#include <variant>

namespace shop {

enum class Op { sync, upload };

struct Point {
  int x;
  int y;
  bool operator==(const Point&) const = default;
};

struct Offline {};
struct Ready {
  int sent;
};

struct DiskFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Uploader : public solo::Controller<std::variant<Offline, Ready>> {
 public:
  explicit Uploader(solo::Init init) : Controller(init, Ready{3}) {}

  solo::Job<int> sync(int item) { return enqueue({.key = {Op::sync, item}}, &Uploader::send); }
  void sync_at(int priority) { enqueue({.key = priority, .priority = priority}, &Uploader::send); }
  solo::Job<int> thumbnail() { return thumbnails_.enqueue({.key = "thumbnail"}, &Uploader::send); }

 private:
  static solo::Task<int> send(Context<> ctx) {
    const auto delay = solo::sleep(std::chrono::seconds(1));
    co_await ctx.join(delay);  // the wait
    co_return 42;
  }

  solo::Lane<state_type> thumbnails_ = lane("thumbnails");
  [[maybe_unused]] int retries_ = 5;
};

}  // namespace shop

[[gnu::noinline]] void pause_here() { asm volatile(""); }

int main() {
  using shop::Op;
  solo::testing::TestLoop loop;
  const auto uploader = solo::make<shop::Uploader>(loop);
  const solo::Owned<shop::Uploader> no_owner;

  const solo::Job<int> done = uploader->sync(1);
  const solo::AnyJob untyped = done;
  const solo::Job<int> running = uploader->sync(2);
  const solo::Job<int> queued = uploader->sync(3);
  const solo::Job<int> no_job;
  const solo::Job<> failed =
      solo::spawn(loop, [](solo::JobContext) { throw shop::DiskFull("no room"); });
  failed.ignore_failure();
  const solo::Job<std::unique_ptr<int>> taken =
      solo::spawn(loop, [](solo::JobContext) { return std::make_unique<int>(1); });
  loop.advance(std::chrono::milliseconds(1500));
  uploader->sync_at(-1);
  uploader->sync_at(1);
  static_cast<void>(taken.outcome()->take());
  const solo::Job<int> cancelling = uploader->thumbnail();
  loop.poll();
  cancelling.cancel();

  const solo::Key no_key;
  const solo::Key list_key{Op::upload, -7, std::string(40, 'x'), true, 'c'};
  const solo::Key value_key = shop::Point{1, 2};
  const solo::Outcome<int> value = *done.outcome();
  const solo::Outcome<> nothing = solo::Done<>();
  const solo::Outcome<> odd_error = solo::Failed(std::make_exception_ptr(7));
  const solo::Outcome<int> gave_up = solo::Cancelled("no network");

  pause_here();
  loop.run();
}
