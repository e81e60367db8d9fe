#pragma once

#include "ui/document/document.h"

#include <QStackedWidget>
#include <QStandardItemModel>

class QLabel;
class QSlider;
class QTableView;

namespace wg::ui {

class IterationChart;
class Placeholder;

/// What lies on the critical path, beside the iterations' times, and a slider that predicts the run with the chosen
/// name made faster.
class PathPanel : public QStackedWidget {
    Q_OBJECT

public:
    explicit PathPanel(Document& document);

private:
    QWidget* makeWhatIf();
    void refresh();
    void fill(const bottlenecks::Analysis& analysis);
    void choose(NameId name);
    void predict();

    Document& m_document;
    std::optional<NameId> m_name;
    QStandardItemModel m_model;
    QTableView* m_table;
    TimeSpan m_filledFor;
    QSlider* m_slider;
    QLabel* m_prediction;
    IterationChart* m_iterations;
    Placeholder* m_placeholder;
    QAction* m_highlight;
};

} // namespace wg::ui
