#pragma once

#include "core/analysis/compare/comparison.h"

#include <QWidget>

class QComboBox;
class QMenu;

namespace wg::ui {

class ChangeTable;
class FactSheet;
class FunctionTable;
class LinkedTimelines;
class RowDetails;
class WaterfallChart;

/// Two sides that have been read, and all that can be asked of them without reading them again.
class CompareView : public QWidget {
    Q_OBJECT

public:
    /// Throws `Error` if the options do not fit the sides.
    CompareView(std::shared_ptr<const Sides> sides, CompareOptions options);

    [[nodiscard]] const Comparison& comparison() const { return *m_comparison; }
    [[nodiscard]] const CompareOptions& options() const { return m_options; }
    [[nodiscard]] QMenu* menu() const { return m_menu; }
    void askToExport();

Q_SIGNALS:
    void swapRequested();
    void changeRequested();

private:
    QWidget* makeToolBar();
    void apply(const CompareOptions& options);
    void showComparison();
    void showVerdict();
    void showSelection();
    /// The removed and the added kernel, if just those are selected.
    [[nodiscard]] std::optional<Both<std::string>> selectedPair() const;
    [[nodiscard]] const ChangeRow* selectedRow() const;
    void pair(const Both<std::string>& names);
    void unpair();

    CompareOptions m_options;
    std::unique_ptr<const Comparison> m_comparison;
    QMenu* m_menu;
    QComboBox* m_judgeBy;
    FactSheet* m_verdict;
    WaterfallChart* m_waterfall;
    ChangeTable* m_table;
    FunctionTable* m_functions;
    RowDetails* m_details;
    /// Null unless both sides have a timeline.
    LinkedTimelines* m_timelines = nullptr;
    QAction* m_pair = nullptr;
    QAction* m_unpair = nullptr;
    QAction* m_judgeByRow = nullptr;
};

} // namespace wg::ui
