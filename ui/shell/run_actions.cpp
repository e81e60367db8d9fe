#include "ui/shell/run_actions.h"

#include "core/model/kernel_names.h"
#include "ui/common/theme.h"
#include "ui/debug/check_tab.h"
#include "ui/debug/debug_tab.h"
#include "ui/live/recording_page.h"
#include "ui/shell/main_window.h"

namespace wg::ui {

RunActions::RunActions(MainWindow& window)
    : QMenu(tr("R&un"), &window), m_window(window),
      m_new(addAction(ui::icon("new"), tr("&New Session…"), QKeySequence::New, this, [this] { askToRecord({}, {}); })),
      m_again(addAction(ui::icon("again"), tr("&Run Again"), Qt::CTRL | Qt::Key_R, this, &RunActions::runAgain)),
      m_pause(addAction(ui::icon("pause"), tr("&Pause or Resume"), Qt::CTRL | Qt::Key_P, this,
                        [this] { recording()->setPaused(!recording()->isPaused()); })),
      m_follow(addAction(tr("&Follow the Newest Events"), Qt::CTRL | Qt::Key_L, this,
                         [this] { recording()->toggleFollowing(); })),
      m_stop(addAction(ui::icon("stop"), tr("S&top"), Qt::CTRL | Qt::Key_Period, this,
                       [this] { m_window.currentSession()->stopRecording(); })) {
    m_follow->setCheckable(true);
    connect(this, &QMenu::aboutToShow, this,
            [this] { m_follow->setChecked(recording() != nullptr && recording()->follows()); });
    m_new->setStatusTip(tr("Run a program, unmodified, and record what it does"));
    addSeparator();
    addAction(ui::icon("check"), tr("&Check…"), Qt::CTRL | Qt::SHIFT | Qt::Key_K, this, [this] {
        ask(RunPurpose::Check, currentRun(), [this](const NewSessionDialog& dialog) {
            m_window.addTool(new CheckTab(dialog.settings(), dialog.checker()));
        });
    })->setStatusTip(tr("Find bad addresses, races and uninitialised memory, with compute-sanitizer"));
    addAction(ui::icon("go"), tr("&Debug…"), Qt::CTRL | Qt::Key_F5, this, [this] {
        ask(RunPurpose::Debug, currentRun(),
            [this](const NewSessionDialog& dialog) { m_window.addTool(new DebugTab(dialog.settings())); });
    })->setStatusTip(tr("Step through host and kernel code, with cuda-gdb"));
}

std::optional<RunSettings> RunActions::currentRun() const {
    const SessionTab* tab = m_window.currentSession();
    return tab == nullptr                                ? std::nullopt
           : tab->ownRun() || tab->document() == nullptr ? tab->ownRun()
                                                         : tab->document()->catalog().info.run;
}

RecordingPage* RunActions::recording() const {
    const SessionTab* tab = m_window.currentSession();
    return tab != nullptr && tab->isRecording() ? tab->recording() : nullptr;
}

void RunActions::refresh() {
    const bool isRecording = recording() != nullptr;
    m_follow->setEnabled(isRecording);
    m_stop->setEnabled(isRecording);
    m_pause->setEnabled(isRecording);
    m_again->setEnabled(!isRecording && currentRun());
}

void RunActions::ask(RunPurpose purpose, const std::optional<RunSettings>& preset,
                     const std::function<void(const NewSessionDialog&)>& start) {
    auto* dialog = new NewSessionDialog(purpose, preset, &m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [dialog, start] { start(*dialog); });
    dialog->open();
}

void RunActions::askToRecord(const std::optional<RunSettings>& preset, const std::filesystem::path& previousRun) {
    ask(RunPurpose::Record, preset, [this, previousRun](const NewSessionDialog& dialog) {
        m_window.addSession(new SessionTab(dialog.settings(), previousRun));
    });
}

void RunActions::runAgain() {
    const SessionTab& tab = *m_window.currentSession();
    if (tab.ownRun()) {
        m_window.addSession(new SessionTab(*tab.ownRun(), tab.file().empty() ? tab.previousRun() : tab.file()));
    } else {
        // A file's command is shown before it is run.
        askToRecord(currentRun(), tab.file());
    }
}

void RunActions::debugKernel(NameId kernel) {
    const SessionTab& tab = *m_window.currentSession();
    const Name& name = tab.document()->catalog().name(kernel);
    // Only a symbol tells one instance of a template from another, and GDB cannot read every demangled name.
    const std::string function =
        name.recorded.starts_with("_Z") ? name.recorded : std::string(bareKernelName(name.full));
    if (tab.ownRun()) {
        m_window.addTool(new DebugTab(*tab.ownRun(), function));
    } else {
        ask(RunPurpose::Debug, currentRun(), [this, function](const NewSessionDialog& dialog) {
            m_window.addTool(new DebugTab(dialog.settings(), function));
        });
    }
}

} // namespace wg::ui
