#pragma once

#include <memory>
#include <typeinfo>

#include "solo/export.hpp"
#include "solo/loop/detail/ref.hpp"
#include "solo/loop/detail/rtti.hpp"

// The values of `JobLocal`s. A job has a table of them that never changes, which its children
// share.

namespace solo::detail {

class JobCore;

/// The type is part of it, since another `JobLocal` may come to have the same address.
struct LocalName {
  bool operator==(const LocalName& other) const noexcept {
    return address == other.address && same_type(*type, *other.type);
  }

  const void* address;
  const std::type_info* type;
};

SOLO_API void set_local(JobCore& job, LocalName name, std::shared_ptr<const void> value);
SOLO_API const void* find_local(LocalName name) noexcept;

/// The table of the job that is running, if it has one.
SOLO_API Ref<Counted> running_locals() noexcept;

/// Has this thread, outside any job, see a table that its loop's thread keeps alive.
class SOLO_API BorrowedLocals : Pinned {
 public:
  explicit BorrowedLocals(const Counted* table) noexcept;
  ~BorrowedLocals();

 private:
  const Counted* outer_;
};

}  // namespace solo::detail
