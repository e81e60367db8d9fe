#include "ui/source/source_view.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/source/source_highlighter.h"

#include <QHelpEvent>
#include <QPainter>
#include <QResizeEvent>
#include <QTextBlock>
#include <QToolTip>

namespace wg::ui {
namespace {

constexpr int kHeatDigits = 10;
constexpr int kSignDigits = 3;
constexpr int kMarginDigits = 2;

} // namespace

SourceView::SourceView(Gutter gutter)
    : m_highlighter(new SourceHighlighter(document())), m_gutter(new QWidget(this)),
      m_markDigits(gutter == Gutter::Wide ? kHeatDigits : kSignDigits) {
    setAccessibleName(tr("Source"));
    setFrameShape(QFrame::NoFrame);
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setLineWrapMode(NoWrap);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setTabStopDistance(fontMetrics().horizontalAdvance("    "));
    fitGutter();
    m_gutter->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &SourceView::highlightCurrentLine);
    connect(&Theme::current(), &Theme::changed, this, &SourceView::highlightCurrentLine);
}

void SourceView::setSource(const QString& text, std::map<int, Mark> marks, Language language) {
    m_marks = std::move(marks);
    m_highlighter->setLanguage(language);
    setPlainText(text);
    fitGutter();
}

void SourceView::setMarks(std::map<int, Mark> marks) {
    m_marks = std::move(marks);
    fitGutter();
}

void SourceView::fitGutter() {
    // Breakpoints come and go, and must not move the text.
    const int markDigits = m_marks.empty() && m_markDigits == kHeatDigits ? 0 : m_markDigits;
    const int numberDigits = static_cast<int>(QString::number(blockCount()).size()) + kMarginDigits;
    setViewportMargins(fontMetrics().horizontalAdvance('0') * (markDigits + numberDigits), 0, 0, 0);
    m_gutter->setGeometry(0, 0, viewportMargins().left(), viewport()->height());
    m_gutter->update();
}

void SourceView::goToLine(int line) {
    if (const QTextBlock block = document()->findBlockByNumber(line - 1); block.isValid()) {
        setTextCursor(QTextCursor(block));
        centerCursor();
    }
}

void SourceView::highlightCurrentLine() {
    QTextEdit::ExtraSelection line{textCursor(), {}};
    line.cursor.clearSelection();
    line.format.setBackground(blend(Theme::colours().base, Theme::colours().selection, 0.6F));
    line.format.setProperty(QTextFormat::FullWidthSelection, true);
    setExtraSelections({line});
}

void SourceView::resizeEvent(QResizeEvent* event) {
    // A pane is often given its line before it has its final size.
    const int lineY = cursorRect().center().y();
    const bool wasLineInView = !event->oldSize().isValid() || firstVisibleBlock() == textCursor().block() ||
                               (lineY >= 0 && lineY < event->oldSize().height());
    QPlainTextEdit::resizeEvent(event);
    if (wasLineInView && event->oldSize().height() != event->size().height()) {
        centerCursor();
    }
    m_gutter->setGeometry(0, 0, viewportMargins().left(), viewport()->height());
}

bool SourceView::eventFilter(QObject* watched, QEvent* event) {
    if (watched == m_gutter && event->type() == QEvent::Paint) {
        paintGutter();
    } else if (watched == m_gutter && event->type() == QEvent::ToolTip) {
        const auto& help = *static_cast<QHelpEvent*>(event);
        const auto mark = m_marks.find(lineAt(help.y()));
        QToolTip::showText(help.globalPos(), mark == m_marks.end() ? QString() : asTooltip(mark->second.tooltip),
                           m_gutter);
    } else if (watched == m_gutter && event->type() == QEvent::MouseButtonPress) {
        setTextCursor(cursorForPosition({0, static_cast<QMouseEvent*>(event)->pos().y()}));
        if (static_cast<QMouseEvent*>(event)->button() == Qt::LeftButton) {
            Q_EMIT gutterClicked();
        }
    } else {
        return QPlainTextEdit::eventFilter(watched, event);
    }
    return true;
}

void SourceView::paintGutter() {
    const ThemeColours& theme = Theme::colours();
    const double heatPx = fontMetrics().horizontalAdvance('0') * m_markDigits;
    QPainter painter(m_gutter);
    painter.fillRect(m_gutter->rect(), theme.window);
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF bounds = blockBoundingGeometry(block).translated(contentOffset());
        const QRectF row(0, bounds.top(), m_gutter->width() - 6, fontMetrics().lineSpacing());
        if (row.top() > m_gutter->height()) {
            break;
        }
        painter.setPen(theme.faintText);
        painter.drawText(row, Qt::AlignRight | Qt::AlignVCenter, QString::number(block.blockNumber() + 1));
        if (const auto mark = m_marks.find(block.blockNumber() + 1); mark != m_marks.end()) {
            if (!mark->second.colour.isValid()) {
                painter.fillRect(
                    QRectF(0, row.top() + 1, std::max(heatPx * mark->second.heat, 2.0), row.height() - 2),
                    blend(theme.window, theme.error, 0.25F + 0.3F * static_cast<float>(mark->second.heat)));
            }
            painter.setPen(mark->second.colour.isValid() ? mark->second.colour : theme.text);
            painter.drawText(QRectF(0, row.top(), heatPx - 3, row.height()), Qt::AlignRight | Qt::AlignVCenter,
                             mark->second.label);
        }
    }
}

} // namespace wg::ui
