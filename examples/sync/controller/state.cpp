#include "controller/state.hpp"

#include <algorithm>
#include <functional>
#include <ostream>
#include <utility>

namespace solo_sync {
namespace {

template <typename Operation>
void count(Totals& totals, const FileStatus& file, Operation apply) {
  const std::uint64_t size = file.entry->size;
  const std::uint64_t left = file.is_over() ? 0 : size - std::min(size, file.sent);
  totals.files = apply(totals.files, 1U);
  totals.copied = apply(totals.copied, file.phase == Phase::copied);
  totals.failed = apply(totals.failed, file.phase == Phase::failed);
  totals.cancelled = apply(totals.cancelled, file.phase == Phase::cancelled);
  totals.bytes = apply(totals.bytes, size);
  totals.bytes_left = apply(totals.bytes_left, left);
}

}  // namespace

double Totals::fraction() const {
  // Even an empty file takes time, so each one weighs something.
  constexpr std::uint64_t weight = 32 << 10;
  if (files == 0) return 0;
  return 1 - static_cast<double>(bytes_left + weight * files_left()) /
                 static_cast<double>(bytes + weight * files);
}

void Totals::add(const FileStatus& file) { count(*this, file, std::plus<>()); }

void Totals::remove(const FileStatus& file) { count(*this, file, std::minus<>()); }

void State::put(FileStatus file) {
  if (const FileStatus* const former = files.find(file.id)) totals.remove(*former);
  totals.add(file);
  files.set(file.id, file);
  changed = std::move(file);
}

std::ostream& operator<<(std::ostream& out, const State& state) {
  return out << state.totals.files_left() << " of " << state.totals.files << " left"
             << (state.paused ? ", paused" : "");
}

}  // namespace solo_sync
