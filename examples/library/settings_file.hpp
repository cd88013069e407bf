#pragma once

#include <QString>

namespace solo_library {

/// What is kept from one run to the next.
struct Settings {
  static constexpr int smallest_tile = 120;
  static constexpr int largest_tile = 280;

  QString search{};
  int tile_size = 180;
};

/// The defaults if there is no such file. One that cannot be read is a `StoreError`.
Settings read_settings(const QString& path);
/// Replaces the file in one step, or throws `StoreError` and leaves it as it was.
void write_settings(const QString& path, const Settings& settings);

}  // namespace solo_library
