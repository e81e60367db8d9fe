#pragma once

#include <QPlainTextEdit>

namespace wg::ui {

/// Source text to read, with line numbers and a gutter of marks.
class SourceView : public QPlainTextEdit {
    Q_OBJECT

public:
    struct Mark {
        /// From 0 to 1: how much of the gutter it fills.
        double heat = 0;
        QString label;
        QString tooltip;
    };

    SourceView();

    /// Marks are by line, from 1.
    void setSource(const QString& text, std::map<int, Mark> marks);
    [[nodiscard]] int currentLine() const { return textCursor().blockNumber() + 1; }
    void goToLine(int line);

protected:
    void resizeEvent(QResizeEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void paintGutter();
    void highlightCurrentLine();
    [[nodiscard]] int lineAt(int y) const { return cursorForPosition({0, y}).blockNumber() + 1; }

    QWidget* m_gutter;
    std::map<int, Mark> m_marks;
};

} // namespace wg::ui
