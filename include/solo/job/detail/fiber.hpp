#pragma once

#include <coroutine>
#include <cstdint>
#include <exception>
#include <source_location>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "solo/export.hpp"
#include "solo/loop/detail/loop_core.hpp"

namespace solo::detail {

class Fiber;
class JobCore;

/// One `Task` in progress. When it ends it hands its value or error on, and destroys itself.
struct SOLO_API Frame {
  SOLO_INLINE ~Frame() = default;

  /// The task is ending with this error.
  void fail(std::exception_ptr thrown) noexcept;
  /// The task has ended. Returns whether the frame is to go now.
  SOLO_INLINE bool leave() noexcept;
  /// After the task that it awaits has ended.
  SOLO_INLINE void rethrow_if_callee_failed() {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
  }

  /// These two are set when a fiber takes it.
  Fiber* fiber;
  Frame* caller;
  std::coroutine_handle<> handle;
  /// That of the task which it awaits. The bottom frame of a fiber keeps its own here, and stays.
  std::exception_ptr error;
  /// Its latest `co_await`.
  std::source_location where;
  /// For the layer above: the states that its references may point into.
  Ref<Counted> kept_states;
  /// If it has reference parameters: where the machine's stack was when it was called, then where
  /// they point, then zero.
  const std::uintptr_t* references = nullptr;
  /// That of the block at `handle.address()`, which holds its locals.
  std::uint32_t size;
  /// It outlasts its end, and somebody else destroys it.
  bool stays = false;
};

/// A fiber whose code is on the machine's stack.
struct Activation {
  Fiber* fiber;
  const Activation* outer;
  /// All that the fiber's code keeps on the stack lies below this.
  const void* stack;
  /// How many there are, this one included.
  std::uint32_t depth;
};

inline constexpr Activation no_activation{nullptr, nullptr, nullptr, 0};

struct StackState {
  const Activation* innermost = &no_activation;
  /// How many tasks are running inside the `co_await` that started them.
  std::uint32_t nested_tasks = 0;
  /// On its way from a coroutine's `operator new` to its promise.
  std::uint32_t new_frame_size = 0;
};

SOLO_DECLARE_PER_THREAD(StackState, this_stack);

/// Something that a fiber can suspend on. One is made for each `co_await`, in the waiting frame.
///
/// A derived class has `bool start()`, which returns false if there is nothing to wait for and
/// otherwise sees to it that `complete` is called once, and `result()`. Either may throw into the
/// body. All calls are on the loop's thread.
class Wait : Pinned {
 public:
  /// Whether to `start` even in a body that must stop.
  static constexpr bool starts_when_cancelled = false;
  /// Whether, if there was nothing to wait for and the batch is over, it may be completed like any
  /// other. It may not if `start` has taken something that `forgo` cannot give back.
  static constexpr bool may_be_deferred = true;
  /// Comes first, in a cancelled job too. It throws to refuse the wait.
  void vet() {}

  /// For diagnostics, as in "waiting for a timer".
  virtual const char* what() const noexcept = 0;
  /// The job whose end this waits for, if any.
  virtual JobCore* awaited() const noexcept { return nullptr; }

  /// The job was cancelled, or time has run out. A wait that can be told to stop does so, and
  /// completes once it has.
  virtual void interrupt() noexcept {}
  /// It was interrupted, but has completed with a real value or error all the same, which
  /// `with_timeout` then delivers. A wait that ignores `interrupt` always has one.
  virtual bool has_result() const noexcept { return false; }
  /// The loop is being destroyed: let go of everything now. The fiber will not be resumed.
  virtual void sever() noexcept { interrupt(); }
  /// It was interrupted, and the caller cannot wait for a turn: hurry the work that it waits for.
  virtual void hurry() noexcept {}
  /// The wait is over. Returns whether the body goes on.
  virtual bool proceed() noexcept { return !must_stop(); }
  /// The body stops here, perhaps before `start`, and `result` will not be called.
  virtual void forgo() noexcept {}

  /// Resumes the body on a later turn.
  void complete() noexcept;
  /// Resumes it within the call, so that no cancellation comes between a value and its delivery.
  void complete_now() noexcept;
  bool is_complete() const noexcept { return complete_; }
  bool was_interrupted() const noexcept { return interrupted_; }
  bool must_stop() const noexcept;
  Fiber& fiber() const noexcept { return *fiber_; }
  LoopCore& loop() const noexcept;
  /// `W` is its own class.
  template <class W>
  void attach(Fiber& fiber) noexcept {
    fiber_ = &fiber;
    overrides_proceed_ = !std::is_same_v<decltype(&W::proceed), decltype(&Wait::proceed)>;
  }

 protected:
  Wait() = default;
  /// A checkpoint heeds a cancellation even inside `join`.
  struct Checkpoint {};
  explicit Wait(Checkpoint /*tag*/) noexcept : is_checkpoint_(true) {}
  ~Wait() = default;

 private:
  friend class Fiber;

  Fiber* fiber_ = nullptr;
  bool is_checkpoint_ = false;
  bool complete_ = false;
  bool interrupted_ = false;
  bool overrides_proceed_ = false;
};

/// A stack of frames that runs on a loop: a job's body, its cleanup, or work beside it.
///
/// It owns its frames. A callee runs inside its caller's `co_await` up to a fixed nesting, and
/// from `drive` past that, so the machine's stack stays shallow without tail calls.
class SOLO_API Fiber : public Work {
 public:
  enum class State : std::uint8_t {
    idle,
    running,
    suspended,
    /// The bottom frame has ended, and stays in `top`.
    ended,
    stopped,
  };

  enum class Role : std::uint8_t { job, beside_job };

  /// The job that it works for.
  virtual JobCore& job() noexcept = 0;
  /// Takes an error that the frames will never see.
  virtual void cover(std::exception_ptr error) noexcept = 0;

  /// Whether it is, or works for, what `ctx.unattended` has started.
  virtual bool is_unattended() const noexcept { return false; }

  /// Whether it is other than the job itself.
  bool is_beside_job() const noexcept { return role_ == Role::beside_job; }
  bool must_stop() const noexcept { return stopping && !shielded; }
  /// The frames will not be resumed. Returns false, for `await_ready`.
  bool stop() noexcept {
    state = State::stopped;
    return false;
  }

  /// Makes `callee` the top frame.
  void push(Frame& callee) noexcept {
    callee.fiber = this;
    callee.caller = top;
    top = &callee;
  }
  /// Runs the frame just pushed. Returns whether it is back in `caller` already.
  SOLO_INLINE bool enter(const Frame& caller) noexcept {
    const std::uint32_t nested = this_stack().nested_tasks;
    if (nested >= max_nested_tasks) return false;
    this_stack().nested_tasks = nested + 1;
    top->handle.resume();
    this_stack().nested_tasks = nested;
    return top == &caller;
  }

  SOLO_INLINE void suspend(Wait& started) noexcept {
    state = State::suspended;
    wait = &started;
    if (stopping || loop->reviews_waits) return review_wait();
    if (started.is_complete()) loop->post(*this);
  }
  /// Tells the present wait of the cancellation, if it heeds it.
  void interrupt() noexcept;
  /// If it is stopping and only needs a turn for that, it takes the turn within the call.
  void hurry() noexcept;
  /// For the loop's destruction: stops a suspended fiber whatever it waits for.
  void sever() noexcept;

  /// The value at `object` is being returned from `frame`. Returns whether the job owns it, and
  /// will move it into its outcome itself.
  bool hand_over(const Frame& frame, const void* object, const std::type_info& type) noexcept;
  /// That value has been moved into a task's result. If the job owned it, it gives it up.
  void note_moved_out(const void* object, const std::type_info& type) noexcept;

  /// Names the fiber in `this_stack` while its frames run, or a callable that makes its first.
  class Running : Activation, Pinned {
   public:
    SOLO_ALWAYS_INLINE explicit Running(Fiber& running,
                                        const void* position = SOLO_STACK_POSITION()) noexcept
        : Activation{&running, this_stack().innermost, position,
                     this_stack().innermost->depth + 1} {
      this_stack().innermost = this;
    }
    ~Running() { this_stack().innermost = outer; }
  };

  /// Runs until the bottom frame has ended, or the fiber suspends or stops.
  void drive() noexcept {
    const Running running(*this);
    drive_frames();
  }
  /// Destroys the frames, innermost first. Returns the bottom one's error.
  std::exception_ptr unwind() noexcept;

  LoopCore* loop;
  Frame* top = nullptr;
  Wait* wait = nullptr;
  State state = State::idle;
  /// The body has been cancelled.
  bool stopping = false;
  /// Inside `join`, where plain waits run to their end.
  bool shielded = false;
  /// Its job holds values that have a release.
  bool owns_values : 1 = false;

 protected:
  Fiber(LoopCore& home, Role role) noexcept : loop(&home), role_(role) {}
  ~Fiber() = default;

  /// `drive`, for a caller that has made the `Running`.
  void drive_frames() noexcept {
    for (state = State::running; top != nullptr; top->handle.resume()) {
      if (state != State::running) return;
    }
    state = State::idle;
  }
  /// Goes on after the wait has completed.
  void resume() noexcept {
    Wait& over = *wait;
    wait = nullptr;
    if ((!stopping && !over.overrides_proceed_) || over.proceed()) return drive();
    over.forgo();
    stop();
  }

 private:
  static constexpr std::uint32_t max_nested_tasks = 16;

  void review_wait() noexcept;
  void cut_wait() noexcept;

  Role role_ : 7;
};

SOLO_INLINE bool Frame::leave() noexcept {
  if (stays && caller == nullptr) {
    fiber->state = Fiber::State::ended;
  } else {
    fiber->top = caller;
  }
  return !stays;
}

SOLO_INLINE void Wait::complete() noexcept {
  complete_ = true;
  if (fiber_->wait == this) fiber_->loop->post(*fiber_);
}

inline void Wait::complete_now() noexcept {
  Fiber& waiting = *fiber_;
  complete_ = true;
  waiting.unlink_if_linked();
  waiting.run();
}

inline bool Wait::must_stop() const noexcept {
  return fiber_->stopping && (is_checkpoint_ || !fiber_->shielded);
}

inline LoopCore& Wait::loop() const noexcept { return *fiber_->loop; }

}  // namespace solo::detail
