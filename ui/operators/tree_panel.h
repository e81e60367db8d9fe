#pragma once

#include "ui/document/document.h"
#include "ui/operators/tree_model.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QStackedLayout;
class QToolBar;

namespace wg::ui {

class FactSheet;
class Placeholder;
class ShapeRoofline;
class TimedSource;
class TreeFlames;
class TreeTable;

/// GPU and host time by range, module, operator and shape, within the selected range.
class TreePanel : public QWidget {
    Q_OBJECT

public:
    explicit TreePanel(Document& document);

protected:
    /// Nothing is read while the panel is out of sight.
    void showEvent(QShowEvent* event) override;

private:
    enum class View : std::uint8_t { Table, Flames, Roofline };

    QToolBar* makeToolBar();
    void offerLevels();
    void takeLevels();
    void refresh();
    void showTree(ShownTree shown);
    void search();
    void choose(std::size_t node, Reveal reveal);
    void markChoice();
    void describe(std::size_t node);
    void describeAll();

    Document& m_document;
    ReaderQueue m_reader;
    ReaderQueue m_lighter;
    View m_view = View::Table;
    operators::Levels m_levels;
    QComboBox* m_levelChoice;
    QLineEdit* m_search;
    TreeTable* m_table;
    TreeFlames* m_flames;
    ShapeRoofline* m_roofline;
    Placeholder* m_placeholder;
    QStackedLayout* m_pages;
    FactSheet* m_details;
    TimedSource* m_source;
    ShownTree m_shown;
    /// The row that the user chose last, in the tree that was shown then. The root for none.
    ShownTree m_chosenIn;
    std::size_t m_chosen = 0;
    /// The stretch that the shown profile is of.
    std::optional<TimeSpan> m_stretch;
    /// A row with no events also leaves nothing highlighted, but stays chosen.
    bool m_isLighting = false;
    bool m_isStale = true;
};

} // namespace wg::ui
