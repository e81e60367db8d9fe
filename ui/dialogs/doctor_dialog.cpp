#include "ui/dialogs/doctor_dialog.h"

#include "core/run/remote/remote_target.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QBoxLayout>
#include <QPushButton>

namespace wg::ui {

DoctorDialog::DoctorDialog(const RunSettings& run, QWidget* parent) : QDialog(parent) {
    setWindowTitle(run.host.empty() ? tr("Doctor") : tr("Doctor: %1").arg(oneLine(run.host)));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(fontMetrics().horizontalAdvance('0') * 90, fontMetrics().height() * 26);
    auto* sheet = new FactSheet;
    sheet->setAccessibleName(tr("Checks"));
    sheet->setPlainText(tr("Checking…"));
    auto* close = new QPushButton(tr("Close"));
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(sheet);
    layout->addWidget(close, 0, Qt::AlignRight);
    connect(close, &QPushButton::clicked, this, &QDialog::accept);
    connect(&m_jobs, &JobQueue::failed, sheet, &FactSheet::setPlainText);
    m_jobs.post(
        [run](const std::stop_token& stop) {
            JobStatus status;
            return remote::checkTarget(run, false, status.reporter(stop));
        },
        [sheet](const std::vector<Check>& checks) {
            const ThemeColours& theme = Theme::colours();
            const std::array<std::pair<QString, QColor>, 4> styles{{{tr("OK"), theme.accent},
                                                                    {tr("Note"), theme.line},
                                                                    {tr("Warning"), theme.warning},
                                                                    {tr("Problem"), theme.error}}};
            sheet->begin();
            for (const Check& check : checks) {
                const auto& [lead, colour] = styles.at(indexOf(check.result));
                sheet->addCallout(lead, oneLine(check.finding) + '.', oneLine(check.fix), colour);
            }
            sheet->finish();
        });
}

} // namespace wg::ui
