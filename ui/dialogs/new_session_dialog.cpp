#include "ui/dialogs/new_session_dialog.h"

#include "core/base/installation.h"
#include "core/model/secrets.h"
#include "core/run/debug/local_tools.h"
#include "core/storage/tables/run_settings_json.h"
#include "ui/common/session_secrets.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/capture_fields.h"
#include "ui/dialogs/machine_row.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>

namespace wg::ui {
namespace {

const QString kLastRunKey = "lastRun";

/// People type `~/`, and no shell is there to expand it.
std::string typedPath(const QLineEdit& field, const QString& home = QDir::homePath()) {
    const QString text = field.text().trimmed();
    return (text == "~" || text.startsWith("~/") ? home + text.mid(1) : text).toStdString();
}

} // namespace

NewSessionDialog::NewSessionDialog(RunPurpose purpose, const std::optional<RunSettings>& preset, QWidget* parent)
    : QDialog(parent), m_purpose(purpose), m_executable(new QLineEdit), m_arguments(new QLineEdit),
      m_directory(new QLineEdit), m_environment(new QPlainTextEdit), m_host(new QLineEdit),
      m_capture(new CaptureFields(this)), m_cupti(new QLineEdit), m_machine(new MachineRow),
      m_problem(plainLabel({}, "error")) {
    const std::array titles{tr("New Session"), tr("Check"), tr("Debug"), tr("Collect Metrics")};
    setWindowTitle(titles.at(indexOf(purpose)));
    setMinimumWidth(fontMetrics().horizontalAdvance('0') * 80);
    auto* form = new QFormLayout;
    form->setVerticalSpacing(9);
    addFields(*form);
    m_problem->setWordWrap(true);
    m_problem->setMinimumHeight(fontMetrics().height() * 2);

    auto* buttons = new QDialogButtonBox(this);
    m_run =
        buttons->addButton(purpose == RunPurpose::Measure ? tr("Continue") : tr("&Run"), QDialogButtonBox::AcceptRole);
    m_run->setDefault(true);
    buttons->addButton(tr("Cancel"), QDialogButtonBox::RejectRole);
    if (std::error_code ignored;
        purpose != RunPurpose::Measure && std::filesystem::exists(installation::example(), ignored)) {
        connect(buttons->addButton(tr("Use the Example"), QDialogButtonBox::ResetRole), &QPushButton::clicked, this,
                [this] {
                    // Its loop is over in a moment.
                    constexpr int kExampleRateHz = 1000;
                    fill(m_purpose == RunPurpose::Record
                             ? RunSettings{.executable = installation::example(),
                                           .arguments = {"naive"},
                                           .sampleRateHz = kExampleRateHz}
                             : RunSettings{installation::example().replace_filename("bugs"), {"overrun"}});
                });
    }
    connect(buttons, &QDialogButtonBox::accepted, this, &NewSessionDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 18, 18, 14);
    layout->addLayout(form);
    layout->addWidget(m_problem);
    layout->addWidget(buttons);

    for (QLineEdit* field : {m_executable, m_arguments, m_directory, m_host, m_cupti}) {
        connect(field, &QLineEdit::textChanged, this, &NewSessionDialog::validate);
    }
    connect(m_capture, &CaptureFields::changed, this, &NewSessionDialog::validate);
    connect(m_machine, &MachineRow::gpuChosen, this, &NewSessionDialog::assign);
    connect(m_environment, &QPlainTextEdit::textChanged, this, &NewSessionDialog::validate);
    const std::string lastRun = QSettings().value(kLastRunKey).toString().toStdString();
    fill(withKnownSecrets(preset ? *preset : runSettingsFromJson(lastRun).value_or(RunSettings())));
    m_executable->setFocus();
}

void NewSessionDialog::addFields(QFormLayout& form) {
    m_executable->setPlaceholderText(tr("A program, or an interpreter such as python3"));
    m_arguments->setPlaceholderText(tr("As in a shell, but nothing is expanded"));

    m_cupti->setPlaceholderText(tr("Found automatically"));
    m_environment->setPlaceholderText(tr("NAME=VALUE, one a line"));
    m_environment->setProperty("role", "field");
    m_environment->setTabChangesFocus(true);
    m_environment->setFixedHeight(fontMetrics().height() * 4);
    m_host->setPlaceholderText(tr("This machine, or an ssh host such as user@server"));

    form.addRow(tr("&Executable"), withBrowser(m_executable, tr("Executable"), false));
    form.addRow(tr("&Arguments"), m_arguments);
    form.addRow(tr("&Directory"), withBrowser(m_directory, tr("Directory"), true));
    form.addRow(tr("En&vironment"), m_environment);
    form.addRow(tr("&Host"), m_host);
    const int firstOfRecording = form.rowCount();
    m_capture->addTo(form);
    form.addRow(tr("C&UPTI folder"), withBrowser(m_cupti, tr("CUPTI folder"), true));
    // Hidden, they still carry a session's settings on to its next recording.
    for (int row = firstOfRecording; row < form.rowCount(); ++row) {
        form.setRowVisible(row, m_purpose == RunPurpose::Record);
    }
    if (m_purpose == RunPurpose::Check) {
        m_checker = new QComboBox;
        m_checker->addItems({tr("Bad addresses and failed calls (memcheck)"), tr("Races on shared memory (racecheck)"),
                             tr("Reads of uninitialised memory (initcheck)"), tr("Misused barriers (synccheck)")});
        form.addRow(tr("&Look for"), m_checker);
    }
    form.addRow(tr("&GPU"), m_machine);
}

std::string NewSessionDialog::checker() const {
    return std::string(debug::kCheckers.at(static_cast<std::size_t>(m_checker->currentIndex())));
}

QWidget* NewSessionDialog::withBrowser(QLineEdit* field, const QString& name, bool isFolder) {
    field->setAccessibleName(name);
    auto* button = new QPushButton(tr("Browse…"));
    button->setAccessibleName(tr("Browse for: %1").arg(name));
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, [this, field, isFolder] {
        const QString start = qs(typedPath(*field));
        const QString path = isFolder ? QFileDialog::getExistingDirectory(this, {}, start)
                                      : QFileDialog::getOpenFileName(this, {}, start);
        if (!path.isEmpty()) {
            field->setText(path);
        }
    });
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->addWidget(field);
    layout->addWidget(button);
    row->setFocusProxy(field);
    return row;
}

void NewSessionDialog::fill(const RunSettings& settings) {
    QStringList variables;
    std::ranges::transform(settings.environment, std::back_inserter(variables), QString::fromStdString);
    m_executable->setText(qs(settings.executable));
    m_arguments->setText(qs(shellWords(settings.arguments)));
    m_directory->setText(qs(settings.directory));
    m_environment->setPlainText(variables.join('\n'));
    m_host->setText(qs(settings.host));
    m_capture->fill(settings);
    m_cupti->setText(qs(settings.cuptiPath));
    validate();
}

RunSettings NewSessionDialog::settings() const {
    std::vector<std::string> variables;
    for (const QString& line : m_environment->toPlainText().split('\n')) {
        if (!line.trimmed().isEmpty()) {
            variables.push_back(line.trimmed().toStdString());
        }
    }
    RunSettings run{.arguments =
                        splitShellWords(m_arguments->text().toStdString()).value_or(std::vector<std::string>()),
                    .environment = variables,
                    .host = m_host->text().trimmed().toStdString()};
    // On another host, paths count from the home folder anyway.
    const QString home = run.host.empty() ? QDir::homePath() : ".";
    run.executable = typedPath(*m_executable, home);
    run.directory = typedPath(*m_directory, home);
    run.cuptiPath = typedPath(*m_cupti, home);
    m_capture->apply(run);
    return run;
}

std::optional<RunProblem> NewSessionDialog::findProblem() const {
    if (!splitShellWords(m_arguments->text().toStdString())) {
        return RunProblem{RunField::Arguments, tr("A quote in the arguments is not closed.").toStdString()};
    }
    const RunSettings run = settings();
    const auto askFor = [](RunField field, const std::string& masked) {
        return RunProblem{
            field, tr("Secrets are never saved. Type the real value into '%1'.").arg(oneLine(masked)).toStdString()};
    };
    if (const std::optional<std::string> argument = maskedArgument(run)) {
        return askFor(RunField::Arguments, *argument);
    }
    if (const std::optional<std::string> variable = maskedVariable(run)) {
        return askFor(RunField::Variables, *variable);
    }
    return m_purpose == RunPurpose::Record ? checkRun(run) : checkProgramToRun(run);
}

void NewSessionDialog::validate() {
    const std::optional<RunProblem> problem = findProblem();
    const auto isAbout = [&](RunField field) { return problem && problem->field == field; };
    // An empty form is not a mistake yet.
    const bool isBlank = isAbout(RunField::Executable) && m_executable->text().isEmpty();
    markInvalid(*m_executable, isAbout(RunField::Executable) && !isBlank);
    markInvalid(*m_arguments, isAbout(RunField::Arguments));
    markInvalid(*m_host, isAbout(RunField::Host));
    m_directory->setPlaceholderText(m_host->text().isEmpty() ? QDir::currentPath() : tr("The home folder there"));
    markInvalid(*m_directory, isAbout(RunField::Directory));
    markInvalid(*m_environment, isAbout(RunField::Variables));
    m_problem->setText(problem && !isBlank ? qs(problem->message) : QString());
    m_run->setEnabled(!problem);
    RunSettings checked = settings();
    m_capture->offerFor(checked);
    checked.executable = problem ? "" : checked.executable;
    m_machine->setRun(checked, m_purpose == RunPurpose::Record);
}

void NewSessionDialog::assign(const QString& assignment) {
    QStringList lines = m_environment->toPlainText().split('\n', Qt::SkipEmptyParts);
    lines.removeIf(
        [name = assignment.section('=', 0, 0) + '='](const QString& line) { return line.trimmed().startsWith(name); });
    m_environment->setPlainText((assignment.endsWith('=') ? lines : lines << assignment).join('\n'));
}

void NewSessionDialog::accept() {
    QSettings().setValue(kLastRunKey, qs(toJson(rememberSecrets(settings()))));
    QDialog::accept();
}

} // namespace wg::ui
