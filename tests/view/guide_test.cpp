#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <string>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace application_state {

using namespace std::chrono_literals;

struct Server {
  solo::Task<> save(int /*id*/, std::string title) {
    co_await solo::sleep(1s);
    if (title.empty()) throw std::runtime_error("a note needs a title");
  }
};

// [notebook]
struct Note {
  std::string title;
};
using Notes = solo::Table<int, Note>;
struct State {
  Notes notes;
};
enum class Op { rename };

class Notebook : public solo::Controller<State> {
 public:
  Notebook(const solo::Init& init, Notes notes, Server& server)
      : Controller(init, {std::move(notes)}), server_(server) {}

  solo::Job<> rename(int id, const std::string& title) {
    const auto save = [=, this](Context<>) { return server_.save(id, title); };
    const auto is_refusal = [](const solo::Failed& why) { return why.is<std::runtime_error>(); };
    const auto job = enqueue({.key = {Op::rename, id}, .is_expected_error = is_refusal}, save);
    return notes_.edit(job, id, [title](Note& note) { note.title = title; });
  }

  solo::Selection<Notes> notes() const { return notes_.shown(); }

 private:
  Server& server_;
  solo::Optimistic<Notes> notes_{state_part(&State::notes)};
};
// [/notebook]

// [sketch]
struct Shapes {
  solo::Table<int, double> widths{{1, 10.0}};
  double zoom = 1;
};

class Sketch : public solo::Controller<Shapes> {
 public:
  explicit Sketch(const solo::Init& init) : Controller(init, {}) {}

  void resize(int id, double width) {  // A whole drag is one step.
    history.update(state_part(&Shapes::widths), {.text = "Resize", .merge_key = id},
                   [=](auto& widths) { widths.set(id, width); });
  }
  void zoom_in() {  // No step.
    external_update([](Shapes& shapes) { shapes.zoom *= 2; });
  }

  const solo::History history{*this, {.limit = 200, .merge_within = 1s}};
};
// [/sketch]

class ApplicationState : public testing::Test {
 public:
  Server server;
  solo::testing::TestLoop loop;
  solo::Owned<Notebook> notebook = solo::make<Notebook>(loop, Notes{{7, {"Plan"}}}, server);
  solo::Owned<Sketch> sketch = solo::make<Sketch>(loop);
};

TEST_F(ApplicationState, a_refused_rename_shows_and_is_taken_back_with_a_banner) {
  bool spinner = false;
  std::string banner;
  // [status]
  const solo::Subscription subscription =
      solo::status_of(*notebook, {Op::rename, 7}).subscribe([&](const solo::JobStatus& status) {
        spinner = status.is_busy();
        banner = status.failure ? status.message() : "";
      });
  // [/status]
  notebook->rename(7, "");
  EXPECT_TRUE(spinner && notebook->notes().value().find(7)->title.empty());
  loop.run();
  EXPECT_FALSE(spinner);
  EXPECT_EQ(banner + " " + notebook->notes().value().find(7)->title, "a note needs a title Plan");
}

TEST_F(ApplicationState, a_drag_is_undone_and_the_zoom_stays) {
  for (const double width : {11, 12}) sketch->resize(1, width);
  sketch->zoom_in();
  // [combine]
  const auto caption = [](const Notes& notes, double zoom) {
    return std::to_string(notes.size()) + " notes at " + std::to_string(int(100 * zoom)) + "%";
  };
  const solo::Selection<std::string> title =
      solo::combine(caption, notebook->notes(), solo::select(*sketch, &Shapes::zoom));
  // [/combine]
  sketch->history.undo();
  EXPECT_EQ(*sketch->current_state()->widths.find(1), 10);
  EXPECT_EQ(title.value(), "1 notes at 200%");
}

}  // namespace application_state
