// Arguments, stacks, samples and links in the window.
#include "tests/support/detailed_session.h"
#include "tests/ui/window_fixture.h"
#include "ui/timeline/row_titles.h"

#include <QLabel>
#include <QTextBrowser>

namespace wg::test {
namespace {

class EventDetailsInWindow : public Window {
protected:
    EventDetailsInWindow() {
        writeDetailedSession("a.wgdb");
        open("a.wgdb");
        view().setFocus();
        press(Qt::Key_0);
    }

    [[nodiscard]] std::string properties() const {
        return named<QTextBrowser>("Properties").toPlainText().toStdString();
    }
    QString matchesOf(const QString& text) {
        press(Qt::Key_F, Qt::ControlModifier);
        type(text);
        ui::settle();
        return named<QLabel>("Matches").text();
    }
};

TEST_F(EventDetailsInWindow, LibraryCallsSamplesAndMetricsHaveRows) {
    QStringList titles;
    for (const TreeNode& node : scene().rows().nodes()) {
        titles << ui::RowTitles::title(document().session(), node);
    }
    for (const char* title : {"Library calls · cublas", "Library calls · os", "CPU samples", "SM Active"}) {
        EXPECT_TRUE(titles.contains(title)) << title;
    }
    click(pointAt(RowKind::CpuSamples, 49'000));
    EXPECT_EQ(selected(), "exp@49000");
    EXPECT_THAT(properties(), testing::AllOf(HasSubstr("waiting"), HasSubstr("train.py:12")));
    click(pointAt(RowKind::Counter, 50'000));
    EXPECT_THAT(properties(), HasSubstr("37.5 %"));
}

TEST_F(EventDetailsInWindow, PropertiesListArgumentsAsTextAndALinkHasItsArrow) {
    const auto pixelsBetweenTheOperators = [&] {
        const QPoint left = pointAt(RowKind::Operators, 45'000);
        return view().viewport()->grab(QRect(left.x(), scene().plot().top(), 1, scene().plot().height())).toImage();
    };
    const QImage before = pixelsBetweenTheOperators();
    click(pointAt(RowKind::Operators, 15'000));
    EXPECT_THAT(properties(), testing::AllOf(HasSubstr("[[141,512],[512,8]]"), HasSubstr("<b>\"é\"</b>"),
                                             HasSubstr("To (fwdbwd)"), HasSubstr("MmBackward0")));
    EXPECT_NE(pixelsBetweenTheOperators(), before);
}

TEST_F(EventDetailsInWindow, FindSearchesValuesAndKeysOnlyWhenAsked) {
    EXPECT_EQ(matchesOf("141,512"), "Matches: 1");
    press(Qt::Key_Return);
    EXPECT_EQ(selected(), "aten::mm@4000");
    EXPECT_EQ(matchesOf("nelems"), "No match");
    EXPECT_EQ(matchesOf("nelems=1024"), "Matches: 1");
    EXPECT_EQ(matchesOf("exp"), "Matches: 2");
}

} // namespace
} // namespace wg::test
