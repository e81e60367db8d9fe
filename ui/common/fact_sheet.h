#pragma once

#include <QTextBrowser>

#include <functional>

namespace wg::ui {

/// Labelled values to read, copy and follow. Everything given to it is shown as text.
class FactSheet : public QTextBrowser {
    Q_OBJECT

public:
    FactSheet();

    void begin();
    void addTitle(const QString& title, const QString& subtitle, std::optional<QRgb> swatch = {});
    void addSection(const QString& heading);
    void addParagraph(const QString& text);
    /// A statement that stands out, beside a bar of this colour. With an action, its lead is a link.
    void addCallout(const QString& lead, const QString& text, const QString& faintText, const QColor& colour,
                    std::function<void()> action = {});
    /// An empty value is left out. With an action, the value is a link.
    void addFact(const QString& label, const QString& value, std::function<void()> action = {});
    void addLink(const QString& text, std::function<void()> action);
    /// One level of a call stack. With an action, its place is a link.
    void addFrame(const QString& function, const QString& place, std::function<void()> action);
    void finish();

    /// Takes the height of its content instead of scrolling.
    void fitToContent(int marginPx);

protected:
    /// As HTML.
    QString linked(const QString& text, std::function<void()> action);
    /// The caller escapes the text.
    QString linkedHtml(const QString& html, std::function<void()> action);
    /// Across both columns. The caller escapes its text.
    void addRow(const QString& html);

private:
    QString m_rows;
    std::vector<std::function<void()>> m_actions;
};

} // namespace wg::ui
