// Reads the names and the records of bases that the Itanium C++ ABI lays down, in its sections
// 5.1 and 2.9.5. Every compiler but Microsoft's, and those that imitate it, follows that ABI.

#include "solo/loop/detail/rtti.hpp"

#ifndef _MSC_VER

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstring>
#include <string_view>

namespace solo::detail {
namespace {

/// Whether a mangled name mentions the inside of a function, which is written with a `Z` that is
/// not part of an identifier.
bool mentions_function_scope(std::string_view name) noexcept {
  constexpr std::string_view digits = "0123456789";
  const auto skip = [&name](std::size_t count) {
    name.remove_prefix(std::min(count, name.size()));
  };
  while (name.size() > 1 && name[0] != 'Z') {
    std::size_t length = 0;
    const char* const after = std::from_chars(name.data(), name.data() + name.size(), length).ptr;
    if (after != name.data()) {
      // An identifier, after its length.
      skip(static_cast<std::size_t>(after - name.data()));
      skip(length);
    } else if (name[0] == 'L' && name[1] >= 'a' && name[1] <= 'z') {
      // A number, as in `Li12E`.
      skip(name.find('E'));
    } else if ((name[0] == 'S' || name[0] == 'A') && digits.find(name[1]) != digits.npos) {
      // A back-reference or the bound of an array, as in `S2_` and `A12_`.
      skip(name.find('_'));
    } else {
      skip(1);
    }
  }
  return name.starts_with('Z');
}

/// Whether another file could give the same name to another type. Clang calls a type that has no
/// name `$_0`.
bool is_local_name(std::string_view name) noexcept {
  return name.find("_GLOBAL__N") != name.npos || name.find("$_") != name.npos ||
         (name.find('Z') != name.npos && mentions_function_scope(name));
}

template <class T>
T read_at(const void* base, std::ptrdiff_t offset) noexcept {
  T value;
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(base) + offset, sizeof(T));
  return value;
}

/// What follows the `type_info` of a class with any bases but a single plain one.
struct BaseList {
  unsigned flags;
  unsigned count;
};

/// `count` of these follow that.
struct BaseRecord {
  bool is_public() const noexcept { return (place & 2) != 0; }
  const void* within(const void* derived) const noexcept {
    const bool is_virtual = (place & 1) != 0;
    std::ptrdiff_t offset = place >> 8;
    if (is_virtual) offset = read_at<std::ptrdiff_t>(read_at<const void*>(derived, 0), offset);
    return static_cast<const char*>(derived) + offset;
  }

  const std::type_info* type;
  std::ptrdiff_t place;
};

/// A walk over an object and its bases, for the one part of a given class.
class PartSearch {
 public:
  explicit PartSearch(const std::type_info& wanted) noexcept : wanted_(wanted) {}

  void visit(const void* object, const std::type_info& type, bool is_public) noexcept {
    if (same_type(type, wanted_)) return note(object, is_public);
    const void* const rest = &type + 1;
    const std::string_view kind = typeid(type).name();
    if (kind == "N10__cxxabiv120__si_class_type_infoE") {
      visit(object, *read_at<const std::type_info*>(rest, 0), is_public);
    } else if (kind == "N10__cxxabiv121__vmi_class_type_infoE") {
      const unsigned count = read_at<BaseList>(rest, 0).count;
      for (std::size_t index = 0; index < count; ++index) {
        const std::size_t offset = sizeof(BaseList) + index * sizeof(BaseRecord);
        const auto base = read_at<BaseRecord>(rest, static_cast<std::ptrdiff_t>(offset));
        visit(base.within(object), *base.type, is_public && base.is_public());
      }
    }
  }

  const void* part() const noexcept { return is_ambiguous_ ? nullptr : found_; }
  const void* public_part() const noexcept { return is_public_ ? part() : nullptr; }

 private:
  void note(const void* object, bool is_public) noexcept {
    if (found_ != nullptr && found_ != object) is_ambiguous_ = true;
    found_ = object;
    is_public_ = is_public_ || is_public;
  }

  const std::type_info& wanted_;
  const void* found_ = nullptr;
  bool is_ambiguous_ = false;
  bool is_public_ = false;
};

const std::type_info& type_thrown(const std::exception_ptr& error) noexcept {
#ifdef __GLIBCXX__
  return *error.__cxa_exception_type();
#else
  try {
    std::rethrow_exception(error);
  } catch (...) {
    return *abi::__cxa_current_exception_type();
  }
#endif
}

}  // namespace

bool name_one_type(const std::type_info& a, const std::type_info& b) noexcept {
#ifdef __GLIBCXX__
  // This also heeds the mark that GCC puts on its local types.
  if (a != b) return false;
#else
  if (std::strcmp(a.name(), b.name()) != 0) return false;
#endif
  return !is_local_name(a.name());
}

const void* find_part(const void* whole, const std::type_info& type,
                      const std::type_info& wanted) noexcept {
  PartSearch search(wanted);
  search.visit(whole, type, true);
  return search.part();
}

const void* find_thrown(const std::exception_ptr& error, const std::type_info& wanted) noexcept {
  // In libstdc++ and libc++ alike, it holds the address of the thrown object and nothing else.
  static_assert(sizeof(error) == sizeof(void*));
  PartSearch search(wanted);
  search.visit(read_at<const void*>(&error, 0), type_thrown(error), true);
  return search.public_part();
}

}  // namespace solo::detail

#endif
