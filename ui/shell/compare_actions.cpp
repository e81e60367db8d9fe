#include "ui/shell/compare_actions.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/compare/compare_dialog.h"
#include "ui/shell/main_window.h"
#include "ui/shell/recent_files.h"

#include <QFileInfo>
#include <QMenu>

#include <ranges>

namespace wg::ui {
namespace {

constexpr qsizetype kMostOfferedRanges = 40;

} // namespace

CompareActions::CompareActions(MainWindow& window, QMenu& menu)
    : QObject(&window), m_window(window),
      m_compare(menu.addAction(icon("compare"), tr("Co&mpare Sessions…"), Qt::CTRL | Qt::Key_D)),
      m_withPrevious(
          menu.addAction(icon("compare"), tr("Compare with &Previous Run"), Qt::CTRL | Qt::SHIFT | Qt::Key_D)),
      m_useAsBaseline(menu.addAction(tr("Use as &Baseline"), Qt::CTRL | Qt::SHIFT | Qt::Key_B)) {
    m_compare->setIconText(tr("Compare"));
    m_useAsBaseline->setCheckable(true);
    m_useAsBaseline->setStatusTip(tr("The Kernel panels of other sessions then show what changed"));
    connect(m_compare, &QAction::triggered, this, [this] { ask(nullptr); });
    connect(m_withPrevious, &QAction::triggered, this, [this] {
        const SessionTab& tab = *m_window.currentSession();
        m_window.compare(withMergedSessions({{std::vector{tab.previousRun()}, std::vector{tab.file()}}}));
    });
    connect(m_useAsBaseline, &QAction::triggered, this, [this](bool isChecked) {
        m_baseline = isChecked ? m_window.currentSession()->document()->sessionPtr() : nullptr;
        refresh();
    });
}

void CompareActions::refresh() {
    for (const SessionTab* each : m_window.sessions()) {
        if (Document* document = each->document()) {
            document->setBaseline(document->sessionPtr() == m_baseline ? nullptr : m_baseline);
        }
    }
    const SessionTab* tab = m_window.currentSession();
    const Document* document = tab != nullptr ? tab->document() : nullptr;
    m_withPrevious->setVisible(document != nullptr && !tab->previousRun().empty());
    m_useAsBaseline->setEnabled(document != nullptr);
    m_useAsBaseline->setChecked(document != nullptr && document->sessionPtr() == m_baseline);
}

CompareRequest CompareActions::withMergedSessions(CompareRequest request) const {
    for (const SessionTab* tab : m_window.sessions()) {
        if (tab->document() != nullptr && !QFileInfo::exists(qs(tab->file()))) {
            request.merged[tab->file()] = tab->document()->sessionPtr();
        }
    }
    return request;
}

void CompareActions::ask(CompareTab* tab) {
    QList<SessionTab*> open = m_window.sessions();
    open.removeIf([](const SessionTab* each) { return each->document() == nullptr; });
    QStringList offered;
    QStringList rangeNames;
    for (const SessionTab* each : std::as_const(open)) {
        offered << qs(each->file());
        for (const SummaryRow& row :
             each->document()->summary().rows(SummaryGroup::Ranges) | std::views::take(kMostOfferedRanges)) {
            rangeNames << qs(each->document()->catalog().name(row.name).stem());
        }
    }
    rangeNames.removeDuplicates();
    CompareRequest request = tab != nullptr ? tab->request() : CompareRequest();
    if (tab == nullptr && !open.isEmpty()) {
        // The session in front against the one opened before it, each with its selected range.
        const qsizetype next = open.contains(m_window.currentSession())
                                   ? std::max<qsizetype>(open.indexOf(m_window.currentSession()), 1)
                                   : open.size() - 1;
        for (const std::size_t side : {kBase, kNext}) {
            if (const SessionTab* chosen = open.value(side == kBase     ? std::max<qsizetype>(next - 1, 0)
                                                      : open.size() > 1 ? next
                                                                        : -1)) {
                request.files[side] = {chosen->file()};
                request.limits[side].time = chosen->document()->followedRange();
            }
        }
    }
    auto* dialog = new CompareDialog(withMergedSessions(request), offered + recentFiles(), rangeNames, &m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, tab] {
        tab != nullptr ? tab->read(dialog->request()) : m_window.compare(dialog->request());
    });
    dialog->open();
}

} // namespace wg::ui
