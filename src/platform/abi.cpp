#include "platform/abi.hpp"

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <typeinfo>

#include "solo/loop/detail/rtti.hpp"
#include "solo/loop/detail/text.hpp"

#ifdef _MSC_VER
#include "platform/windows.hpp"
/// The runtime's pointer to the record of the exception being handled.
extern "C" void** __cdecl __current_exception();
#else
#include <cxxabi.h>
#endif

namespace solo::detail {

#ifdef _MSC_VER

namespace {

const std::byte* thrown_object(const void* record) noexcept {
  return reinterpret_cast<const std::byte*>(
      static_cast<const EXCEPTION_RECORD*>(record)->ExceptionInformation[1]);
}

}  // namespace

std::string full_name(const std::type_info& type) { return without_type_keywords(type.name()); }

std::string current_exception_name() {
  try {
    throw;
  } catch (const std::exception& error) {
    return full_name(typeid(error));
  } catch (...) {
    return "unknown";
  }
}

const void* lasting_part(const std::exception_ptr& error, const void* caught) noexcept {
  // An exception_ptr is laid out as a shared_ptr to the record.
  const void* record = nullptr;
  std::memcpy(&record, &error, sizeof(record));
  const std::ptrdiff_t offset =
      static_cast<const std::byte*>(caught) - thrown_object(*__current_exception());
  return thrown_object(record) + offset;
}

bool is_same_error(const std::exception_ptr& caught, const std::exception_ptr& thrown) noexcept {
  if (caught == thrown) return true;
  const auto* const copy = thrown_as<std::exception>(caught);
  const auto* const original = thrown_as<std::exception>(thrown);
  return copy != nullptr && original != nullptr && typeid(*copy) == typeid(*original) &&
         std::strcmp(copy->what(), original->what()) == 0;
}

#else

std::string full_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

std::string current_exception_name() { return full_name(*abi::__cxa_current_exception_type()); }

bool is_same_error(const std::exception_ptr& caught, const std::exception_ptr& thrown) noexcept {
  return caught == thrown;
}

#endif

}  // namespace solo::detail
