// Tables, and what views do with them: listings, statuses, optimistic edits and undo.
#include <string>

#include "solo/features.hpp"

namespace bench {
namespace {

struct Photo {
  std::string name;
  long stars = 0;
};
using Photos = solo::Table<int, Photo>;
struct Album {
  Photos photos;
};

class Library : public Subject<Album> {
 public:
  Library(solo::Init init, int rows) : Subject(init) {
    external_update([rows](Album& album) {
      for (int id = 0; id < rows; ++id) album.photos.set(id, {"IMG_" + std::to_string(id)});
    });
  }
  using Subject::external_update;
  using Subject::state_part;
};

void star(Photo& photo) { ++photo.stars; }

/// Ids in an order that no cache can follow.
int scattered(long count, int rows) { return static_cast<int>(count * 7919 % rows); }

/// What a list model does before it tells its toolkit: it counts the rows that it would redraw.
solo::Subscription show(const solo::Selection<Photos>& photos) {
  return photos.subscribe([shown = photos.value()](const Photos& now) mutable {
    for (const solo::TableChange& step : now.changes_since(shown)) {
      tally.results += static_cast<long>(step.count);
    }
    shown = now;
  });
}

/// A round makes `edit(photos, id)` a write for each operation, under a view.
template <class F>
void edit_rounds(Host& host, Meter& meter, int rows, F edit) {
  const auto library = solo::make<Library>(host.loop, rows);
  const auto view = show(solo::select(*library, &Album::photos));
  for (long edits = 0; meter.next_round();) {
    for (; tally.bodies < meter.size(); ++tally.bodies) {
      library->external_update([&](Album& album) { edit(album.photos, scattered(++edits, rows)); });
    }
  }
}

template <int rows>
void changed_row(Host& host, Meter& meter) {
  edit_rounds(host, meter, rows, [](Photos& photos, int id) { photos.update(id, star); });
}

template <int rows>
void moved_row(Host& host, Meter& meter) {
  edit_rounds(host, meter, rows, [](Photos& photos, int id) {
    photos.move(id, (*photos.position_of(id) + rows / 3) % rows);
  });
}

void filled_table(Host& /*host*/, Meter& meter) {
  while (meter.next_round()) {
    Photos photos;
    for (; tally.bodies < meter.size(); ++tally.bodies)
      photos.set(static_cast<int>(tally.bodies), {});
    tally.results += static_cast<long>(photos.size());
  }
}

/// Per row: a search hides every other one, and the view lists that.
void filtered_table(Host& host, Meter& meter) {
  const Photos all = solo::make<Library>(host.loop, meter.size())->current_state()->photos;
  while (meter.next_round()) {
    const Photos found =
        all.filtered([](const auto& /*entry*/) { return ++tally.bodies % 2 == 0; });
    tally.results += static_cast<long>(found.size() + found.changes_since(all).size());
  }
}

/// All of a round's edits are pending before the first is confirmed.
void optimistic_edits(Host& host, Meter& meter) {
  constexpr int rows = 50'000;
  const auto library = solo::make<Library>(host.loop, rows);
  const solo::Optimistic photos(library->state_part(&Album::photos));
  const auto view = photos.shown().subscribe([] {});
  long edits = 0;
  submit_rounds(host, meter, [&](int) {
    return photos.edit(library->enqueue(counted_body), scattered(++edits, rows), star);
  });
}

void undone_edits(Host& host, Meter& meter) {
  constexpr int rows = 50'000;
  const auto library = solo::make<Library>(host.loop, rows);
  const auto part = library->state_part(&Album::photos);
  const solo::History history(*library, {.limit = static_cast<std::size_t>(meter.size())});
  while (meter.next_round()) {
    for (; tally.bodies < meter.size(); ++tally.bodies) {
      history.update(part, {},
                     [](Photos& photos) { photos.update(scattered(tally.bodies, rows), star); });
    }
    while (history.undo()) ++tally.results;
  }
}

void watched_jobs(Host& host, Meter& meter) {
  const auto subject = solo::make<Subject<>>(host.loop);
  solo::SubscriptionSet spinners;
  for (int key = 0; key < meter.size(); ++key) {
    spinners.add(solo::status_of(*subject, key).subscribe([](const solo::JobStatus& status) {
      if (status.phase == solo::JobStatus::Phase::done) ++tally.results;
    }));
  }
  while (meter.next_round()) {
    for (int key = 0; key < meter.size(); ++key) subject->enqueue({.key = key}, counted_body);
    host.run_until_idle();
  }
}

void combined_selections(Host& host, Meter& meter) {
  const auto left = solo::make<Subject<>>(host.loop);
  const auto right = solo::make<Subject<>>(host.loop);
  const auto sum = solo::combine(std::plus(), solo::select(*left, std::identity()),
                                 solo::select(*right, std::identity()));
  const auto subscription = sum.subscribe([] { ++tally.results; });
  for (int writes = 0; meter.next_round();) {
    for (; tally.bodies < meter.size(); ++tally.bodies) left->external_set_state(++writes);
  }
}

void add_view(const char* name, const char* description, void (*workload)(Host&, Meter&),
              int size = 1000) {
  add({.name = name, .description = description, .size = size, .rounds = 5, .table = "Features"},
      "solo", on_host(with_event_loop, workload));
}

const Registration registration([] {
  add_view("table-change@500", "one changed row reaches a view", changed_row<500>);
  add_view("table-change@50000", "one changed row reaches a view", changed_row<50'000>);
  add_view("table-move@500", "one moved row reaches a view", moved_row<500>);
  add_view("table-move@50000", "one moved row reaches a view", moved_row<50'000>);
  add_view("table-fill@50000", "append a row", filled_table, 50'000);
  add_view("table-filter@50000", "filter and list the changes, per row", filtered_table, 50'000);
  add_view("optimistic@20", "an edit of a row of 50,000, with its job", optimistic_edits, 20);
  add_view("optimistic@2000", "an edit of a row of 50,000, with its job", optimistic_edits, 2000);
  add_view("undo@1000", "an edit of a row of 50,000, and its undo", undone_edits);
  add_view("status@10", "a job whose key has a spinner", watched_jobs, 10);
  add_view("status@10000", "a job whose key has a spinner", watched_jobs, 10'000);
  add_view("combine@1000", "a write under a selection of two controllers", combined_selections);
});

}  // namespace
}  // namespace bench
