#include "ui/shell/main_window.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/base/installation.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/debug/tool_tab.h"
#include "ui/document/explainer.h"
#include "ui/ranks/job_page.h"
#include "ui/shell/export_actions.h"
#include "ui/shell/help_menu.h"
#include "ui/shell/recent_files.h"
#include "ui/shell/run_actions.h"
#include "ui/shell/start_page.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QEventLoop>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QRegularExpression>
#include <QScreen>
#include <QStatusBar>
#include <QTabBar>
#include <QToolBar>
#include <QTreeView>

namespace wg::ui {
namespace {

const QString kGeometryKey = "geometry";

/// Crowded tabs keep only their ends, and PyTorch's long ending is the same in every file.
QString tabTextOf(QString title) {
    static const QRegularExpression ending(R"((?<=\S)(\.pt\.trace)?\.json(\.gz)?(?= |$))");
    return withoutMnemonic(title.remove(ending));
}

void addThemeChoices(QMenu& menu) {
    auto* group = new QActionGroup(&menu);
    for (const auto& choice : {std::pair(ThemeChoice::Desktop, MainWindow::tr("Follow the Desktop")),
                               {ThemeChoice::Light, MainWindow::tr("Light")},
                               {ThemeChoice::Dark, MainWindow::tr("Dark")}}) {
        QAction* action = menu.addAction(choice.second, [theme = choice.first] {
            Theme::current().choose(theme);
            Theme::current().remember();
        });
        action->setCheckable(true);
        action->setChecked(choice.first == Theme::current().choice());
        group->addAction(action);
    }
}

} // namespace

MainWindow::MainWindow()
    : m_tabs(new QTabWidget), m_history(panelToolBar()), m_totals(plainLabel({}, "faint")),
      m_fileMenu(new QMenu(tr("&File"), this)), m_running(new RunActions(*this)), m_helpMenu(new HelpMenu(*this)) {
    setWindowIcon(icon("warpglass"));
    setAcceptDrops(true);
    setCentralWidget(m_tabs);
    statusBar()->addPermanentWidget(m_totals);
    const QList<QAction*> ways = addFileMenu();

    QToolBar* bar = panelToolBar();
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->addActions({m_comparing->previousRunAction(), ways[0], m_running->againAction(), m_running->stopAction(),
                     ways[1], m_saveAs, m_comparing->compareAction()});
    m_tabs->setCornerWidget(bar);
    for (const auto& [name, text] : {std::pair("go-back", tr("Back")), {"go-forward", tr("Forward")}}) {
        m_noHistory << new QAction(icon(name), text, this);
        m_noHistory.back()->setEnabled(false);
    }
    m_tabs->setCornerWidget(m_history, Qt::TopLeftCorner);
    m_tabs->setTabsClosable(true);
    m_tabs->setElideMode(Qt::ElideMiddle);
    auto* start = new StartPage(ways);
    m_tabs->addTab(start, icon("home"), tr("Start"));
    for (const auto side : {QTabBar::LeftSide, QTabBar::RightSide}) {
        m_tabs->tabBar()->setTabButton(0, side, nullptr);
    }
    connect(start, &StartPage::openRequested, this, &MainWindow::open);
    connect(m_tabs, &QTabWidget::currentChanged, this, &MainWindow::refresh);
    connect(m_tabs, &QTabWidget::tabCloseRequested, this, [this](int index) { closeTab(m_tabs->widget(index)); });

    if (!restoreGeometry(QSettings().value(kGeometryKey).toByteArray())) {
        // The frame's size is not known until the window shows.
        constexpr QSize kFrame(8, 40);
        resize(QSize(1600, 1000).boundedTo(screen()->availableSize() - kFrame));
    }
    refresh();
}

QList<QAction*> MainWindow::addFileMenu() {
    QMenu& menu = *m_fileMenu;
    menu.addAction(m_running->newSessionAction());
    QAction* choose = menu.addAction(icon("open"), tr("&Open…"), QKeySequence::Open, this, &MainWindow::askToOpen);
    QMenu* recent = menu.addMenu(tr("Open R&ecent"));
    connect(&menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : recentFiles()) {
            recent->addAction(withoutMnemonic(path), this, [this, path] { open(path); });
        }
        recent->setEnabled(!recent->isEmpty());
    });
    QAction* demo =
        menu.addAction(icon("demo"), tr("Open the &Demo"), this, [this] { open(qs(installation::demoSession())); });
    menu.addAction(tr("Open the Demo, &Tuned"), this, [this] { open(qs(installation::tunedDemoSession())); });
    menu.addAction(tr("Open the &PyTorch Demo"), this, [this] { open(qs(installation::pyTorchDemoSession())); });
    menu.addAction(tr("Open the Demo of Four Ran&ks"), this, [this] { open(qs(installation::ranksDemoSession())); });
    m_saveAs = menu.addAction(icon("save"), tr("&Save As…"), this, [this] { currentSession()->saveAs(); });
    m_saveAs->setShortcuts({Qt::CTRL | Qt::Key_S, Qt::CTRL | Qt::SHIFT | Qt::Key_S});
    m_exporting = new ExportActions(*this, menu);
    menu.addSeparator();
    m_comparing = new CompareActions(*this, menu);
    menu.addSeparator();
    addThemeChoices(*menu.addMenu(tr("T&heme")));
    menu.addSeparator();
    m_closeTab =
        menu.addAction(tr("&Close Tab"), Qt::CTRL | Qt::Key_W, this, [this] { closeTab(m_tabs->currentWidget()); });
    menu.addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    choose->setStatusTip(tr("A session, or a file from another profiler. Or drop it here"));
    demo->setStatusTip(tr("Browse a small pipeline with the usual mistakes"));
    return {m_running->newSessionAction(), choose, demo};
}

QList<SessionTab*> MainWindow::sessions() const {
    QList<SessionTab*> tabs;
    for (int index = 1; index < m_tabs->count(); ++index) {
        tabs << qobject_cast<SessionTab*>(m_tabs->widget(index));
    }
    tabs.removeAll(nullptr);
    return tabs;
}

SessionTab* MainWindow::currentSession() const {
    return qobject_cast<SessionTab*>(m_tabs->currentWidget());
}

CompareTab* MainWindow::currentComparison() const {
    return qobject_cast<CompareTab*>(m_tabs->currentWidget());
}

ToolTab* MainWindow::currentTool() const {
    return qobject_cast<ToolTab*>(m_tabs->currentWidget());
}

void MainWindow::addTool(ToolTab* tab) {
    m_tabs->setCurrentIndex(m_tabs->addTab(tab, tabTextOf(tab->title())));
    tab->setFocus();
}

void MainWindow::compare(const CompareRequest& request) {
    auto* tab = new CompareTab(request);
    connect(tab, &CompareTab::changed, this, [this, tab] {
        m_tabs->setTabText(m_tabs->indexOf(tab), tabTextOf(tab->title()));
        refresh();
    });
    connect(tab, &CompareTab::closeRequested, this, [this, tab] { closeTab(tab); });
    connect(tab, &CompareTab::changeRequested, this, [this, tab] { m_comparing->ask(tab); });
    m_tabs->setCurrentIndex(m_tabs->addTab(tab, icon("compare"), tabTextOf(tab->title())));
}

void MainWindow::refresh() {
    for (SessionTab* tab : sessions()) {
        m_tabs->setTabText(m_tabs->indexOf(tab), tabTextOf(tab->title()));
        m_tabs->setTabToolTip(m_tabs->indexOf(tab), tab->file().empty() ? QString() : asTooltip(qs(tab->file())));
    }
    const SessionTab* tab = currentSession();
    const Document* document = tab != nullptr ? tab->document() : nullptr;
    const CompareTab* comparison = currentComparison();
    // Qt would take "[*]" for its own mark.
    setWindowTitle((tab != nullptr             ? tab->title()
                    : comparison != nullptr    ? comparison->title()
                    : currentTool() != nullptr ? currentTool()->title()
                                               : QString())
                       .replace("[*]", "[*][*]"));
    m_closeTab->setEnabled(m_tabs->currentIndex() > 0);
    m_comparing->refresh();
    m_saveAs->setEnabled(document != nullptr);
    m_exporting->refresh();
    m_running->refresh();
    m_totals->clear();
    m_history->clear();
    m_history->addActions(document != nullptr ? tab->workspace()->historyActions() : m_noHistory);
    menuBar()->clear();
    menuBar()->addMenu(m_fileMenu);
    menuBar()->addMenu(m_running);
    if (document != nullptr) {
        for (QMenu* menu : tab->workspace()->menus()) {
            menuBar()->addMenu(menu);
        }
        connect(document, &Document::debuggingRequested, m_running, &RunActions::debugKernel, Qt::UniqueConnection);
        if (const Explainer* explainer = document->explainer()) {
            connect(explainer, &Explainer::changed, this, &MainWindow::showTotals, Qt::UniqueConnection);
        }
        showTotals();
    } else if (tab != nullptr && tab->jobPage() != nullptr) {
        const collectives::Job& job = tab->jobPage()->job();
        m_totals->setText(
            tr("Ranks: %1 · Wall time: %2").arg(countText(std::ssize(job.ranks)), durationText(job.wallNs)));
    } else if (comparison != nullptr && comparison->view() != nullptr) {
        menuBar()->addMenu(comparison->view()->menu());
    } else if (currentTool() != nullptr && currentTool()->menu() != nullptr) {
        menuBar()->addMenu(currentTool()->menu());
    }
    menuBar()->addMenu(m_helpMenu);
}

void MainWindow::showTotals() {
    const Document* document = currentSession() != nullptr ? currentSession()->document() : nullptr;
    if (document == nullptr) {
        return;
    }
    const Session& session = document->session();
    const bottlenecks::Analysis* analysis = document->explainer() != nullptr ? document->explainer()->shown() : nullptr;
    const QString gpu = analysis != nullptr && !analysis->devices.empty()
                            ? tr("GPU compute: %1").arg(qs(bottlenecks::describeCompute(analysis->focus)))
                            : (session.gpuBusyShare() ? tr("GPU busy: %1 of the whole run") : tr("GPU work: %1"))
                                  .arg(Wording::gpuBusyShare(session));
    m_totals->setText(session.hasTimeline()
                          ? tr("Events: %1 · Wall time: %2 · %3")
                                .arg(countText(session.index.events), durationText(session.index.wallNs), gpu)
                          : tr("This file has counters, but no timeline"));
}

void MainWindow::addSession(SessionTab* tab) {
    connect(tab, &SessionTab::changed, this, [this, tab] {
        if ((tab->document() != nullptr || tab->jobPage() != nullptr) && QFileInfo::exists(qs(tab->file())) &&
            !installation::isDemo(tab->file())) {
            noteRecentFile(qs(tab->file()));
        }
        refresh();
    });
    connect(tab, &SessionTab::closeRequested, this, [this, tab] { closeTab(tab); });
    connect(tab, &SessionTab::runAgainRequested, m_running, &RunActions::runAgain);
    connect(tab, &SessionTab::reopenRequested, this, [this, tab] {
        closeTab(tab);
        open(qs(tab->file()));
    });
    connect(tab, &SessionTab::openRequested, this, [this, tab](const OpenRequest& request, bool replacesTab) {
        if (replacesTab) {
            closeTab(tab);
        }
        // A rank that is open already only moves to the moment.
        for (SessionTab* each : sessions()) {
            if (request.stretch && each->file() == request.recording && each->document() != nullptr) {
                m_tabs->setCurrentWidget(each);
                Q_EMIT each->document()->rangeRevealRequested(*request.stretch);
                return;
            }
        }
        addSession(new SessionTab(request));
    });
    m_tabs->setCurrentIndex(m_tabs->addTab(tab, {}));
    tab->setFocus();
}

void MainWindow::open(const QString& path) {
    const std::filesystem::path file = pathOf(QFileInfo(path).absoluteFilePath());
    for (SessionTab* tab : sessions()) {
        if (tab->file() == file && !tab->isStale()) {
            m_tabs->setCurrentWidget(tab);
            return;
        }
    }
    addSession(new SessionTab({.files = {file}, .clocks = m_clocks}));
}

void MainWindow::openToFirstPicture(const QString& path) {
    addSession(new SessionTab(
        {.files = {pathOf(QFileInfo(path).absoluteFilePath())}, .clocks = m_clocks, .endsAtFirstPicture = true}));
}

void MainWindow::openTogether(const QStringList& paths) {
    if (paths.size() == 1) {
        open(paths.front());
    } else {
        std::vector<std::filesystem::path> files;
        std::ranges::transform(paths, std::back_inserter(files), pathOf);
        addSession(new SessionTab({.files = files, .clocks = m_clocks}));
    }
}

bool MainWindow::confirmStop() {
    QMessageBox box(QMessageBox::Question, tr("Still Recording"),
                    tr("Stop the program? What was recorded is kept, and listed under Recent."), QMessageBox::Cancel,
                    this);
    const QPushButton* stop = box.addButton(tr("Stop"), QMessageBox::AcceptRole);
    box.exec();
    return box.clickedButton() == stop;
}

void MainWindow::closeTab(QWidget* page) {
    if (auto* tab = qobject_cast<SessionTab*>(page); tab != nullptr && tab->isRecording()) {
        if (!confirmStop()) {
            return;
        }
        // Stopping takes a moment, so the tab stays until its session is whole.
        if (tab->isRecording()) {
            connect(
                tab, &SessionTab::changed, this, [this, tab] { closeTab(tab); }, Qt::SingleShotConnection);
            tab->stopRecording();
            return;
        }
    }
    m_tabs->removeTab(m_tabs->indexOf(page));
    page->deleteLater();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (std::ranges::any_of(sessions(), &SessionTab::isRecording) && !confirmStop()) {
        event->ignore();
        return;
    }
    for (SessionTab* tab : sessions()) {
        tab->stopRecording();
    }
    for (SessionTab* tab : sessions()) {
        if (tab->isRecording()) {
            QEventLoop wait;
            connect(tab, &SessionTab::changed, &wait, &QEventLoop::quit);
            wait.exec(QEventLoop::ExcludeUserInputEvents);
        }
    }
    QSettings().setValue(kGeometryKey, saveGeometry());
}

void MainWindow::askToOpen() {
    auto* dialog = new QFileDialog(this, tr("Open a File, or Several as One Session"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->setNameFilters(
        {tr("Recordings (*.wgdb *.nvvp *.nvprof *.prof *.sqlite *.db *.nsys-rep *.qdrep *.ncu-rep *.ncu-repz *.csv "
            "*.json *.pb *.gz *.tgz *.tar *.zip *.xz *.bz2 *.zst)"),
         tr("All files (*)")});
    // Qt's own dialog, where the desktop has none, cuts sizes and dates short.
    if (const auto* files = dialog->findChild<QTreeView*>()) {
        files->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    }
    connect(dialog, &QFileDialog::filesSelected, this, &MainWindow::openTogether);
    dialog->open();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    for (const QUrl& url : event->mimeData()->urls()) {
        if (url.isLocalFile()) {
            open(url.toLocalFile());
        }
    }
}

} // namespace wg::ui
