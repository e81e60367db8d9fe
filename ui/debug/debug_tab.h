#pragma once

#include "core/run/debug/debugger.h"
#include "ui/common/job_queue.h"
#include "ui/debug/tool_tab.h"

#include <QTimer>

class QLabel;

namespace wg::ui {

class DebugView;

/// A program under cuda-gdb, and the actions that move it on.
class DebugTab : public ToolTab {
    Q_OBJECT

public:
    /// With the symbol of a `kernel`, it runs to that at once.
    explicit DebugTab(RunSettings run, std::string kernel = {});
    ~DebugTab() override;

    [[nodiscard]] QString title() const override;
    [[nodiscard]] QMenu* menu() const override { return m_menu; }
    /// Null until it has started.
    [[nodiscard]] debug::Debugger* debugger() const { return m_debugger.get(); }

private:
    QList<QWidget*> addActions();
    void begin(std::shared_ptr<debug::Debugger> debugger);
    void poll();
    void refresh();
    void go();

    RunSettings m_run;
    std::string m_kernel;
    QMenu* m_menu;
    QLabel* m_status;
    QLabel* m_cautions;
    QAction* m_go = nullptr;
    QAction* m_interrupt = nullptr;
    QAction* m_kill = nullptr;
    QList<QAction*> m_steps;
    std::shared_ptr<debug::Debugger> m_debugger;
    DebugView* m_view = nullptr;
    bool m_isStale = false;
    bool m_mayFreezeDisplay = false;
    QTimer m_timer;
    JobQueue m_jobs;
};

} // namespace wg::ui
