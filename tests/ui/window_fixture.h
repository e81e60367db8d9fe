#pragma once

#include "tests/support/harness.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/shell/main_window.h"
#include "ui/shell/settle.h"
#include "ui/timeline/timeline_view.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QSettings>
#include <QTableView>
#include <QTextBrowser>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <QtWidgets/qtestsupport_widgets.h>

namespace wg::test {

/// The real window, driven by input events.
class Window : public testing::Test {
protected:
    static constexpr int kPatienceMs = 60'000;

    Window() {
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, qEnvironmentVariable("XDG_CONFIG_HOME"));
        theme.emplace();
        restart();
    }

    void restart() {
        if (window) {
            window->close();
        }
        window.emplace().resize(1500, 900);
        window->show();
        activate(*window);
    }

    static void activate(QWidget& widget) {
        widget.activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&widget));
    }

    void open(const fs::path& file) {
        window->open(ui::qs(file));
        ui::settle();
        for (QTableView* table : tab().findChildren<QTableView*>()) {
            new QAbstractItemModelTester(table->model(), QAbstractItemModelTester::FailureReportingMode::Fatal, table);
        }
    }

    [[nodiscard]] ui::SessionTab& tab() const { return *window->currentSession(); }
    [[nodiscard]] ui::Document& document() const { return *tab().document(); }
    [[nodiscard]] ui::TimelineView& view() const { return *tab().findChild<ui::TimelineView*>(); }
    [[nodiscard]] ui::TimelineScene& scene() const { return view().scene(); }

    /// By its accessible name.
    template <typename Widget>
    Widget& named(const QString& name, QWidget* parent = nullptr) const {
        for (Widget* widget : (parent != nullptr ? *parent : tab()).findChildren<Widget*>()) {
            if (widget->accessibleName() == name) {
                return *widget;
            }
        }
        throw Error("No widget is named {}", name.toStdString());
    }

    /// Sends the key to whatever has the focus, through the shortcut map, without waiting for what it starts.
    static void tap(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(QApplication::focusWindow(), key, modifiers);
    }
    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        tap(key, modifiers);
        ui::settle();
    }
    static void type(const QString& text) { QTest::keyClicks(QApplication::focusWidget(), text); }

    static QWidget& openDialog(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier) {
        press(key, modifiers);
        activate(*QApplication::activeModalWidget());
        return *QApplication::activeModalWidget();
    }

    /// Types a path into the file dialog that the key opens.
    void chooseFile(Qt::Key key, const fs::path& path, Qt::KeyboardModifiers modifiers = Qt::ControlModifier) {
        press(key, modifiers);
        answerFileDialog(path);
    }
    void answerFileDialog(const fs::path& path) {
        activate(*QApplication::activeModalWidget());
        press(Qt::Key_A, Qt::ControlModifier);
        type(ui::qs(fs::absolute(path)));
        // To the field itself, past the list of completions.
        QTest::keyClick(QApplication::activeModalWidget()->focusWidget(), Qt::Key_Return);
        ui::settle();
        if (QApplication::activeModalWidget() == nullptr) {
            activate(*window);
        }
    }

    void click(QPoint point) const {
        view().setFocus();
        QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, point);
        ui::settle();
    }
    static void clickCell(QTableView& table, int row, int column) {
        table.setFocus();
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          table.visualRect(table.model()->index(row, column)).center());
        ui::settle();
    }
    static void follow(const QString& link, QTextBrowser& sheet) {
        const QTextCursor found = sheet.document()->find(link);
        ASSERT_FALSE(found.isNull()) << link.toStdString();
        QTest::mouseClick(sheet.viewport(), Qt::LeftButton, {}, sheet.cursorRect(found).center() - QPoint(6, 0));
        ui::settle();
    }
    static void drag(QWidget& widget, QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton) {
        QTest::mousePress(&widget, button, {}, from);
        QTest::mouseMove(&widget, to);
        QTest::mouseRelease(&widget, button, {}, to);
        ui::settle();
    }

    /// The first row of that kind.
    [[nodiscard]] std::size_t nodeOf(RowKind kind) const {
        const std::vector<Row>& rows = document().session().index.rows;
        return scene().rows().nodeOf(static_cast<RowId>(std::ranges::find(rows, kind, &Row::kind) - rows.begin()));
    }
    /// Unfolds the row first, if the timeline has left it out.
    [[nodiscard]] QPoint pointAt(RowKind kind, std::int64_t ns, std::uint32_t lane = 0) const {
        const std::size_t node = nodeOf(kind);
        if (!scene().rows().isListed(node) || !scene().rows().place(node)->draws(lane)) {
            scene().editRows([&](ui::RowLayout& rows) { rows.uncover({*rows.nodes()[node].row, lane}); });
            ui::settle();
        }
        return scene().boxOf(*scene().rows().place(node), lane, {ns, ns}).center().toPoint();
    }
    /// "name@start", or "nothing".
    [[nodiscard]] std::string selected() const {
        const std::optional<EventDetails>& selection = document().selection();
        return selection ? fmt::format("{}@{}", document().catalog().name(selection->event.name).brief,
                                       selection->event.span.startNs)
                         : "nothing";
    }
    static std::string column(const QTableView& table, int number) {
        QStringList cells;
        for (int row = 0; row < table.model()->rowCount(); ++row) {
            cells << table.model()->index(row, number).data().toString();
        }
        return cells.join(';').toStdString();
    }

    std::optional<ui::Theme> theme;
    std::optional<ui::MainWindow> window;
};

} // namespace wg::test
