#pragma once

#include "core/analysis/operators/memory_profile.h"
#include "ui/common/column_model.h"
#include "ui/document/document.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QStackedLayout;
class QTableView;

namespace wg::ui {

class MemoryChart;
class Placeholder;
class TimedSource;

/// The peak of allocated memory within the selected range, and what holds it.
class MemoryPanel : public QWidget {
    Q_OBJECT

public:
    explicit MemoryPanel(Document& document);

protected:
    /// Nothing is read while the panel is out of sight.
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makePage();
    void refresh();
    void listPools(std::vector<operators::MemoryPool> pools);
    void showPool();
    void choose(const QModelIndex& row);
    /// Null while there is none.
    [[nodiscard]] const operators::MemoryPool* pool() const;
    /// Moves the timeline there, and selects the operator that was running.
    void goTo(std::int64_t ns);

    Document& m_document;
    ReaderQueue m_reader;
    QComboBox* m_poolChoice;
    QLabel* m_peak;
    MemoryChart* m_chart;
    QTableView* m_table;
    ColumnModel<operators::MemoryHolder> m_holders;
    TimedSource* m_source;
    Placeholder* m_placeholder;
    QStackedLayout* m_pages;
    std::vector<operators::MemoryPool> m_pools;
    bool m_isStale = true;
};

} // namespace wg::ui
