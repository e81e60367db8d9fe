#pragma once

#include "core/analysis/summary/finding.h"
#include "ui/common/fact_sheet.h"

#include <optional>
#include <vector>

namespace wg::ui {

/// Findings as titles with their savings. One at a time is open, and shows its evidence and its change.
class FindingList : public FactSheet {
    Q_OBJECT

public:
    struct Link {
        QString text;
        std::function<void()> action;
    };
    struct Entry {
        Finding finding;
        /// "217.5 ms (56.9% of the steady state)".
        QString saving;
        std::vector<Link> links;
    };

    FindingList();

    static QString savingsNote() { return tr("Each saving is for one fix on its own, so they do not add up."); }

    /// Opens the first. Savings are shares of `wholeNs`, and `notes` follow the list.
    void showFindings(std::vector<Entry> entries, std::int64_t wholeNs, const QStringList& notes);

Q_SIGNALS:
    void chosen(const wg::Finding& finding);
    /// For a list that takes the height of its content, and is scrolled from outside.
    void opened(int topPx);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void toggle(std::size_t number);
    void refresh();
    void putCursorBefore(std::size_t number);
    QString detailsOf(const Entry& entry);

    std::vector<Entry> m_entries;
    std::int64_t m_wholeNs = 0;
    QStringList m_notes;
    std::optional<std::size_t> m_open;
    /// The first is open without having been chosen, and a click on it must choose it and not close it.
    bool m_isOpenChosen = false;
};

} // namespace wg::ui
