#pragma once

#include "core/model/source_frame.h"

#include <QPlainTextEdit>

namespace wg::ui {

class SourceHighlighter;

/// Source text to read, with line numbers and a gutter of marks.
class SourceView : public QPlainTextEdit {
    Q_OBJECT

public:
    struct Mark {
        /// From 0 to 1: how much of the gutter it fills.
        double heat = 0;
        QString label;
        QString tooltip;
        /// Of the label, if it is not that of text.
        QColor colour;
    };
    /// Wide enough for heat, or only for a sign.
    enum class Gutter : std::uint8_t { Wide, Narrow };

    explicit SourceView(Gutter gutter = Gutter::Wide);

    /// Marks are by line, from 1.
    void setSource(const QString& text, std::map<int, Mark> marks, Language language = Language::Native);
    void setMarks(std::map<int, Mark> marks);
    [[nodiscard]] const std::map<int, Mark>& marks() const { return m_marks; }
    [[nodiscard]] int currentLine() const { return textCursor().blockNumber() + 1; }
    void goToLine(int line);

Q_SIGNALS:
    /// The clicked line is the current one by then.
    void gutterClicked();

protected:
    void resizeEvent(QResizeEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fitGutter();
    void paintGutter();
    void highlightCurrentLine();
    [[nodiscard]] int lineAt(int y) const { return cursorForPosition({0, y}).blockNumber() + 1; }

    SourceHighlighter* m_highlighter;
    QWidget* m_gutter;
    int m_markDigits;
    std::map<int, Mark> m_marks;
};

} // namespace wg::ui
