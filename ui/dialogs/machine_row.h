#pragma once

#include "core/run/doctor/checks.h"
#include "ui/common/job_queue.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace wg::ui {

/// New Session's choice of GPU, and the worst of the quick checks.
class MachineRow : public QWidget {
    Q_OBJECT

public:
    MachineRow();

    /// Checks its program, and shows its GPU.
    void setRun(const RunSettings& run, bool isRecorded);

Q_SIGNALS:
    /// A line for the environment, such as "CUDA_VISIBLE_DEVICES=GPU-…". With nothing after the sign, all are wanted.
    void gpuChosen(const QString& assignment);

private:
    void refresh();

    RunSettings m_run;
    bool m_isRecorded = true;
    std::optional<Machine> m_machine;
    QComboBox* m_gpus;
    QLabel* m_status;
    JobQueue m_jobs;
};

} // namespace wg::ui
