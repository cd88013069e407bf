#pragma once

#include <QObject>
#include <exception>

#include "solo/export.hpp"
#include "solo/job/detail/fiber.hpp"

namespace solo::detail {

/// Throws unless the object exists and lives on this thread.
SOLO_QT_API void require_local(const QObject* object);

/// A wait for something that reports through Qt's event loop, and that can be told to stop.
class SOLO_QT_API QtWait : public Wait {
 public:
  /// What it waits for is under way already, and must be told to stop.
  static constexpr bool starts_when_cancelled = true;

  /// A state error unless the job is on a `QtLoop`, since no other delivers Qt's events.
  void vet();
  bool start();

  void interrupt() noexcept final;
  void sever() noexcept final;
  void forgo() noexcept final;
  bool has_result() const noexcept final { return has_result_; }

 protected:
  QtWait() = default;
  ~QtWait() = default;

  /// Looks at the present state, and connects to the signals that tell of a change.
  virtual void begin() = 0;
  /// Asks the operation to stop. It calls `end` here if it can.
  virtual void stop() noexcept = 0;
  /// After `stop`, as the loop is destroyed: blocks while other threads may use the body's locals.
  virtual void wait_out() noexcept {}

  /// The first of these two counts. An abort is an error only if the wait did not ask for it.
  void end(std::exception_ptr error = nullptr) noexcept;
  void end_aborted(std::exception_ptr error) noexcept;
  void rethrow_any();
  /// The receiver of this wait's connections.
  const QObject* context() const noexcept { return &context_; }

 private:
  void finish() noexcept;

  QObject context_;
  std::exception_ptr error_;
  bool is_waiting_ = false;
  bool has_ended_ = false;
  bool has_result_ = false;
  bool was_asked_to_stop_ = false;
};

}  // namespace solo::detail
