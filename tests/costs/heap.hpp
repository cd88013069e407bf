#pragma once

#include <cstddef>

// Watches and limits the heap. For one thread.
namespace heap {

/// The bytes that are allocated now.
std::size_t live_bytes();

/// While it lives, the heap serves `allowed` more requests and then fails them all. Solo's
/// recycled blocks are taken out of use meanwhile, so that its requests reach the heap.
class Shortage {
 public:
  explicit Shortage(int allowed);
  Shortage(const Shortage&) = delete;
  ~Shortage();

 private:
  struct Hoarded;
  Hoarded* hoard_ = nullptr;
};

}  // namespace heap
