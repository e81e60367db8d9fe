#pragma once

#include "core/run/launch/run_checks.h"

#include <QDialog>
#include <filesystem>

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace wg::ui {

class CaptureFields;
class MachineRow;

enum class RunPurpose : std::uint8_t { Record, Check, Debug, Measure };

/// Asks what to run. It checks the settings as they are typed, and remembers those that were run.
class NewSessionDialog : public QDialog {
    Q_OBJECT

public:
    /// Without `preset`, it starts with the last settings.
    NewSessionDialog(RunPurpose purpose, const std::optional<RunSettings>& preset, QWidget* parent);

    [[nodiscard]] RunSettings settings() const;
    /// For a check: which of compute-sanitizer's tools.
    [[nodiscard]] std::string checker() const;
    void accept() override;

private:
    void addFields(QFormLayout& form);
    QWidget* withBrowser(QLineEdit* field, const QString& name, bool isFolder);
    void fill(const RunSettings& settings);
    [[nodiscard]] std::optional<RunProblem> findProblem() const;
    void validate();
    void assign(const QString& assignment);

    RunPurpose m_purpose;
    QComboBox* m_checker = nullptr;
    QLineEdit* m_executable;
    QLineEdit* m_arguments;
    QLineEdit* m_directory;
    QPlainTextEdit* m_environment;
    QLineEdit* m_host;
    CaptureFields* m_capture;
    QLineEdit* m_cupti;
    MachineRow* m_machine;
    QLabel* m_problem;
    QPushButton* m_run = nullptr;
};

} // namespace wg::ui
