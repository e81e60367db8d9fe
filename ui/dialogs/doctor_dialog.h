#pragma once

#include "core/model/entities.h"
#include "ui/common/job_queue.h"

#include <QDialog>

namespace wg::ui {

/// Checks the machine, and the program if `run` names one.
class DoctorDialog : public QDialog {
    Q_OBJECT

public:
    DoctorDialog(const RunSettings& run, QWidget* parent);

private:
    JobQueue m_jobs;
};

} // namespace wg::ui
