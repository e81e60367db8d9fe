#include "ui/common/fact_sheet.h"

#include "ui/common/theme.h"

#include <QAbstractTextDocumentLayout>

namespace wg::ui {

FactSheet::FactSheet() {
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    document()->setDocumentMargin(8);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        // A copy, since it may fill the sheet anew.
        const std::function<void()> action = m_actions.at(link.path().toUInt());
        action();
    });
}

void FactSheet::begin() {
    m_rows.clear();
    m_actions.clear();
}

QString FactSheet::linked(const QString& text, std::function<void()> action) {
    return action ? linkedHtml(text.toHtmlEscaped(), std::move(action)) : text.toHtmlEscaped();
}

QString FactSheet::linkedHtml(const QString& html, std::function<void()> action) {
    m_actions.push_back(std::move(action));
    return QString("<a href='%1' style='text-decoration:none; color:%2'>%3</a>")
        .arg(QString::number(m_actions.size() - 1), Theme::colours().accent.name(), html);
}

void FactSheet::addTitle(const QString& title, const QString& subtitle, std::optional<QRgb> swatch) {
    const QString mark = swatch ? QString("<span style='color:%1'>■</span>&nbsp;").arg(QColor(*swatch).name()) : "";
    m_rows +=
        QString(
            "<tr><td colspan=2 style='padding-bottom:5px'>%1<b>%2</b><br><span style='color:%3'>%4</span></td></tr>")
            .arg(mark, title.toHtmlEscaped(), Theme::colours().faintText.name(), subtitle.toHtmlEscaped());
}

void FactSheet::addSection(const QString& heading) {
    m_rows += QString("<tr><td colspan=2 style='padding-top:8px'><b>%1</b></td></tr>").arg(heading.toHtmlEscaped());
}

void FactSheet::addRow(const QString& html) {
    m_rows += "<tr><td colspan=2>" + html + "</td></tr>";
}

void FactSheet::addParagraph(const QString& text) {
    addRow(text.toHtmlEscaped());
}

void FactSheet::addLink(const QString& text, std::function<void()> action) {
    addRow(linked(text, std::move(action)));
}

void FactSheet::addCallout(const QString& lead, const QString& text, const QString& faintText, const QColor& colour,
                           std::function<void()> action) {
    m_rows += QString("<tr><td colspan=2><table width='100%' cellspacing=0><tr><td width=3 bgcolor='%1'></td>"
                      "<td style='padding:1px 0 1px 7px'><b>%2.</b> %3 <span "
                      "style='color:%4'>%5</span></td></tr></table></td></tr>")
                  .arg(colour.name(), linked(lead, std::move(action)), text.toHtmlEscaped(),
                       Theme::colours().faintText.name(), faintText.toHtmlEscaped());
}

void FactSheet::addFact(const QString& label, const QString& value, std::function<void()> action) {
    if (value.isEmpty()) {
        return;
    }
    m_rows += QString("<tr><td width='40%' style='color:%1'>%2</td><td width='60%'>%3</td></tr>")
                  .arg(Theme::colours().faintText.name(), label.toHtmlEscaped(), linked(value, std::move(action)));
}

void FactSheet::addFrame(const QString& function, const QString& place, std::function<void()> action) {
    m_rows += QString("<tr><td colspan=2>%1 <span style='color:%2'>%3</span></td></tr>")
                  .arg(function.toHtmlEscaped(), Theme::colours().faintText.name(), linked(place, std::move(action)));
}

void FactSheet::finish() {
    setHtml("<table width='100%' cellspacing=0 cellpadding=2>" + m_rows + "</table>");
}

void FactSheet::fitToContent(int marginPx) {
    document()->setDocumentMargin(marginPx);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this](const QSizeF& size) { setFixedHeight(qCeil(size.height())); });
}

} // namespace wg::ui
