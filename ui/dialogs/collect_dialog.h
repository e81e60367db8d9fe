#pragma once

#include "core/run/counters/collection.h"
#include "ui/common/job_queue.h"

#include <QDialog>
#include <QTemporaryFile>

class QCheckBox;
class QComboBox;
class QLabel;
class QPushButton;
class QStackedLayout;

namespace wg::ui {

class MetricPicker;

/// Chooses what to measure of one kernel, shows what that costs, and runs the session's program again for it.
class CollectDialog : public QDialog {
    Q_OBJECT

public:
    CollectDialog(std::filesystem::path session, RunSettings run, const QString& kernelName, MetricRequest request,
                  QWidget* parent);
    /// Stops the program, and waits until what it measured is saved.
    ~CollectDialog() override;

    /// While the program runs, it only stops that.
    void reject() override;

Q_SIGNALS:
    void collected();

private:
    [[nodiscard]] MetricRequest request() const;
    void plan();
    void start();
    void finish(const QStringList& messages, bool needsAttention);

    std::filesystem::path m_session;
    RunSettings m_run;
    MetricRequest m_preset;
    std::optional<CounterPlan> m_plan;
    bool m_isRunning = false;
    std::stop_source m_stop;
    QTemporaryFile m_consoleFile;
    QComboBox* m_launches;
    MetricPicker* m_picker;
    QCheckBox* m_samples;
    QStackedLayout* m_pages;
    QLabel* m_status;
    QPushButton* m_start = nullptr;
    QPushButton* m_close = nullptr;
    JobQueue m_jobs;
};

} // namespace wg::ui
