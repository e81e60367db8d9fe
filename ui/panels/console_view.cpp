#include "ui/panels/console_view.h"

#include <QFontDatabase>

#include "core/run/launch/console_log.h"
#include "ui/common/text.h"
#include <QScrollBar>

namespace wg::ui {
namespace {

constexpr int kKeptLines = 20'000;
constexpr qsizetype kLongestLine = 4000;
/// A program that prints faster than this is skipped ahead of, so that it cannot freeze the window.
constexpr qint64 kMostBytesPerRead = qint64{256} << 10U;
constexpr int kReadPeriodMs = 100;

} // namespace

ConsoleView::ConsoleView(const QString& path) : m_file(path) {
    setAccessibleName(tr("Console"));
    setReadOnly(true);
    setFrameShape(QFrame::NoFrame);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setMaximumBlockCount(kKeptLines);
    setLineWrapMode(NoWrap);
    setPlaceholderText(tr("The program has printed nothing."));
    connect(&m_timer, &QTimer::timeout, this, &ConsoleView::readMore);
    if (!path.isEmpty()) {
        m_timer.start(kReadPeriodMs);
    }
}

void ConsoleView::addBytes(std::string_view bytes) {
    if (!bytes.empty()) {
        append(m_decoder(QByteArrayView(bytes.data(), std::ssize(bytes))));
    }
}

void ConsoleView::readMore() {
    if (!m_file.isOpen() && !m_file.open(QIODevice::ReadOnly | QIODevice::Unbuffered)) {
        return;
    }
    if (const qint64 skipped = m_file.size() - m_file.pos() - kMostBytesPerRead; skipped > 0) {
        m_file.seek(m_file.pos() + skipped);
        append('\n' + tr("[%L1 bytes of output left out]").arg(skipped) + '\n');
    }
    addBytes(m_file.read(kMostBytesPerRead).toStdString());
}

void ConsoleView::append(const QString& text) {
    QStringList lines = (m_openLine + text).split('\n');
    m_openLine = lines.back().right(kLongestLine);
    lines = lines.last(std::min<qsizetype>(lines.size(), kKeptLines));
    std::ranges::transform(lines, lines.begin(),
                           [](const QString& line) { return qs(settledLine(line.toStdString())); });

    const bool isAtEnd = verticalScrollBar()->value() == verticalScrollBar()->maximum();
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.movePosition(QTextCursor::StartOfBlock, QTextCursor::KeepAnchor);
    cursor.insertText(lines.join('\n'));
    if (isAtEnd) {
        verticalScrollBar()->setValue(verticalScrollBar()->maximum());
    }
}

void ConsoleView::startOver() {
    clear();
    m_openLine.clear();
    m_decoder.resetState();
}

} // namespace wg::ui
