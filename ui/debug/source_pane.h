#pragma once

#include "ui/source/source_view.h"

#include <QWidget>

class QComboBox;

namespace wg::ui {

/// Source files of the machine that a tool runs on: a choice of them, and the chosen one.
class SourcePane : public QWidget {
    Q_OBJECT

public:
    SourcePane();

    [[nodiscard]] SourceView& view() const { return *m_view; }
    /// Empty if none is shown.
    [[nodiscard]] const std::string& file() const { return m_file; }
    void offer(const std::vector<std::string>& paths);
    void showPlace(const std::string& path, std::int64_t line);
    /// Shows this in place of a file.
    void explain(const QString& reason);
    /// The answers to `fileWanted`.
    void takeFiles(const std::vector<std::pair<std::string, std::string>>& files);
    void forgetFiles();

Q_SIGNALS:
    void fileWanted(const std::string& path);
    void fileShown();

private:
    QComboBox* m_files;
    SourceView* m_view;
    /// The position of each in `m_files`.
    std::map<std::string, int> m_offered;
    std::map<std::string, QString> m_texts;
    std::string m_file;
    /// Where to go once its text has come.
    std::pair<std::string, std::int64_t> m_wanted;
};

} // namespace wg::ui
