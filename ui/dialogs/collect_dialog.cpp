#include "ui/dialogs/collect_dialog.h"

#include "core/model/secrets.h"
#include "ui/common/layouts.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/metric_picker.h"
#include "ui/panels/console_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QStackedLayout>
#include <QStyle>

namespace wg::ui {

CollectDialog::CollectDialog(std::filesystem::path session, RunSettings run, const QString& kernelName,
                             MetricRequest request, QWidget* parent)
    : QDialog(parent), m_session(std::move(session)), m_run(std::move(run)), m_preset(std::move(request)),
      m_launches(new QComboBox), m_picker(new MetricPicker(MetricPicker::Purpose::Choose)),
      m_samples(new QCheckBox(tr("Also sample program counters, for stalls by source line (one more run)"))),
      m_pages(new QStackedLayout), m_status(plainLabel()) {
    setWindowTitle(tr("Collect Metrics"));
    m_launches->setAccessibleName(tr("Launches"));
    m_launches->addItem(m_preset.fromLaunch ? tr("The selected one") : tr("The first"), 1);
    m_launches->addItem(tr("The first 10"), 10);
    m_launches->addItem(tr("All"), 0);
    // A file's command is shown, whole, before it is run.
    const RunSettings shown = withoutSecrets(m_run, maskForOwnRun(m_run));
    std::vector<std::string> words = shown.environment;
    words.push_back(shown.executable);
    words.insert(words.end(), shown.arguments.begin(), shown.arguments.end());
    QLabel* command = plainLabel(tr("%1\nin %2").arg(qs(printable(shellWords(words))), oneLine(m_run.directory)) +
                                 (m_run.cuptiPath.empty() ? QString() : tr(", with %1").arg(oneLine(m_run.cuptiPath))));
    QLabel* kernel = plainLabel(kernelName);
    for (QLabel* label : {command, kernel, m_status}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    m_status->setAccessibleName(tr("Status"));
    auto* form = new QFormLayout;
    form->addRow(tr("Kernel"), kernel);
    form->addRow(tr("Runs again"), command);
    form->addRow(tr("Launches"), m_launches);
    auto* buttons = new QDialogButtonBox;
    m_start = buttons->addButton(tr("Collect"), QDialogButtonBox::AcceptRole);
    m_close = buttons->addButton(tr("Cancel"), QDialogButtonBox::RejectRole);
    m_pages->addWidget(m_picker);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(form);
    layout->addLayout(m_pages, 1);
    layout->addWidget(m_samples);
    layout->addWidget(m_status);
    layout->addWidget(buttons);
    resize(fontMetrics().horizontalAdvance('0') * 110, fontMetrics().height() * 36);
    m_picker->setFocus();

    for (const std::string& name : m_preset.metrics) {
        m_picker->choose(name);
    }
    m_samples->setChecked(m_preset.samplesPcs);
    connect(m_picker, &MetricPicker::changed, this, &CollectDialog::plan);
    connect(m_samples, &QCheckBox::toggled, this, &CollectDialog::plan);
    connect(buttons, &QDialogButtonBox::accepted, this, &CollectDialog::start);
    connect(buttons, &QDialogButtonBox::rejected, this, &CollectDialog::reject);
    connect(&m_jobs, &JobQueue::failed, this, [this](const QString& message) {
        m_isRunning ? finish({message}, true) : setStatus(*m_status, message, true);
    });
    plan();
}

CollectDialog::~CollectDialog() {
    m_stop.request_stop();
}

MetricRequest CollectDialog::request() const {
    return {.metrics = m_picker->chosen(),
            .samplesPcs = m_samples->isChecked(),
            .launchCount = m_launches->currentData().toInt(),
            .onlyKernel = m_preset.onlyKernel,
            .fromLaunch = m_launches->currentIndex() == 0 ? m_preset.fromLaunch : std::nullopt};
}

void CollectDialog::plan() {
    m_jobs.cancelAll();
    m_start->setEnabled(false);
    if (request().isEmpty()) {
        setStatus(*m_status, tr("Choose a set or some metrics."), false);
        return;
    }
    setStatus(*m_status, tr("Counting passes…"), false);
    m_jobs.post(
        [wanted = request(), run = m_run](const std::stop_token& stop) {
            JobStatus unwatched;
            return checkRequest(wanted, run, unwatched.reporter(stop));
        },
        [this](CounterPlan counters) {
            setStatus(*m_status, counters.metrics.empty() ? tr("Sampling replays nothing.") : qs(counters.describe()),
                      false);
            m_plan = std::move(counters);
            m_start->setEnabled(true);
            m_start->setDefault(true);
        });
}

void CollectDialog::start() {
    m_isRunning = true;
    m_consoleFile.open();
    m_pages->setCurrentIndex(m_pages->addWidget(new ConsoleView(m_consoleFile.fileName())));
    m_launches->setEnabled(false);
    m_samples->setEnabled(false);
    m_start->hide();
    m_close->setText(tr("Stop and Keep"));
    const CollectionHooks hooks{m_stop.get_token(),
                                [this](const std::string& step) {
                                    QMetaObject::invokeMethod(this,
                                                              [this, step] { setStatus(*m_status, qs(step), false); });
                                },
                                pathOf(m_consoleFile.fileName())};
    m_jobs.post([session = m_session, run = m_run, wanted = request(), counters = *m_plan,
                 hooks](const std::stop_token&) { return collectMetrics(session, run, wanted, counters, hooks); },
                [this](const std::vector<Diagnostic>& diagnostics) {
                    QStringList messages;
                    for (const Diagnostic& diagnostic : diagnostics) {
                        messages << oneLine(diagnostic.message);
                    }
                    finish(messages, std::ranges::count(diagnostics, Severity::Warning, &Diagnostic::severity) > 0);
                });
}

void CollectDialog::finish(const QStringList& messages, bool needsAttention) {
    m_isRunning = false;
    setStatus(*m_status, messages.join("\n\n"), needsAttention);
    m_close->setText(tr("Close"));
    m_close->setFocus();
    Q_EMIT collected();
    if (messages.isEmpty()) {
        accept();
    }
}

void CollectDialog::reject() {
    if (m_isRunning) {
        m_stop.request_stop();
        setStatus(*m_status, tr("Stopping…"), false);
    } else {
        QDialog::reject();
    }
}

} // namespace wg::ui
