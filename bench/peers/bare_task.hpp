// The least that a coroutine library can be: frames from a free list, and an intrusive queue.
#pragma once

#include <array>
#include <coroutine>
#include <cstddef>
#include <exception>
#include <new>
#include <utility>

namespace bench::bare {

/// Free blocks by size, in steps of 16 bytes. They are never given back.
class Pool {
 public:
  static void* take(std::size_t size) {
    Block*& list = lists_.at(size / 16);
    return list != nullptr ? std::exchange(list, list->next) : ::operator new(size | 15);
  }

  static void give(void* block, std::size_t size) {
    Block*& list = lists_[size / 16];
    list = new (block) Block{list};
  }

 private:
  struct Block {
    Block* next;
  };
  static inline std::array<Block*, 512> lists_{};
};

struct Promise;
using Frame = std::coroutine_handle<Promise>;

/// Owns a lazy coroutine that returns an int. Awaiting it runs it, and it must not suspend then.
class Task {
 public:
  using promise_type = Promise;

  explicit Task(Frame frame) : frame_(frame) {}
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  ~Task() {
    if (frame_) frame_.destroy();
  }

  Promise& promise() const;
  void resume() const { frame_.resume(); }

  bool await_ready() const {
    resume();
    return frame_.done();
  }
  void await_suspend(std::coroutine_handle<>) const { std::terminate(); }
  int await_resume() const;

 private:
  Frame frame_;
};

struct Promise {
  static void* operator new(std::size_t size) { return Pool::take(size); }
  static void operator delete(void* frame, std::size_t size) { Pool::give(frame, size); }

  Task get_return_object() { return Task(Frame::from_promise(*this)); }
  std::suspend_always initial_suspend() const noexcept { return {}; }
  std::suspend_always final_suspend() const noexcept { return {}; }
  void return_value(int result) { value = result; }
  void unhandled_exception() { error = std::current_exception(); }

  Promise* next = nullptr;
  std::exception_ptr error;
  int value = 0;
};

inline Promise& Task::promise() const { return frame_.promise(); }

inline int Task::await_resume() const {
  if (promise().error) std::rethrow_exception(promise().error);
  return promise().value;
}

/// First in, first out. Awaiting it joins it.
class Queue {
 public:
  void push(Promise& promise) {
    promise.next = nullptr;
    *std::exchange(end_, &promise.next) = &promise;
  }

  /// Resumes the first coroutine, if there is one.
  bool resume_one() {
    if (first_ == nullptr) return false;
    Promise& promise = *std::exchange(first_, first_->next);
    if (first_ == nullptr) end_ = &first_;
    Frame::from_promise(promise).resume();
    return true;
  }

  void drain() {
    while (resume_one()) {
    }
  }

  auto operator co_await() {
    struct Awaiter : std::suspend_always {
      void await_suspend(Frame frame) const { queue->push(frame.promise()); }
      Queue* queue;
    };
    return Awaiter{{}, this};
  }

 private:
  Promise* first_ = nullptr;
  Promise** end_ = &first_;
};

}  // namespace bench::bare
