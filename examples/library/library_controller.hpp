#pragma once

#include <solo/qt.hpp>

#include "photo.hpp"
#include "photo_store.hpp"

namespace solo_library {

struct State {
  /// As they are on the disk.
  Photos photos{};
  /// Why the latest edit that failed did so, until the user has read it.
  QString problem{};
};

/// The photos of a folder. An edit shows at once, is saved in its turn, and is taken back if that
/// fails.
class LibraryController : public solo::Controller<State> {
 public:
  enum class Op { scan, edit };

  LibraryController(solo::Init init, const QString& folder);

  void scan();
  solo::Job<> set_starred(PhotoId id, bool starred);
  solo::Job<> rename(PhotoId id, const QString& name);
  /// Removes the photo if the user accepts the dialog.
  void remove_if_confirmed(PhotoId id, QObject* dialog);
  void dismiss_problem();

  /// Asking again for one that has become visible moves it ahead.
  void want_thumbnail(PhotoId id, bool is_visible);
  void forget_thumbnail(PhotoId id);

  /// The photos with the edits that are not saved yet.
  solo::Selection<Photos> shown() const { return photos_.shown(); }
  solo::History history() const { return history_; }

 private:
  /// Queues a call of the store, which is given the name that the file has by then.
  solo::Job<> save(PhotoId id, solo::Callback<void(const QString&)> write);

  PhotoStore store_;
  solo::Lane<State> thumbnails_ = pool("thumbnails", 4);
  solo::Lane<State> questions_ = lane("questions");
  solo::Optimistic<Photos> photos_{state_part(&State::photos)};
  solo::History history_{*this, {.limit = 100}};
};

}  // namespace solo_library
