#include <QAbstractItemModelTester>
#include <QAction>
#include <QItemSelectionModel>
#include <QListView>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <algorithm>
#include <random>
#include <vector>

#include "qt/fixture.hpp"

namespace model_test {

using namespace qt_fixture;
using Rows = solo::Table<int, int>;

class Numbers : public solo::Controller<Rows> {
 public:
  explicit Numbers(solo::Init init) : Controller(init, {}) {}
  using Controller::external_update;
};

class ModelTest : public QtTest {
 public:
  ModelTest() {
    model.add_column("Id", [](int id, int /*row*/) { return id; });
    model.add_column("Value", std::identity());
  }
  void fill(int count) {
    numbers->external_update([count](Rows& rows) {
      for (int id = 0; id < count; ++id) rows.set(id, id);
    });
  }
  void log_signals() {
    const auto log_range = [this](auto signal, const char* name) {
      QObject::connect(&model, signal, &model, [=, this](const QModelIndex&, int first, int last) {
        log(QString("%1 %2-%3").arg(name).arg(first).arg(last).toStdString());
      });
    };
    log_range(&QAbstractItemModel::rowsInserted, "inserted");
    log_range(&QAbstractItemModel::rowsRemoved, "removed");
    log_range(&QAbstractItemModel::rowsMoved, "moved");
    QObject::connect(&model, &QAbstractItemModel::dataChanged, &model,
                     [this](QModelIndex cell) { log("changed " + std::to_string(cell.row())); });
    QObject::connect(&model, &QAbstractItemModel::layoutChanged, &model, [this] { log("layout"); });
    QObject::connect(&model, &QAbstractItemModel::modelReset, &model, [this] { log("reset"); });
  }
  static std::vector<int> column(const QAbstractItemModel& shown, int number) {
    std::vector<int> cells;
    cells.reserve(static_cast<std::size_t>(shown.rowCount()));
    for (int row = 0; row < shown.rowCount(); ++row) {
      cells.push_back(shown.index(row, number).data().toInt());
    }
    return cells;
  }

  solo::Owned<Numbers> numbers = solo::make<Numbers>(loop);
  solo::TableModel<int, int> model{solo::select(*numbers, std::identity())};
};

TEST_F(ModelTest, tells_exactly_which_rows_a_write_touched) {
  log_signals();
  fill(100);
  numbers->external_update([](Rows& rows) { rows.set(40, -1); });
  numbers->external_update([](Rows& rows) { rows.move(10, 70); });
  numbers->external_update([](Rows& rows) {
    rows.erase(2);
    rows.erase(3);
    rows.insert(0, 100, 0);
  });
  numbers->external_update([](Rows& /*rows*/) {});
  EXPECT_EQ(log.take(), "inserted 0-99, changed 40, moved 10-10, removed 2-3, inserted 0-0");
}

TEST_F(ModelTest, random_writes_satisfy_qts_tester_a_proxy_and_persistent_indexes) {
  QSortFilterProxyModel proxy;
  proxy.setSourceModel(&model);
  proxy.setFilterKeyColumn(1);
  proxy.setFilterRegularExpression("[02468]$");
  proxy.sort(1);
  const QAbstractItemModelTester of_model(&model,
                                          QAbstractItemModelTester::FailureReportingMode::Warning);
  const QAbstractItemModelTester of_proxy(&proxy,
                                          QAbstractItemModelTester::FailureReportingMode::Warning);
  std::mt19937 random(7);
  const auto below = [&](std::size_t limit) { return random() % limit; };
  int next_id = 40;
  fill(next_id);
  for (int round = 0; round < 60; ++round) {
    const QPersistentModelIndex followed = model.index(static_cast<int>(below(20)), 1);
    const int followed_id = model.entry(followed).id;
    numbers->external_update([&](Rows& rows) {
      for (std::size_t edits = below(6); edits > 0; --edits) {
        const int id = rows.at(below(rows.size())).id;
        const int value = static_cast<int>(below(1000));
        const std::size_t edit = below(4);
        if (edit == 0) rows.insert(below(rows.size() + 1), next_id++, value);
        if (edit == 1 && rows.size() > 20) rows.erase(id);
        if (edit == 2) rows.move(id, below(rows.size()));
        if (edit == 3) rows.set(id, value);
      }
      if (round % 10 != 9) return;
      rows = rows.sorted(
          [&](auto& a, auto& b) { return round % 20 == 9 ? a.row > b.row : a.row < b.row; });
    });
    const auto rows = numbers->current_state();
    std::vector<int> ids;
    std::vector<int> even;
    for (const auto& [id, value] : *rows) {
      ids.push_back(id);
      if (value % 2 == 0) even.push_back(value);
    }
    std::ranges::sort(even);
    ASSERT_EQ(column(model, 0), ids);
    ASSERT_EQ(column(proxy, 1), even);
    ASSERT_EQ(followed.isValid(), rows->contains(followed_id));
    if (followed.isValid()) {
      ASSERT_EQ(model.entry(followed).id, followed_id);
    }
    ASSERT_EQ(model.entry(proxy.index(0, 0)).row, even[0]);
  }
}

TEST_F(ModelTest, a_view_keeps_its_selection_and_scroll_position) {
  fill(500);
  QListView view;
  view.setModel(&model);
  view.show();
  view.setCurrentIndex(model.index(300, 0));
  view.scrollTo(view.currentIndex());
  const int scrolled = view.verticalScrollBar()->value();
  ASSERT_GT(scrolled, 0);
  log_signals();
  numbers->external_update([](Rows& rows) { rows.erase(499); });
  QCoreApplication::processEvents();
  EXPECT_EQ(view.verticalScrollBar()->value(), scrolled);
  numbers->external_update(
      [](Rows& rows) { rows = rows.sorted([](auto& a, auto& b) { return a.id > b.id; }); });
  EXPECT_EQ(view.selectionModel()->selectedIndexes(), QModelIndexList{model.index(198, 0)});
  EXPECT_EQ(log.take(), "removed 499-499, layout");
}

TEST_F(ModelTest, a_view_may_write_the_state_from_a_signal) {
  const QAbstractItemModelTester tester(&model,
                                        QAbstractItemModelTester::FailureReportingMode::Warning);
  QObject::connect(&model, &QAbstractItemModel::rowsAboutToBeInserted, &model,
                   [this] { numbers->external_update([](Rows& rows) { rows.erase(0); }); });
  fill(3);
  EXPECT_EQ(column(model, 0), (std::vector{1, 2}));
  numbers.reset();
  EXPECT_EQ(model.rowCount(), 2);
}

TEST_F(ModelTest, roles_have_names_and_a_cell_that_throws_is_reported) {
  fill(1);
  const int text = model.add_role("text", [](int /*row*/) { return std::string("été"); });
  model.set_role(1, Qt::ToolTipRole, [](int /*row*/) -> int { throw support::Boom(); });
  EXPECT_EQ(model.roleNames().value(text), "text");
  EXPECT_EQ(model.index(0, 0).data(text), "été");
  EXPECT_EQ(model.headerData(1, Qt::Horizontal), "Value");
  EXPECT_FALSE(model.index(0, 1).data(Qt::ToolTipRole).isValid());
  EXPECT_EQ(log.take(), "uncaught error: boom");
  EXPECT_THROW(model.add_role("text", std::identity()), solo::ArgumentError);
  EXPECT_THROW(model.entry({}), solo::ArgumentError);
}

class Editor : public solo::Controller<int> {
 public:
  explicit Editor(solo::Init init) : Controller(init, 0) {}

  void set(int value) {
    history.update(state_part(), {.text = std::to_string(value)}, [&](int& now) { now = value; });
  }

  solo::History history{*this, {.limit = 3}};
};

class UndoTest : public QtTest {
 public:
  /// The commands, with a bar at the stack's index, and then the state.
  std::string shown() const {
    QString text;
    for (int step = 0; step < stack->count(); ++step) text += stack->text(step);
    return text.insert(stack->index(), '|').toStdString() + "=" +
           std::to_string(*editor->current_state());
  }

  solo::Owned<Editor> editor = solo::make<Editor>(loop);
  std::unique_ptr<QUndoStack> stack = std::make_unique<solo::UndoStack>(editor->history);
};

TEST_F(UndoTest, the_stack_and_the_history_follow_each_other) {
  // [undo]
  stack = std::make_unique<solo::UndoStack>(editor->history);
  QAction* const undo = stack->createUndoAction(stack.get());
  // [/undo]
  EXPECT_FALSE(undo->isEnabled());
  for (const int value : {1, 2, 3, 4}) editor->set(value);
  EXPECT_EQ(shown(), "234|=4");
  EXPECT_EQ(undo->text(), "Undo 4");
  undo->trigger();
  EXPECT_EQ(shown(), "23|4=3");
  stack->setIndex(0);
  EXPECT_EQ(shown(), "|234=1");
  editor->history.redo();
  EXPECT_EQ(shown(), "2|34=2");
  editor->set(3);
  EXPECT_EQ(shown(), "23|=3");
  stack.reset();
  EXPECT_EQ(*editor->current_state(), 3);
}

TEST_F(UndoTest, cleanness_and_clearing_pass_both_ways_and_a_pushed_command_is_refused) {
  editor->set(1);
  EXPECT_FALSE(stack->isClean());
  stack->setClean();
  EXPECT_TRUE(editor->history.state().value().is_clean());
  editor->set(2);
  editor->history.mark_clean();
  EXPECT_EQ(stack->cleanIndex(), 2);
  stack->push(new QUndoCommand("foreign"));
  EXPECT_EQ(shown(), "12|=2");
  EXPECT_TRUE(log.take().starts_with("uncaught error: a command was pushed"));
  stack->clear();
  EXPECT_EQ(shown(), "|=2");
  EXPECT_FALSE(editor->history.state().value().can_undo());
}

}  // namespace model_test
