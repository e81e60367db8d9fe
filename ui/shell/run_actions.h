#pragma once

#include "ui/dialogs/new_session_dialog.h"

#include <QMenu>

namespace wg::ui {

class MainWindow;
class RecordingPage;

/// The Run menu: recording, checking and debugging a program.
class RunActions : public QMenu {
    Q_OBJECT

public:
    explicit RunActions(MainWindow& window);

    [[nodiscard]] QAction* newSessionAction() const { return m_new; }
    [[nodiscard]] QAction* againAction() const { return m_again; }
    [[nodiscard]] QAction* stopAction() const { return m_stop; }
    void refresh();

    void runAgain();
    /// Runs the current session's program to one of its kernels.
    void debugKernel(NameId kernel);

private:
    /// The current session's, if it has any.
    [[nodiscard]] std::optional<RunSettings> currentRun() const;
    /// Null unless the tab in front is recording.
    [[nodiscard]] RecordingPage* recording() const;
    void ask(RunPurpose purpose, const std::optional<RunSettings>& preset,
             const std::function<void(const NewSessionDialog&)>& start);
    void askToRecord(const std::optional<RunSettings>& preset, const std::filesystem::path& previousRun);

    MainWindow& m_window;
    QAction* m_new;
    QAction* m_again;
    QAction* m_pause;
    QAction* m_follow;
    QAction* m_stop;
};

} // namespace wg::ui
