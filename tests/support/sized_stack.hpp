#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <pthread.h>
#endif

namespace support {

/// Calls `work` on a thread of the system's own making, with that much stack, and waits for it.
inline void run_on_stack_of(std::size_t bytes, std::function<void()> work) {
#ifdef _WIN32
  const auto run = [](void* erased) -> DWORD {
    (*static_cast<decltype(work)*>(erased))();
    return 0;
  };
  const HANDLE thread =
      ::CreateThread(nullptr, bytes, run, &work, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  ASSERT_NE(thread, nullptr);
  ::WaitForSingleObject(thread, INFINITE);
  ::CloseHandle(thread);
#else
  const auto run = [](void* erased) -> void* {
    (*static_cast<decltype(work)*>(erased))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, bytes), 0);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
#endif
}

}  // namespace support
