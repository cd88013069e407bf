#include <gtest/gtest.h>

#include <solo/solo.hpp>
#include <string>

#include "identity/namesakes.hpp"

namespace {

TEST(Identity, LNK_2_private_types_of_one_name_are_distinct) {
  EXPECT_EQ(namesakes::key(), namesakes::key());
  EXPECT_NE(namesakes::key(), solo::Key(Op::save));
  EXPECT_EQ(local_key(), local_key());
  EXPECT_NE(namesakes::key_of_local_type(), local_key());
  EXPECT_TRUE(solo::Cancelled(Unplugged()).is<Unplugged>());
  EXPECT_FALSE(namesakes::cancellation().is<Unplugged>());
  EXPECT_TRUE(solo::Failed(std::make_exception_ptr(Refusal())).is<Refusal>());
  EXPECT_FALSE(solo::Failed(namesakes::error()).is<Refusal>());
}

struct Root {
  int root = 1;
};
struct Left : Root {
  int left = 2;
};
struct Right : Root {
  int right = 3;
};
struct Twice : Left, Right {};
struct Closed : private Left, public Refusal {};
struct SharedLeft : virtual Root {
  int left = 4;
};
struct SharedRight : private virtual Root {
  int right = 5;
};
struct Diamond : SharedRight, SharedLeft {};
struct Below : Refusal, Diamond {};
enum class Code { busy };

/// `catch` is the oracle.
template <class E>
void expect_as_caught(const solo::Failed& failure) {
  const E* expected = nullptr;
  try {
    failure.rethrow();
  } catch (const E& caught) {
    expected = &caught;
  } catch (...) {
    expected = nullptr;
  }
  if constexpr (std::is_class_v<E>) {
    EXPECT_EQ(failure.get_if<E>(), expected) << typeid(E).name() << " in " << failure;
  } else {
    EXPECT_EQ(failure.is<E>(), expected != nullptr) << typeid(E).name() << " in " << failure;
  }
}

template <class... Types>
void expect_all_pairs_as_caught() {
  for (const std::exception_ptr& error : {std::make_exception_ptr(Types())...}) {
    (expect_as_caught<Types>(solo::Failed(error)), ...);
  }
}

TEST(Identity, LNK_3_a_failure_is_what_catch_would_take_it_for) {
  expect_all_pairs_as_caught<Root, Left, Right, Twice, Closed, SharedLeft, SharedRight, Diamond,
                             Below, Refusal, Code, int, Left*>();
}

struct Tagged {
  virtual ~Tagged() = default;
  int tag = 6;
};
struct Device : virtual solo::CancelReason {
  std::string name() const override { return "device"; }
  int port = 7;
};
struct Usb final : Tagged, Device {};

TEST(Identity, LNK_3_a_reason_is_what_dynamic_cast_would_take_it_for) {
  const solo::Cancelled cancellation{Usb()};
  ASSERT_TRUE(cancellation.is<Usb>());
  EXPECT_EQ(cancellation.reason_as<Usb>(), dynamic_cast<const Usb*>(&cancellation.reason()));
  EXPECT_EQ(cancellation.reason_as<Device>(), dynamic_cast<const Device*>(&cancellation.reason()));
  EXPECT_EQ(cancellation.reason_as<solo::CancelReason>(), &cancellation.reason());
  EXPECT_FALSE(cancellation.is<Unplugged>());
  EXPECT_FALSE(solo::Cancelled(Device()).is<Usb>());
}

}  // namespace
