#include "ui/host/host_panel.h"

#include "core/analysis/host/wording.h"
#include "ui/common/layouts.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/host/call_table.h"
#include "ui/host/flame_graph.h"
#include "ui/panels/range_switch.h"
#include "ui/source/timed_source.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QSplitter>
#include <QStackedLayout>
#include <QToolBar>

namespace wg::ui {
namespace {

enum ThreadChoice : std::uint8_t { WorkingThreads, AllThreads, FirstRank };

std::map<int, SourceView::Mark> timesOfLines(const SourceFrame& frame, const host::HostProfile& profile) {
    const std::map<std::int64_t, host::Times> lines = profile.linesOf(frame.file);
    std::map<int, SourceView::Mark> marks;
    for (const auto& [line, times] : lines) {
        const double share = shareOf(times.ns, profile.all.ns);
        marks[static_cast<int>(line)] = {
            .heat = share,
            .label = durationText(times.ns),
            .tooltip = HostPanel::tr("%1 of the time shown in this panel, including what the line calls. The thread "
                                     "waits for %2 of that, and the GPU is idle for %3.")
                           .arg(shareText(share), durationText(times.waitingNs), durationText(times.idleNs))};
    }
    return marks;
}

} // namespace

HostPanel::HostPanel(Document& document)
    : m_document(document), m_reader(document.makeReader()), m_thread(new QComboBox),
      m_search(filterField(tr("Find a function"))), m_flames(new FlameGraph), m_table(new CallTable),
      m_placeholder(new Placeholder), m_pages(new QStackedLayout),
      m_source(new TimedSource(document.session(), tr("Host source"))) {
    auto* calls = new QWidget;
    calls->setLayout(m_pages);
    m_pages->addWidget(m_placeholder);
    m_pages->addWidget(m_flames);
    m_pages->addWidget(m_table);
    const bool hasStacks = host::hasStacks(document.session());
    m_placeholder->explain(hasStacks ? tr("Reading the stacks…")
                                     : tr("This session has no CPU samples and no Python frames.") + ' ' +
                                           qs(host::kHowToGetStacks));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    QToolBar* bar = makeToolBar();
    layout->addWidget(bar);
    layout->addWidget(splitterOf(Qt::Horizontal, {{calls, 42}, {m_source, 58}}), 1);
    setFocusProxy(m_flames);
    if (!hasStacks) {
        bar->hide();
        m_source->hide();
    }

    connect(m_flames, &FlameGraph::frameChosen, this, &HostPanel::choose);
    connect(m_table, &CallTable::frameChosen, this, &HostPanel::choose);
    connect(m_search, &QLineEdit::textChanged, this, &HostPanel::search);
    connect(m_thread, &QComboBox::activated, this, &HostPanel::refresh);
    connect(&document, &Document::followedRangeChanged, this, [this] {
        m_chosen.reset();
        refresh();
    });
}

QAction* HostPanel::addSwitch(const QString& text, const QString& shortText, const QString& tip) {
    QAction* action = addAction(text, this, &HostPanel::refresh);
    action->setIconText(shortText);
    action->setToolTip(tip);
    action->setCheckable(true);
    return action;
}

QToolBar* HostPanel::makeToolBar() {
    auto* views = new QActionGroup(this);
    for (const auto& [view, title] : {std::pair(View::Flames, tr("Flame Graph")),
                                      {View::TopDown, tr("Top Down")},
                                      {View::BottomUp, tr("Bottom Up")}}) {
        QAction* action = views->addAction(title);
        action->setCheckable(true);
        action->setChecked(view == m_view);
        connect(action, &QAction::triggered, this, [this, chosen = view] {
            m_view = chosen;
            refresh();
        });
    }
    m_whileIdle = addSwitch(tr("Only While the GPU Is Idle"), tr("GPU Idle"),
                            tr("Show only the time during which the GPU is idle"));
    m_whileIdle->setVisible(m_document.session().index.gpuSpan.has_value());
    m_ownCode = addSwitch(tr("Only My Code"), tr("My Code"),
                          tr("Hide library frames, except the functions that your code calls directly"));
    m_ownCode->setChecked(true);
    m_thread->setAccessibleName(tr("Threads"));
    m_thread->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_thread->setMinimumContentsLength(16);
    listThreads();
    QToolBar* bar = panelToolBar();
    bar->addActions(views->actions());
    bar->addSeparator();
    bar->addActions({m_whileIdle, m_ownCode, rangeSwitch(m_document, this)});
    bar->addSeparator();
    bar->addWidget(m_thread);
    bar->addWidget(m_search);
    return bar;
}

void HostPanel::listThreads() {
    m_thread->addItems({tr("Working threads"), tr("All threads")});
    m_thread->setItemData(WorkingThreads, tr("Leaves out library threads while they wait for work"), Qt::ToolTipRole);
    m_threads = host::threadsWithStacks(m_document.session());
    const Catalog& catalog = m_document.catalog();
    for (const ScopedId& thread : m_threads) {
        if (catalog.process(thread.first).rank && (m_ranks.empty() || m_ranks.back() != thread.first)) {
            m_ranks.push_back(thread.first);
        }
    }
    m_ranks.resize(m_ranks.size() > 1 ? m_ranks.size() : 0);
    std::ranges::stable_sort(m_ranks, {}, [&](ProcessId id) { return catalog.process(id).rank; });
    for (const ProcessId id : m_ranks) {
        const Process& process = catalog.process(id);
        m_thread->addItem(tr("Rank %1, process %2").arg(process.rank.value_or(0)).arg(process.key));
    }
    for (const ScopedId& thread : m_threads) {
        m_thread->addItem(oneLine(host::titleOf(catalog, thread)));
    }
}

void HostPanel::showEvent(QShowEvent* /*event*/) {
    if (m_isStale) {
        refresh();
    }
}

void HostPanel::refresh() {
    m_isStale = !isVisible();
    if (m_isStale || m_threads.empty()) {
        return;
    }
    host::Question question{.isOnlyWhileIdle = m_whileIdle->isChecked()};
    if (const std::optional<TimeSpan> range = m_document.followedRange()) {
        question.part = SpanSet::of({*range});
    }
    if (const int choice = m_thread->currentIndex(); choice == AllThreads) {
        question.threads = {m_threads.begin(), m_threads.end()};
    } else if (choice >= FirstRank + std::ssize(m_ranks)) {
        question.threads = {m_threads.at(static_cast<std::size_t>(choice - FirstRank) - m_ranks.size())};
    } else if (choice >= FirstRank) {
        question.process = m_ranks.at(static_cast<std::size_t>(choice - FirstRank));
    }
    const host::TreeDirection direction =
        m_view == View::BottomUp ? host::TreeDirection::BottomUp : host::TreeDirection::TopDown;
    m_reader.replace(
        [question, direction, isOwnCode = m_ownCode->isChecked()](SessionReader& reader) {
            const auto profile =
                std::make_shared<const host::HostProfile>(host::profileOf(reader, question, ignoreProgress));
            return ShownCalls{profile, host::treeOf(*profile, direction, isOwnCode)};
        },
        [this, direction](ShownCalls calls) {
            m_profile = calls.profile;
            QWidget* page = m_view == View::Flames ? static_cast<QWidget*>(m_flames) : m_table;
            m_view == View::Flames ? m_flames->showCalls(std::move(calls))
                                   : m_table->showCalls(std::move(calls), direction);
            m_placeholder->explain(
                tr("No stack was recorded here. A range shorter than the time between two samples may have none."));
            m_pages->setCurrentWidget(m_profile->all.ns > 0 ? page : m_placeholder);
            setFocusProxy(page);
            search();
            revealChosen();
            showSource();
        });
}

void HostPanel::search() {
    m_view == View::Flames ? m_flames->search(m_search->text()) : m_table->search(m_search->text());
}

void HostPanel::goTo(const SourceFrame& frame) {
    choose(frame);
    m_isChosenElsewhere = true;
    revealChosen();
}

void HostPanel::revealChosen() {
    if (m_chosen && m_isChosenElsewhere) {
        m_flames->revealFunction(*m_chosen);
    }
}

void HostPanel::choose(const SourceFrame& frame) {
    m_chosen = frame;
    m_isChosenElsewhere = false;
    // A launch's call stack gives a line in a session with no samples, too.
    if (m_threads.empty()) {
        m_source->show();
        m_source->showFrame(frame, {});
    }
    showSource();
}

void HostPanel::showProcess(std::optional<ProcessId> process) {
    const auto rank = std::ranges::find(m_ranks, process);
    const int choice = rank == m_ranks.end() ? WorkingThreads : FirstRank + static_cast<int>(rank - m_ranks.begin());
    if (choice != m_thread->currentIndex()) {
        m_thread->setCurrentIndex(choice);
        refresh();
    }
}

void HostPanel::showSource() {
    if (!m_profile) {
        return;
    }
    // Until the user chooses, the function that runs longest. One that only waits is seldom the one to change.
    const std::vector<host::Function> own = m_chosen ? std::vector<host::Function>() : m_profile->usersFunctions();
    const auto busiest = std::ranges::max_element(own, {}, &host::Function::busyNs);
    if (m_chosen || busiest != own.end()) {
        const SourceFrame& frame = m_chosen ? *m_chosen : busiest->ownSource;
        m_source->showFrame(frame, timesOfLines(frame, *m_profile));
    }
}

} // namespace wg::ui
