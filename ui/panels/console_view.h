#pragma once

#include <QFile>
#include <QPlainTextEdit>
#include <QStringDecoder>
#include <QTimer>

namespace wg::ui {

/// Follows the file that a program's output goes to, keeping its end.
class ConsoleView : public QPlainTextEdit {
    Q_OBJECT

public:
    /// With no path, it is fed through `addBytes`.
    explicit ConsoleView(const QString& path = {});

    void addBytes(std::string_view bytes);
    void startOver();

private:
    void readMore();
    void append(const QString& text);

    QFile m_file;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    /// The last line so far. It is shown, and replaced when more of it comes.
    QString m_openLine;
    QTimer m_timer;
};

} // namespace wg::ui
