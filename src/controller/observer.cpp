#include "solo/controller/observer.hpp"

#include <algorithm>
#include <utility>

#include "job/support.hpp"

namespace solo {
namespace {

class ControllerObservers final : public Observer {
 public:
  void include(const std::shared_ptr<Observer>& observer) {
    if (!observer) throw ArgumentError("Observer::all was given a null observer");
    if (const auto* nested = dynamic_cast<const ControllerObservers*>(observer.get())) {
      for (const auto& member : nested->members_) include(member);
    } else if (std::ranges::count(members_, observer) == 0) {
      members_.push_back(observer);
    } else {
      throw ArgumentError("Observer::all was given the same observer twice");
    }
  }

  void on_create(const AnyController& from) override { tell(&Observer::on_create, from); }
  void on_enqueue(const AnyController& from, const AnyJob& job) override {
    tell(&Observer::on_enqueue, from, job);
  }
  void on_start(const AnyController& from, const AnyJob& job) override {
    tell(&Observer::on_start, from, job);
  }
  void on_finish(const AnyController& from, const AnyJob& job) override {
    tell(&Observer::on_finish, from, job);
  }
  void on_error(const AnyController& from, const AnyJob& job, const Failed& failure,
                Answer answer) override {
    tell(&Observer::on_error, from, job, failure, answer);
  }
  void on_log(const AnyController& from, const AnyJob& job, const LogMessage& message) override {
    tell(&Observer::on_log, from, job, message);
  }
  void on_change(const AnyController& from, const AnyTransition& change) override {
    tell(&Observer::on_change, from, change);
  }
  void on_close(const AnyController& from) override { tell(&Observer::on_close, from); }

 private:
  template <class Hook, class... Args>
  void tell(Hook hook, const AnyController& from, const Args&... args) const {
    for (const auto& member : members_) {
      detail::isolate(detail::Access::core(from)->loop(), [&] { (*member.*hook)(from, args...); });
    }
  }

  std::vector<std::shared_ptr<Observer>> members_;
};

}  // namespace

std::shared_ptr<Observer> Observer::all(std::vector<std::shared_ptr<Observer>> members) {
  auto list = std::make_shared<ControllerObservers>();
  for (const auto& member : members) list->include(member);
  return list;
}

}  // namespace solo
