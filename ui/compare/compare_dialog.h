#pragma once

#include "ui/compare/compare_request.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QListWidget;

namespace wg::ui {

/// Chooses the runs of both sides, and the part of them to compare.
class CompareDialog : public QDialog {
    Q_OBJECT

public:
    /// `offered` are listed beside the files of `request`, which start ticked.
    CompareDialog(CompareRequest request, const QStringList& offered, const QStringList& rangeNames, QWidget* parent);

    void accept() override;
    [[nodiscard]] const CompareRequest& request() const { return m_request; }

private:
    struct SideFields {
        QListWidget* files = nullptr;
        QComboBox* range = nullptr;
        QLineEdit* from = nullptr;
        QLineEdit* to = nullptr;
        QLineEdit* warmUp = nullptr;
    };

    QWidget* makeSide(std::size_t side, const QStringList& offered, const QStringList& rangeNames);
    void addFile(std::size_t side, const QString& path, bool isTicked);
    void askForFiles(std::size_t side);

    CompareRequest m_request;
    Both<SideFields> m_fields;
    QComboBox* m_basis;
    QLabel* m_problem;
};

} // namespace wg::ui
