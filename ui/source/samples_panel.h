#pragma once

#include "core/analysis/kernel/kernel_report.h"
#include "ui/document/document.h"

#include <QStackedWidget>
#include <QStandardItemModel>

class QComboBox;
class QLabel;
class QTableView;

namespace wg::ui {

class Placeholder;
class SourceView;

/// A kernel's PC samples on its source lines, with its instructions beside them.
class SamplesPanel : public QStackedWidget {
    Q_OBJECT

public:
    explicit SamplesPanel(Document& document);

    void showKernel(const KernelReport& report);
    void goTo(const QString& file, std::int64_t line);

private:
    void showFile();
    void listInstructions();
    void followSource();

    Document& m_document;
    std::optional<NameId> m_kernel;
    HotCode m_hot;
    bool m_isFollowing = false;
    Placeholder* m_placeholder;
    QComboBox* m_files;
    QLabel* m_note;
    SourceView* m_source;
    QStandardItemModel m_model;
    QTableView* m_instructions;
};

} // namespace wg::ui
