// The controller and the observer that programs use.
#pragma once

#include <memory>

#include "model/records.hpp"

namespace model {

class Program;

/// It overrides no hook of jobs or writes, so the library takes its shortest paths.
class Subject : public solo::Controller<State> {
 public:
  Subject(solo::Init init, Program& program, LaneRecord& own_queue);
  ~Subject() override;

  using Controller::collect;
  using Controller::enqueue;
  using Controller::enqueue_job;
  using Controller::external_set_state;
  using Controller::job;
  using Controller::lane;
  using Controller::pool;
  using Controller::queue;

 protected:
  void on_close() override;
  void on_unanswered(const solo::AnyJob& job, const solo::Failed& failure) override;

  Program& program_;

 private:
  ControllerRecord& record_;
};

/// Makes the controller of `own_queue`, with every hook if its record says so.
solo::Owned<Subject> make_subject(Program& program, solo::Loop& loop, LaneRecord& own_queue);

/// The same hooks for jobs without a controller.
std::shared_ptr<solo::JobObserver> make_observer(Program& program);

/// Calls `use` with the lane, or with the controller whose own queue it is.
template <class F>
auto with_lane(LaneRecord& lane, F use) {
  return lane.handle ? use(*lane.handle) : use(*lane.controller.subject);
}

}  // namespace model
