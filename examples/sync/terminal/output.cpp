#include "terminal/output.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

namespace solo_sync {
namespace {

constexpr std::chrono::seconds grace(1);

void write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

}  // namespace

struct Output::Queue {
  /// The thread's work. A text stays in the queue until it has been written.
  void serve() {
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [this] { return is_closed || !texts.empty(); });
      if (is_closed) return;
      const auto& [descriptor, text] = texts.front();
      lock.unlock();
      write_all(descriptor, text);
      lock.lock();
      texts.pop_front();
      changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::pair<int, std::string>> texts;
  std::thread thread;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  bool is_hurried = false;
  bool is_closed = false;
};

Output::Output() : queue_(std::make_shared<Queue>()) {}

Output::~Output() {
  flush();
  std::unique_lock lock(queue_->mutex);
  queue_->is_closed = true;
  queue_->changed.notify_all();
  const bool is_stuck = !queue_->texts.empty();
  lock.unlock();
  if (queue_->thread.joinable()) is_stuck ? queue_->thread.detach() : queue_->thread.join();
}

void Output::write(int descriptor, std::string text) {
  const std::scoped_lock lock(queue_->mutex);
  if (!queue_->thread.joinable()) queue_->thread = std::thread(&Queue::serve, queue_);
  queue_->texts.emplace_back(descriptor, std::move(text));
  queue_->changed.notify_all();
}

bool Output::is_behind() const {
  const std::scoped_lock lock(queue_->mutex);
  return queue_->texts.size() > 1;
}

void Output::flush() {
  Queue& queue = *queue_;
  std::unique_lock lock(queue.mutex);
  queue.changed.wait(lock, [&] { return queue.texts.empty() || queue.is_hurried; });
  if (queue.texts.empty()) return;
  if (!queue.deadline) queue.deadline = std::chrono::steady_clock::now() + grace;
  queue.changed.wait_until(lock, *queue.deadline, [&] { return queue.texts.empty(); });
}

void Output::hurry() {
  const std::scoped_lock lock(queue_->mutex);
  queue_->is_hurried = true;
  queue_->changed.notify_all();
}

}  // namespace solo_sync
