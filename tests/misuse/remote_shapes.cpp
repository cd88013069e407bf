// Remote calls that must not compile, each beside the form that is right.

#include <span>
#include <string_view>
#include <vector>

#include "solo/thread/remote.hpp"

struct Logbook : solo::Controller<int> {
  void write_pointer(const char* /*text*/) {}
  void write_view(std::string_view /*text*/) {}
  void add(std::span<const int> /*numbers*/) {}
};

void text_arrives_as_a_string(const solo::Remote<Logbook>& remote, const char* text) {
#ifdef TEXT_AS_POINTER
  remote.call(&Logbook::write_pointer, text);
#else
  remote.call(&Logbook::write_view, text);
#endif
}

void a_call_owns_its_arguments(const solo::Remote<Logbook>& remote,
                               const std::vector<int>& numbers) {
#ifdef BORROWED_SPAN
  remote.call(&Logbook::add, std::span(numbers));
#else
  remote.call(&Logbook::add, numbers);
#endif
}
