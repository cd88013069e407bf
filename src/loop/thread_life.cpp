#include "solo/loop/detail/thread_life.hpp"

#include <utility>

#include "platform/per_thread.hpp"

namespace solo::detail {
namespace {

struct ThreadLife {
  std::shared_ptr<void>* token = nullptr;
  bool has_ended = false;
};

void end_thread_life() { delete std::exchange(per_thread<ThreadLife>(), {nullptr, true}).token; }

}  // namespace

std::weak_ptr<void> life_of_this_thread() {
  ThreadLife& life = per_thread<ThreadLife>();
  if (life.has_ended) return {};
  if (life.token == nullptr) {
    life.token = new std::shared_ptr<void>(std::make_shared<char>());
    at_thread_end<end_thread_life>();
  }
  return *life.token;
}

}  // namespace solo::detail
