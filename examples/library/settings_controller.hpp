#pragma once

#include <algorithm>
#include <chrono>
#include <solo/qt.hpp>
#include <utility>

#include "settings_file.hpp"
#include "store_error.hpp"

namespace solo_library {

/// Holds the settings. Its one queue puts each change after the load, and the save after them all.
class SettingsController : public solo::Controller<Settings> {
 public:
  enum class Op { load, save };

  SettingsController(solo::Init init, QString path)
      : Controller(init, {}), path_(std::move(path)) {}

  void load() {
    enqueue({.key = Op::load, .is_expected_error = is_store_error},
            [this](Context<> ctx) -> solo::Task<> {
              ctx.set_state(co_await ctx.offload([this] { return read_settings(path_); }));
              is_file_ours_ = true;
            });
  }

  void save() {
    typed_.flush();
    enqueue({.key = Op::save}, [this](Context<> ctx) -> solo::Task<> {
      if (!is_file_ours_) co_return;  // Its owner may yet mend a damaged one.
      const Settings settings = *ctx.state();
      co_await ctx.offload([&] { write_settings(path_, settings); });
    });
  }

  /// The search follows once the typing has paused.
  void type(QString text) { typed_.add(std::move(text)); }

  void set_tile_size(int size) {
    enqueue([size](Context<> ctx) {
      ctx.update([size](Settings& settings) {
        settings.tile_size = std::clamp(size, Settings::smallest_tile, Settings::largest_tile);
      });
    });
  }

 private:
  QString path_;
  bool is_file_ours_ = false;
  solo::Accumulator<QString> typed_ = accumulate<QString>(
      {.timing = solo::debounce(std::chrono::milliseconds(120))},
      [](const QString& /*earlier*/, QString latest) { return latest; },
      [](Context<> ctx, const QString& text) {
        ctx.update([&](Settings& settings) { settings.search = text; });
      });
};

}  // namespace solo_library
