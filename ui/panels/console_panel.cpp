#include "ui/panels/console_panel.h"

#include "core/storage/tables/console.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QFontDatabase>
#include <QHeaderView>
#include <QTableView>

namespace wg::ui {
namespace {

class ConsoleModel : public QAbstractTableModel {
public:
    ConsoleModel(std::vector<ConsoleLine> lines, QObject* parent)
        : QAbstractTableModel(parent), m_lines(std::move(lines)) {}

    [[nodiscard]] const ConsoleLine& line(const QModelIndex& index) const {
        return m_lines.at(static_cast<std::size_t>(index.row()));
    }
    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_lines.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : 2; }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const bool isTime = index.column() == 0;
        switch (role) {
        case Qt::DisplayRole:
            return isTime ? QString::number(static_cast<double>(line(index).timeNs) / 1e9, 'f', 3) + " s "
                          : qs(line(index).text);
        case Qt::ToolTipRole: return isTime ? QVariant() : asTooltip(qs(line(index).text));
        case Qt::FontRole: return QFontDatabase::systemFont(QFontDatabase::FixedFont);
        case Qt::ForegroundRole: return isTime ? Theme::colours().faintText : QVariant();
        case Qt::TextAlignmentRole: return (Qt::AlignVCenter | (isTime ? Qt::AlignRight : Qt::AlignLeft)).toInt();
        default: return {};
        }
    }

private:
    std::vector<ConsoleLine> m_lines;
};

} // namespace

ConsolePanel::ConsolePanel(Document& document) : m_reader(document.makeReader()) {
    auto* placeholder = new Placeholder;
    placeholder->explain(
        tr("This session has no program output. Output is kept when the program is run from this window."),
        document.catalog().info.run ? tr("Run Again…") : tr("New Session…"), [this] { Q_EMIT runRequested(); });
    addWidget(placeholder);
    const auto list = [this, &document](std::vector<ConsoleLine> lines) {
        if (lines.empty()) {
            return;
        }
        auto* table = new QTableView;
        auto* model = new ConsoleModel(std::move(lines), table);
        table->setAccessibleName(tr("Console"));
        table->setModel(model);
        setUpTable(*table);
        table->horizontalHeader()->hide();
        table->horizontalHeader()->setStretchLastSection(true);
        table->setColumnWidth(0, fontMetrics().horizontalAdvance('0') * 13);
        setCurrentIndex(addWidget(table));
        setFocusProxy(table);
        const auto reveal = [model, &document](const QModelIndex& index) {
            const std::int64_t ns =
                std::clamp<std::int64_t>(model->line(index).timeNs, 0, document.session().index.wallNs);
            document.revealRange({ns, ns});
        };
        connect(table, &QTableView::clicked, this, reveal);
        connect(table, &QTableView::activated, this, reveal);
        Q_EMIT found();
    };
    m_reader.post([](SessionReader& reader) { return readConsoleLines(reader.database(), reader.session().catalog); },
                  list);
}

} // namespace wg::ui
