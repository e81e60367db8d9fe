#pragma once

#include "core/analysis/host/call_tree.h"
#include "ui/document/document.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QStackedLayout;
class QToolBar;

namespace wg::ui {

class CallTable;
class FlameGraph;
class Placeholder;
class TimedSource;

/// Where the host's threads were, within the selected range.
class HostPanel : public QWidget {
    Q_OBJECT

public:
    explicit HostPanel(Document& document);

    /// Shows its source and its place in the flame graph, now or as soon as there is a profile.
    void goTo(const SourceFrame& frame);
    /// Narrows the panel to a rank. Empty goes back to all ranks.
    void showProcess(std::optional<ProcessId> process);

protected:
    /// Nothing is read while the panel is out of sight.
    void showEvent(QShowEvent* event) override;

private:
    enum class View : std::uint8_t { Flames, TopDown, BottomUp };

    QToolBar* makeToolBar();
    QAction* addSwitch(const QString& text, const QString& shortText, const QString& tip);
    void refresh();
    void listThreads();
    void choose(const SourceFrame& frame);
    void revealChosen();
    void showSource();
    void search();

    Document& m_document;
    ReaderQueue m_reader;
    View m_view = View::Flames;
    QAction* m_whileIdle = nullptr;
    QAction* m_ownCode = nullptr;
    QComboBox* m_thread;
    QLineEdit* m_search;
    FlameGraph* m_flames;
    CallTable* m_table;
    Placeholder* m_placeholder;
    QStackedLayout* m_pages;
    TimedSource* m_source;
    /// What `m_thread` offers after its two first choices: the ranks, if there are several, and then the threads.
    std::vector<ProcessId> m_ranks;
    std::vector<ScopedId> m_threads;
    std::shared_ptr<const host::HostProfile> m_profile;
    /// Empty until the user has chosen one in this range.
    std::optional<SourceFrame> m_chosen;
    bool m_isChosenElsewhere = false;
    bool m_isStale = true;
};

} // namespace wg::ui
