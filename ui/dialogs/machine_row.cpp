#include "ui/dialogs/machine_row.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/doctor_dialog.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

namespace wg::ui {
namespace {

const QString kVisibleDevices = "CUDA_VISIBLE_DEVICES=";

} // namespace

MachineRow::MachineRow() : m_gpus(new QComboBox), m_status(plainLabel(tr("Checking…"), "faint")) {
    m_gpus->setAccessibleName(tr("GPU"));
    m_gpus->addItem(tr("All"), kVisibleDevices);
    m_status->setAccessibleName(tr("Quick checks"));
    m_status->setWordWrap(true);
    m_status->setAlignment(Qt::AlignTop);
    m_status->setMinimumHeight(fontMetrics().height() * 2);
    auto* doctor = new QPushButton(tr("Doctor…"));
    doctor->setAutoDefault(false);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_gpus, 0, 0);
    layout->addWidget(doctor, 0, 1);
    layout->addWidget(m_status, 1, 0, 1, 2);
    layout->setColumnStretch(0, 1);
    setFocusProxy(m_gpus);
    connect(doctor, &QPushButton::clicked, this, [this] { (new DoctorDialog(m_run, this))->open(); });
    connect(m_gpus, &QComboBox::activated, this, [this] { Q_EMIT gpuChosen(m_gpus->currentData().toString()); });
    connect(&m_jobs, &JobQueue::failed, m_status, &QLabel::setText);
    m_jobs.post(
        [](const std::stop_token& stop) {
            JobStatus status;
            return surveyMachine({}, status.reporter(stop));
        },
        [this](Machine machine) {
            for (const Gpu& gpu : machine.gpus) {
                m_gpus->addItem(QString("%1: %2").arg(m_gpus->count() - 1).arg(oneLine(gpu.name)),
                                kVisibleDevices + qs(gpu.uuid));
            }
            m_machine = std::move(machine);
            refresh();
        });
}

void MachineRow::setRun(const RunSettings& run, bool isRecorded) {
    m_isRecorded = isRecorded;
    m_run = run;
    refresh();
}

void MachineRow::refresh() {
    m_gpus->setEnabled(m_run.host.empty());
    if (!m_run.host.empty()) {
        // Not as the name is typed: each attempt may ask for a password.
        m_status->setText(tr("Doctor checks that host. Choose its GPU with CUDA_VISIBLE_DEVICES."));
        return;
    }
    if (!m_machine) {
        return;
    }
    int chosen = 0;
    for (const std::string& assignment : m_run.environment) {
        chosen = qs(assignment).startsWith(kVisibleDevices) ? m_gpus->findData(qs(assignment)) : chosen;
    }
    m_gpus->setCurrentIndex(chosen);
    Machine machine = *m_machine;
    if (chosen > 0) {
        machine.gpus = {machine.gpus.at(static_cast<std::size_t>(chosen - 1))};
    }
    m_jobs.cancelAll();
    m_jobs.post([machine, run = m_run,
                 isRecorded = m_isRecorded](const std::stop_token&) { return worstCheck(machine, run, isRecorded); },
                [this](const Check& worst) {
                    if (!m_run.host.empty()) {
                        return;
                    }
                    m_status->setText(worst.result >= Check::Result::Warning ? oneLine(worst.finding) + '.'
                                                                             : tr("Ready."));
                });
}

} // namespace wg::ui
