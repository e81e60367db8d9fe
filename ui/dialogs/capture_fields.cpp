#include "ui/dialogs/capture_fields.h"

#include "core/run/launch/python_command.h"
#include "core/run/sample/sampler.h"
#include "ui/common/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>

namespace wg::ui {
namespace {

enum Window : std::uint8_t { Everything, AfterProfilerStart, InsideRange };

constexpr double kLongestSeconds = 1e6;
constexpr int kSwitchesInRow = 3;

} // namespace

CaptureFields::CaptureFields(QWidget* dialog)
    : QObject(dialog), m_window(new QComboBox), m_range(new QLineEdit), m_sampleRate(new QSpinBox) {
    for (const auto& [member, text] : {std::pair(&RunSettings::traceGpu, tr("Kernels and copies")),
                                       {&RunSettings::traceApi, tr("CUDA API calls")},
                                       {&RunSettings::traceNvtx, tr("NVTX ranges")},
                                       {&RunSettings::traceMemory, tr("Allocations")},
                                       {&RunSettings::traceCpu, tr("CPU samples")},
                                       {&RunSettings::traceUnifiedMemory, tr("Unified memory")},
                                       {&RunSettings::tracePower, tr("Power and clocks")},
                                       {&RunSettings::traceCallStacks, tr("Call stacks")},
                                       {&RunSettings::waitsForChildren, tr("Children that outlive it")},
                                       {&RunSettings::traceMpi, tr("MPI calls")},
                                       {&RunSettings::tracePyTorch, tr("PyTorch operators")}}) {
        connect(m_switches.emplace_back(member, new QCheckBox(text)).second, &QCheckBox::toggled, this,
                &CaptureFields::changed);
    }
    m_pyTorch = m_switches.back().second;
    m_pyTorch->setToolTip(tr("Record operators, their input shapes and modules. No change to the script is needed"));
    for (const auto& [member, name, tip] :
         {std::tuple(&RunSettings::delaySeconds, tr("Delay"), tr("Start recording after this many seconds")),
          {&RunSettings::durationSeconds, tr("Duration"),
           tr("Stop recording after this long. The program keeps running")},
          {&RunSettings::timeoutSeconds, tr("Timeout"), tr("Stop the program after this long")}}) {
        QDoubleSpinBox* field = m_times.emplace_back(member, new QDoubleSpinBox).second;
        field->setAccessibleName(name);
        field->setToolTip(tip);
        field->setRange(0, kLongestSeconds);
        field->setPrefix(name + ": ");
        field->setSuffix(tr(" s"));
        field->setSpecialValueText(tr("%1: none").arg(name));
    }
    m_sampleRate->setAccessibleName(tr("Sample rate"));
    m_sampleRate->setToolTip(tr("CPU samples per second for each thread"));
    m_sampleRate->setRange(1, sample::kHighestRateHz);
    m_sampleRate->setPrefix(tr("Samples: "));
    m_sampleRate->setSuffix(tr(" Hz"));
    m_window->setAccessibleName(tr("Keep"));
    m_window->addItems({tr("Everything"), tr("From cudaProfilerStart() to Stop()"), tr("Inside an NVTX range")});
    m_range->setAccessibleName(tr("NVTX range"));
    m_range->setPlaceholderText(tr("The range's name"));
    m_range->setEnabled(false);
    connect(m_window, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_range->setEnabled(index == InsideRange); });
}

void CaptureFields::addTo(QFormLayout& form) {
    auto* switches = new QGridLayout;
    for (int position = 0; const auto& entry : m_switches) {
        switches->addWidget(entry.second, position / kSwitchesInRow, position % kSwitchesInRow);
        ++position;
    }
    auto* window = new QHBoxLayout;
    window->addWidget(m_window);
    window->addWidget(m_range, 1);
    auto* times = new QHBoxLayout;
    for (const auto& entry : m_times) {
        times->addWidget(entry.second);
    }
    times->addWidget(m_sampleRate);
    form.addRow(tr("Trace"), switches);
    form.addRow(tr("Keep"), window);
    form.addRow(tr("Time"), times);
    for (QLayout* row : std::initializer_list<QLayout*>{switches, window, times}) {
        row->setSpacing(6);
    }
}

void CaptureFields::fill(const RunSettings& run) {
    for (const auto& [member, box] : m_switches) {
        box->setChecked(run.*member);
    }
    for (const auto& [member, field] : m_times) {
        field->setValue(run.*member);
    }
    m_window->setCurrentIndex(!run.captureRange.empty() ? InsideRange
                              : run.profileFromStart    ? Everything
                                                        : AfterProfilerStart);
    m_sampleRate->setValue(run.sampleRateHz);
    m_range->setText(qs(run.captureRange));
}

void CaptureFields::offerFor(const RunSettings& run) {
    m_pyTorch->setEnabled(runsPython(run) || m_pyTorch->isChecked());
}

void CaptureFields::apply(RunSettings& run) const {
    for (const auto& [member, box] : m_switches) {
        run.*member = box->isChecked();
    }
    for (const auto& [member, field] : m_times) {
        run.*member = field->value();
    }
    run.sampleRateHz = m_sampleRate->value();
    run.profileFromStart = m_window->currentIndex() != AfterProfilerStart;
    run.captureRange = m_window->currentIndex() == InsideRange ? m_range->text().toStdString() : "";
}

} // namespace wg::ui
