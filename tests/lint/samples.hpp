// What the samples work with. They are only ever parsed, so nothing here is defined.
#pragma once

#include <solo/solo.hpp>
#include <string>
#include <variant>

struct Offline {};
struct Ready {
  int sent = 0;
  std::string path;
};
using State = std::variant<Offline, Ready>;
using Base = solo::Controller<State>;

enum class Op { load };

class Api {
 public:
  virtual ~Api();
  solo::Task<int> send(std::string name) const;
  solo::Stream<int> progress();
  void reserve();
  void release();
};

template <class... Values>
void use(const Values&...) {}
