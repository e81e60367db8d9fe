#pragma once

#include "ui/document/document.h"

#include <QStandardItemModel>
#include <QWidget>

class QLabel;
class QSlider;
class QTableView;

namespace wg::ui {

/// What lies on the critical path, and a slider that predicts the run with the chosen name made faster.
class PathView : public QWidget {
    Q_OBJECT

public:
    explicit PathView(Document& document);

    void fill(const bottlenecks::Analysis& analysis);

private:
    void choose(NameId name);
    void predict();

    Document& m_document;
    std::optional<NameId> m_name;
    QStandardItemModel m_model;
    QTableView* m_table;
    TimeSpan m_filledFor;
    QSlider* m_slider;
    QLabel* m_prediction;
};

} // namespace wg::ui
