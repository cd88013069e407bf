#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>

#include "solo/solo.hpp"

namespace abi_test {

enum class Colour { red = solo::detail::first_named, green };

TEST(Abi, names_are_read_from_the_spellings_of_MSVC) {
  using solo::detail::without_type_keywords;
  EXPECT_EQ(without_type_keywords("class a::Box<struct Item,enum Colour,void (*)(union U)>"),
            "a::Box<Item,Colour,void (*)(U)>");
  EXPECT_EQ(without_type_keywords("struct Subclass const *"), "Subclass const *");

  const auto text = [](int offset) {
    return solo::detail::enumerator_text(
        typeid(Colour),
        "const char *__cdecl solo::detail::spell_values<abi_test::Colour::red,"
        "abi_test::Colour::green,(enum abi_test::Colour)0xfffffffffffffffa>(void)",
        solo::detail::first_named + offset);
  };
  EXPECT_EQ(text(0) + " " + text(1) + " " + text(2), "Colour::red Colour::green Colour(-6)");
}

TEST(Abi, a_part_of_an_error_lasts_as_long_as_its_failure) {
  struct Code {
    int value = 404;
  };
  struct Error : std::runtime_error, Code {
    Error() : runtime_error("missing") {}
  };
  const solo::Failed failure(std::make_exception_ptr(Error()));
  const Error* const whole = failure.get_if<Error>();
  const Code* const part = failure.get_if<Code>();
  ASSERT_EQ(part, whole);
  EXPECT_EQ(whole->what() + std::to_string(part->value), "missing404");
}

template <class T>
solo::Task<T> later(T value) {
  co_await solo::yield();
  co_return value;
}

TEST(Abi, a_value_reaches_an_awaiter_that_would_fit_in_registers) {
  const auto text = []() -> solo::Task<std::string> {
    const bool flag = co_await later(true);
    const char letter = co_await later('x');
    const short number = co_await later(short{300});
    co_return std::to_string(flag) + letter + std::to_string(number);
  };
  EXPECT_EQ(solo::EventLoop().run(text()), "1x300");
}

TEST(Abi, a_block_beyond_the_lists_is_aligned_for_any_type_of_its_size) {
  // An odd multiple of 16, for which plain `new` is not enough on a 32-bit system.
  constexpr std::size_t size = solo::detail::largest_block + 16;
  std::array<void*, 8> blocks{};
  for (void*& block : blocks) block = solo::detail::allocate(size);
  for (void* block : blocks) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(block) % 16, 0U);
    solo::detail::deallocate(block, size);
  }
}

}  // namespace abi_test
