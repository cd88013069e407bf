#include "samples.hpp"

class Reported : public Base {
  // [reported]
  void load(int id) {
    enqueue({.key = Op::load, .policy = solo::Policy::droppable},  // warning: omits 'id'
            [id](Context<>) { use(id); });
  }
  // [/reported]

  void one_of_two(int id, const std::string& language) {
    enqueue({.key = {Op::load, id}, .policy = solo::Policy::droppable},  // warning: 'language'
            [=](Context<>) { use(id, language); });
  }

  void through_locals(int id) {
    const std::string url = "/items/" + std::to_string(id);
    auto body = [address = url](Context<>) { use(address); };
    enqueue({.key = Op::load, .policy = solo::Policy::droppable}, body);  // warning: omits 'id'
  }

  void policy_given_later(int id) {
    auto made = job({.key = Op::load}, [id](Context<>) { use(id); });  // warning: omits 'id'
    enqueue_job(made, {.policy = solo::Policy::droppable});
  }
};

class Accepted : public Base {
  // [accepted]
  void load(int id) {
    enqueue({.key = {Op::load, id}, .policy = solo::Policy::droppable},
            [id](Context<>) { use(id); });
  }
  // [/accepted]

  void key_through_a_local(int id) {
    const std::string url = "/items/" + std::to_string(id);
    enqueue({.key = url, .policy = solo::Policy::droppable}, [id](Context<>) { use(id); });
  }

  void key_from_a_field(Ready request) {
    enqueue({.key = request.path, .policy = solo::Policy::droppable},
            [request](Context<>) { use(request); });
  }

  void key_from_the_caller(const solo::Key& key, int id) {
    enqueue({.key = key, .policy = solo::Policy::droppable}, [id](Context<>) { use(id); });
  }

  void latest_wins(int id) {
    enqueue({.key = Op::load, .policy = solo::Policy::restart}, [id](Context<>) { use(id); });
  }

  void service_and_unused_argument(Api& api, std::string label) {
    enqueue({.key = Op::load, .policy = solo::Policy::droppable, .describe = [=] { return label; }},
            [&api](Context<>) { api.reserve(); });
  }
};
