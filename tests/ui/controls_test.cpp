// What holds for every control, on each kind of tab and in each dialog.
#include "core/base/installation.h"
#include "tests/support/sample_traces.h"
#include "tests/ui/window_fixture.h"

#include <QAbstractButton>
#include <QAbstractSlider>
#include <QAccessible>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QScrollBar>
#include <QTabBar>

#include <set>

namespace wg::test {
namespace {

class Controls : public Window {
protected:
    /// The parts of a compound control go by its name.
    static bool needsName(QWidget& widget) {
        const bool isPart = qobject_cast<QHeaderView*>(&widget) != nullptr ||
                            qobject_cast<QScrollBar*>(&widget) != nullptr || widget.objectName().startsWith("qt_") ||
                            widget.inherits("QTableCornerButton") || widget.inherits("QComboBoxListView") ||
                            qobject_cast<QTabBar*>(widget.parent()) != nullptr ||
                            qobject_cast<QComboBox*>(widget.parent()) != nullptr ||
                            qobject_cast<QLineEdit*>(widget.parent()) != nullptr || widget.isHidden();
        return !isPart && (widget.inherits("QAbstractButton") || widget.inherits("QLineEdit") ||
                           widget.inherits("QComboBox") || widget.inherits("QAbstractSlider") ||
                           widget.inherits("QAbstractSpinBox") || widget.inherits("QAbstractScrollArea"));
    }

    static void expectNames(const QWidget& parent) {
        for (QWidget* widget : parent.findChildren<QWidget*>()) {
            if (needsName(*widget) && widget->accessibleName().isEmpty()) {
                const QAccessibleInterface& reader = *QAccessible::queryAccessibleInterface(widget);
                EXPECT_TRUE(!reader.text(QAccessible::Name).isEmpty() ||
                            !reader.relations(QAccessible::Label).isEmpty())
                    << widget->metaObject()->className() << " in " << widget->parent()->metaObject()->className()
                    << " in " << parent.metaObject()->className();
            }
        }
    }

    static void gatherEntries(const QWidget& menu, std::set<QString>& entries) {
        for (const QAction* action : menu.actions()) {
            entries.insert(action->text());
            if (action->menu() != nullptr) {
                gatherEntries(*action->menu(), entries);
            }
        }
    }

    /// Switches that only choose what a table lists are left out.
    void expectMenuEntries() const {
        std::set<QString> entries{"", "Copy", "In Selected Range"};
        gatherEntries(*window->menuBar(), entries);
        for (const QWidget* widget : window->findChild<QTabWidget*>()->currentWidget()->findChildren<QWidget*>()) {
            for (const QAction* action : widget->actions()) {
                if ((widget->inherits("QToolBar") || widget->inherits("QAbstractItemView")) &&
                    action->actionGroup() == nullptr) {
                    EXPECT_THAT(entries, testing::Contains(action->text())) << action->text().toStdString();
                }
            }
        }
    }

    /// Qt obeys neither of two enabled actions that share a key.
    void expectOneActionAKey() const {
        std::map<QString, std::set<QString>> byKey;
        for (const QAction* title : window->menuBar()->actions()) {
            for (const QAction* action : title->menu()->actions()) {
                for (const QKeySequence& key : action->shortcuts()) {
                    // Pausing is for recordings, and pairing for comparisons.
                    if (action->isEnabled() || key != QKeySequence(Qt::CTRL | Qt::Key_P)) {
                        byKey[key.toString()].insert(action->text());
                    }
                }
            }
        }
        for (const auto& [key, actions] : byKey) {
            EXPECT_EQ(actions.size(), 1U) << key.toStdString();
        }
    }
};

TEST_F(Controls, FitASmallScreenWithTheGpuInViewAlsoInASecondTab) {
    std::string deep;
    for (int thread = 20; thread < 24; ++thread) {
        for (int depth = 0; depth < 7; ++depth) {
            deep += fmt::format(R"({{"ph":"X","cat":"cpu_op","name":"op","pid":1,"tid":{},"ts":{},"dur":{}}},)", thread,
                                1700000000000000 + depth, 400 - 2 * depth);
        }
    }
    window->resize(1366, 700);
    for (const char* file : {"first", "second"}) {
        writeFile(file, pyTorchTrace(deep));
        open(file);
        EXPECT_LT(window->minimumSizeHint().width(), 800);
        EXPECT_LT(pointAt(RowKind::Compute, 0).y(), view().viewport()->height());
    }
}

TEST_F(Controls, KeepLongNamesReadable) {
    const std::string name = std::string(100, 'W') + "_end";
    writeFile("worker0.pt.trace.json", pyTorchTrace(kernelEvent(name, "1700000000000500", "5000")));
    open("worker0.pt.trace.json");
    EXPECT_EQ(window->findChild<QTabWidget*>()->tabText(1), "worker0");
    clickCell(named<QTableView>("Critical path"), 0, 0);
    const QLabel& prediction = named<QLabel>("Prediction");
    EXPECT_THAT(prediction.text().toStdString(), HasSubstr("W_end at 50%"));
    for (const QString& word : prediction.text().split(' ')) {
        EXPECT_LE(prediction.fontMetrics().horizontalAdvance(word), prediction.width());
    }
}

TEST_F(Controls, HaveNamesMenuEntriesAndKeysOfTheirOwn) {
    open(installation::demoSession());
    expectOneActionAKey();
    expectMenuEntries();
    window->compare({{std::vector{installation::demoSession()}, std::vector{installation::tunedDemoSession()}}});
    ui::settle();
    expectOneActionAKey();
    expectMenuEntries();
    expectNames(*window);
    for (const auto& [key, modifiers] : {std::pair<Qt::Key, Qt::KeyboardModifiers>(Qt::Key_N, Qt::ControlModifier),
                                         {Qt::Key_K, Qt::ControlModifier | Qt::ShiftModifier},
                                         {Qt::Key_D, Qt::ControlModifier},
                                         {Qt::Key_F1, {}}}) {
        expectNames(openDialog(key, modifiers));
        press(Qt::Key_Escape);
        activate(*window);
    }
}

} // namespace
} // namespace wg::test
