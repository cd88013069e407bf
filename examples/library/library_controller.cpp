#include "library_controller.hpp"

#include <QPointer>
#include <optional>
#include <utility>

#include "store_error.hpp"

namespace solo_library {
namespace {

Photo photo_in(const Photos& photos, PhotoId id) {
  const Photo* const photo = photos.find(id);
  if (photo == nullptr) throw StoreError("That photo is no longer in the library");
  return *photo;
}

std::optional<State> with_problem(const State& state, const solo::Failed& failure) {
  return State{state.photos, QString::fromStdString(failure.message())};
}

}  // namespace

LibraryController::LibraryController(solo::Init init, const QString& folder)
    : Controller(init, {}), store_(folder) {}

void LibraryController::scan() {
  enqueue({.key = Op::scan, .is_expected_error = is_store_error},
          [this](Context<> ctx) -> solo::Task<> {
            const Photos found = co_await ctx.offload(
                [this](const std::stop_token& stop) { return store_.scan(stop); });
            ctx.update([&](State& state) { state.photos = found; });
          });
}

solo::Job<> LibraryController::save(PhotoId id, solo::Callback<void(const QString&)> write) {
  return enqueue({.key = Op::edit, .if_failed = with_problem, .is_expected_error = is_store_error},
                 [id, write = std::move(write)](Context<> ctx) -> solo::Task<> {
                   const QString name = photo_in(ctx.state()->photos, id).name;
                   co_await ctx.offload([&] { write(name); });
                 });
}

solo::Job<> LibraryController::set_starred(PhotoId id, bool starred) {
  history_.record(
      {.text = starred ? "star" : "unstar"}, [=, this] { set_starred(id, !starred); },
      [=, this] { set_starred(id, starred); });
  const auto job = save(id, [=, this](const QString& name) { store_.set_starred(name, starred); });
  return photos_.edit(job, id, [starred](Photo& photo) { photo.starred = starred; });
}

solo::Job<> LibraryController::rename(PhotoId id, const QString& name) {
  if (const Photos now = photos_.value(); now.contains(id)) {
    history_.record(
        {.text = "rename"}, [this, id, old = now.find(id)->name] { rename(id, old); },
        [=, this] { rename(id, name); });
  }
  const auto job = save(id, [=, this](const QString& old) { store_.rename(old, name); });
  return photos_.edit(job, id, [name](Photo& photo) { photo.name = name; });
}

void LibraryController::remove_if_confirmed(PhotoId id, QObject* dialog) {
  // It has a lane of its own, so that edits are saved while the user thinks.
  questions_.enqueue([this, id, dialog = QPointer(dialog)](Context<> /*ctx*/) -> solo::Task<> {
    if (co_await solo::ask(dialog) == 0) co_return;
    photos_.edit(save(id, [this](const QString& name) { store_.remove(name); }),
                 [id](Photos& photos) { photos.erase(id); });
  });
}

void LibraryController::dismiss_problem() {
  external_update([](State& state) { state.problem.clear(); });
}

void LibraryController::want_thumbnail(PhotoId id, bool is_visible) {
  thumbnails_.enqueue({.key = id,
                       .policy = solo::Policy::droppable,
                       .priority = is_visible ? 1 : 0,
                       .is_expected_error = is_store_error},
                      [this, id](Context<> ctx) -> solo::Task<> {
                        const Photo photo = photo_in(ctx.state()->photos, id);
                        if (!photo.thumbnail.isEmpty()) co_return;
                        const QUrl url = co_await ctx.offload(
                            [&] { return store_.make_thumbnail(id, photo.name); });
                        ctx.update([&](State& state) {
                          state.photos.update(id, [&](Photo& row) { row.thumbnail = url; });
                        });
                      });
}

void LibraryController::forget_thumbnail(PhotoId id) {
  thumbnails_.queue().remove_where(solo::has_key(id));
}

}  // namespace solo_library
