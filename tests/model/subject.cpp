#include "model/subject.hpp"

#include <algorithm>

#include "model/program.hpp"

namespace model {
namespace {

class HookedSubject final : public Subject {
 public:
  using Subject::Subject;

 private:
  void on_start(const solo::AnyJob& /*job*/) override { program_.reenter("on_start"); }
  void on_finish(const solo::AnyJob& job) override {
    program_.ledger.finish_heard(job);
    program_.reenter("on_finish");
  }
  void on_error(const solo::AnyJob& /*job*/, const solo::Failed& /*failure*/,
                solo::Answer /*answer*/) override {
    program_.reenter("on_error");
  }
  void on_change(const solo::Transition<State>& /*change*/) override {
    program_.reenter("on_change");
  }
};

class Hooks final : public solo::JobAnswerer {
 public:
  explicit Hooks(Program& program) : program_(program), alive_(program.make_witness()) {}

  void on_start(const solo::AnyJob& /*job*/) override { program_.reenter("on_start"); }
  void on_finish(const solo::AnyJob& job) override {
    program_.ledger.finish_heard(job);
    program_.reenter("on_finish");
  }
  void on_error(const solo::AnyJob& /*job*/, const solo::Failed& /*failure*/,
                solo::Answer /*answer*/) override {
    program_.reenter("on_error");
  }
  void on_unanswered(const solo::AnyJob& job, const solo::Failed& failure) override {
    program_.ledger.error_answered(failure, job);
    program_.meddle("on_unanswered");
  }

 private:
  Program& program_;
  Witness alive_;
};

}  // namespace

Subject::Subject(solo::Init init, Program& program, LaneRecord& own_queue)
    : Controller(init, Ready{}, {.capacity = own_queue.capacity}),
      program_(program),
      record_(own_queue.controller) {
  record_.subject = this;
}

Subject::~Subject() {
  program_.ledger.tell("a controller is deleted");
  program_.ledger.require(record_.closes == 1, "a controller closes once, before it is deleted");
  record_.subject = nullptr;
}

void Subject::on_close() {
  ++record_.closes;
  for (const JobRecord& job : program_.ledger.jobs) {
    if (job.lane == nullptr || &job.lane->controller != &record_) continue;
    program_.ledger.require(!job.is_running() && !job.is_waiting(), "on_close follows every job",
                            job.id);
  }
  program_.reenter("on_close");
}

void Subject::on_unanswered(const solo::AnyJob& job, const solo::Failed& failure) {
  program_.ledger.error_answered(failure, job);
  program_.meddle("on_unanswered");
}

solo::Owned<Subject> make_subject(Program& program, solo::Loop& loop, LaneRecord& own_queue) {
  if (own_queue.controller.has_hooks) return solo::make<HookedSubject>(loop, program, own_queue);
  return solo::make<Subject>(loop, program, own_queue);
}

std::shared_ptr<solo::JobObserver> make_observer(Program& program) {
  return std::make_shared<Hooks>(program);
}

}  // namespace model
