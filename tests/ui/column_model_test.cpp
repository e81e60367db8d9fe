#include "ui/common/column_model.h"

#include "core/output/report/query_report.h"
#include "core/output/table/writer.h"

#include <QAbstractItemModelTester>
#include <gmock/gmock.h>

#include <sstream>

namespace wg::test {
namespace {

struct Copy {
    std::string name;
    std::int64_t ns = 0;
    MaybeInt bytes;
};

table::Columns<Copy> copyColumns() {
    return {
        {.key = "ns", .title = "Time", .quantity = table::Quantity::Duration, .value = &Copy::ns},
        {.key = "only_in_data", .value = &Copy::name},
        {.key = "name", .title = "Name", .quantity = table::Quantity::Name, .value = &Copy::name},
        {.key = "bytes", .title = "Size", .quantity = table::Quantity::Bytes, .value = &Copy::bytes},
    };
}

std::vector<Copy> copies() {
    return {{.name = "b", .ns = 2'000'000, .bytes = 2048},
            {.name = "c", .ns = 900, .bytes = 0},
            {.name = "a", .ns = 30'000}};
}

std::string cellsOf(const QAbstractItemModel& model, int column) {
    QStringList cells;
    for (int row = 0; row < model.rowCount(); ++row) {
        cells << model.index(row, column).data().toString();
    }
    return cells.join(';').toStdString();
}

bool isLeft(const QVariant& alignment) {
    return alignment.value<Qt::Alignment>().testFlag(Qt::AlignLeft);
}

class ModelOfColumns : public testing::Test {
protected:
    ModelOfColumns() { model.showRows(copies()); }

    ui::ColumnModel<Copy> model{copyColumns()};
    QAbstractItemModelTester tester{&model, QAbstractItemModelTester::FailureReportingMode::Fatal};
};

TEST_F(ModelOfColumns, ShowsWhatMarkdownDoes) {
    std::string shown = "|";
    std::string rule = "|";
    for (int column = 0; column < model.columnCount(); ++column) {
        shown += " " + model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString().toStdString() + " |";
        rule += isLeft(model.headerData(column, Qt::Horizontal, Qt::TextAlignmentRole)) ? "---|" : "--:|";
    }
    shown += '\n' + rule + '\n';
    for (int row = 0; row < model.rowCount(); ++row) {
        for (int column = 0; column < model.columnCount(); ++column) {
            shown += "| " + model.index(row, column).data().toString().toStdString() + ' ';
        }
        shown += "|\n";
    }
    std::ostringstream markdown;
    table::write(markdown, ReportFormat::Markdown, copyColumns(), copies());
    EXPECT_EQ(shown, markdown.str());
    EXPECT_THAT(shown, testing::StartsWith("| Name | Time | Size |\n|---|--:|--:|\n| b | 2.000 ms | 2.00 KiB |\n"));
}

TEST_F(ModelOfColumns, SortsByValueAndKeepsThatOrderForNewRows) {
    model.sort(*model.sectionOf("ns"), Qt::DescendingOrder);
    EXPECT_EQ(cellsOf(model, 1), "2.000 ms;30.00 µs;900 ns");
    model.sort(*model.sectionOf("bytes"), Qt::AscendingOrder);
    EXPECT_EQ(cellsOf(model, 2), ";0 B;2.00 KiB");
    model.sort(*model.sectionOf("name"), Qt::AscendingOrder);
    model.showRows(copies());
    EXPECT_EQ(cellsOf(model, 0), "a;b;c");
}

TEST_F(ModelOfColumns, NamesStayText) {
    model.showRows({{.name = "<b>x\n"}});
    EXPECT_EQ(cellsOf(model, 0), "<b>x\\x0a");
    EXPECT_THAT(model.index(0, 0).data(Qt::ToolTipRole).toString().toStdString(), testing::HasSubstr("&lt;b&gt;x"));
}

TEST(ModelOfAQuery, AlignsAndSortsEachCellByItsType) {
    ui::ColumnModel<QueryRow> model;
    const QAbstractItemModelTester tester(&model, QAbstractItemModelTester::FailureReportingMode::Fatal);
    model.showTable(queryColumns({"value"}),
                    {{table::toCell("x")}, {table::toCell(10)}, {table::toCell(9.5)}, {Cell()}});
    EXPECT_TRUE(isLeft(model.index(0, 0).data(Qt::TextAlignmentRole)));
    EXPECT_FALSE(isLeft(model.index(1, 0).data(Qt::TextAlignmentRole)));
    model.sort(0, Qt::AscendingOrder);
    EXPECT_EQ(cellsOf(model, 0), ";9.5;10;x");
}

} // namespace
} // namespace wg::test
