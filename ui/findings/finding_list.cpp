#include "ui/findings/finding_list.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QMouseEvent>
#include <QTextBlock>

namespace wg::ui {
namespace {

/// Just past the column of arrows.
constexpr int kTextIndentPx = 30;

QString anchorOf(std::size_t number) {
    return "finding" + QString::number(number);
}

} // namespace

FindingList::FindingList() {
    setAccessibleName(tr("Findings"));
    connect(&Theme::current(), &Theme::changed, this, &FindingList::refresh);
}

void FindingList::showFindings(std::vector<Entry> entries, std::int64_t wholeNs, const QStringList& notes) {
    m_entries = std::move(entries);
    m_wholeNs = wholeNs;
    m_notes = notes;
    m_open = 0;
    m_isOpenChosen = false;
    refresh();
}

void FindingList::toggle(std::size_t number) {
    const bool isByKey = textCursor().hasSelection();
    m_open = m_open == number && m_isOpenChosen ? std::nullopt : std::optional(number);
    m_isOpenChosen = true;
    refresh();
    putCursorBefore(number);
    if (isByKey) {
        focusNextPrevChild(true);
    }
    if (m_open) {
        Q_EMIT opened(cursorRect().top());
        // A copy, since choosing may fill the list anew.
        const Finding finding = m_entries[number].finding;
        Q_EMIT chosen(finding);
    }
}

void FindingList::mouseReleaseEvent(QMouseEvent* event) {
    // The arrow before a title, and the blank after it, count as the title.
    const QPoint point = event->position().toPoint();
    const QPoint lineStart(qRound(document()->documentMargin()) + kTextIndentPx, point.y());
    const bool isBeside =
        event->button() == Qt::LeftButton && anchorAt(point).isEmpty() && !textCursor().hasSelection();
    FactSheet::mouseReleaseEvent(event);
    if (const QString link = isBeside ? anchorAt(lineStart) : QString(); !link.isEmpty()) {
        Q_EMIT anchorClicked(QUrl(link));
    }
}

void FindingList::putCursorBefore(std::size_t number) {
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        if (!block.begin().atEnd() && block.begin().fragment().charFormat().anchorNames().contains(anchorOf(number))) {
            setTextCursor(QTextCursor(block));
        }
    }
}

QString FindingList::detailsOf(const Entry& entry) {
    const auto paragraph = [](const QString& html) { return "<p style='margin:6px 0 0 0'>" + html + "</p>"; };
    const Finding& finding = entry.finding;
    QString html = paragraph(oneLine(finding.evidence + ' ' + savingText(finding, m_wholeNs) + '.').toHtmlEscaped());
    if (!finding.change.empty()) {
        html += paragraph("<b>" + tr("What to change:") + "</b> " + oneLine(finding.change).toHtmlEscaped());
    }
    QStringList links;
    for (const Link& link : entry.links) {
        links << linked(link.text, link.action);
    }
    return html + (links.isEmpty() ? QString() : paragraph(links.join("<br>")));
}

void FindingList::refresh() {
    const ThemeColours& colours = Theme::colours();
    begin();
    for (std::size_t number = 0; number < m_entries.size(); ++number) {
        const Entry& entry = m_entries[number];
        const bool isOpen = m_open == number;
        const QString head = QString("<b style='color:%1'>%2</b><br><span style='color:%3'>%4</span>")
                                 .arg(colours.text.name(), oneLine(entry.finding.title).toHtmlEscaped(),
                                      colours.warning.name(), tr("Could save %1").arg(entry.saving).toHtmlEscaped());
        QString body = linkedHtml(head, [this, number] { toggle(number); });
        body += isOpen ? detailsOf(entry) : QString();
        addRow(QString("<table width='100%' cellspacing=0 bgcolor='%1'><tr>"
                       "<td width=12 style='padding:5px 0 5px 4px; color:%2'>%3</td>"
                       "<td style='padding:5px 5px 5px 1px'>%4</td></tr></table>")
                   .arg((isOpen ? blend(colours.base, colours.accent, 0.07F) : colours.base).name(),
                        colours.faintText.name(),
                        QString("<a name='%1'>%2</a>").arg(anchorOf(number), isOpen ? "▾" : "▸"), body));
    }
    for (const QString& note : std::as_const(m_notes)) {
        addRow(QString("<span style='color:%1'>%2</span>").arg(colours.faintText.name(), note.toHtmlEscaped()));
    }
    finish();
}

} // namespace wg::ui
