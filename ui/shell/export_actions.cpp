#include "ui/shell/export_actions.h"

#include "core/analysis/bottlenecks/analyse.h"
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/base/files.h"
#include "core/base/text_file.h"
#include "core/import/input_list.h"
#include "core/output/export/export.h"
#include "core/output/page/analysis_page.h"
#include "ui/common/text.h"
#include "ui/document/explainer.h"
#include "ui/document/file_writing.h"
#include "ui/shell/main_window.h"

#include <QMenu>

namespace wg::ui {
namespace {

/// `analysis` is empty unless the window already has the one that is needed.
void exportPage(SessionReader& reader, const std::filesystem::path& output, std::optional<TimeSpan> range,
                std::optional<bottlenecks::Analysis> analysis, const Progress& progress) {
    if (!analysis) {
        const std::optional<Scope> chosen = range ? std::optional(scopeOf(reader, {.time = range})) : std::nullopt;
        analysis = bottlenecks::analyse(reader, bottlenecks::buildGraph(reader, progress), progress, chosen);
    }
    writeTextFile(output, true, [&](std::ostream& out) { writeAnalysisPage(out, reader, *analysis, {}, progress); });
}

} // namespace

ExportActions::ExportActions(MainWindow& window, QMenu& menu)
    : QObject(&window), m_window(window),
      m_whole(menu.addAction(tr("E&xport…"), Qt::CTRL | Qt::Key_E, this,
                             [this] {
                                 const CompareTab* tab = m_window.currentComparison();
                                 tab != nullptr ? tab->view()->askToExport() : ask({});
                             })),
      m_range(menu.addAction(tr("Export the Selected Ran&ge…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this,
                             [this] { ask(m_window.currentSession()->document()->range()); })) {}

void ExportActions::refresh() {
    const Document* document = m_window.currentSession() != nullptr ? m_window.currentSession()->document() : nullptr;
    const CompareTab* comparison = m_window.currentComparison();
    m_whole->setEnabled(document != nullptr || (comparison != nullptr && comparison->view() != nullptr));
    m_range->setEnabled(document != nullptr && document->range().value_or(TimeSpan()).durationNs() > 0);
    if (document != nullptr) {
        connect(document, &Document::rangeChanged, this, &ExportActions::refresh, Qt::UniqueConnection);
    }
}

void ExportActions::ask(std::optional<TimeSpan> range) {
    SessionTab& tab = *m_window.currentSession();
    const QStringList filters{tr("Chrome trace, for Perfetto (*.json)"), tr("Compressed Chrome trace (*.json.gz)"),
                              tr("CSV of every event (*.csv)"), tr("Warpglass session (*.wgdb)"),
                              tr("Report with pictures, as a web page (*.html)")};
    askWhereToWrite(
        tab, range ? tr("Export the Selected Range") : tr("Export"), filters,
        qs(tab.file().stem()) + (range ? "-range" : "-export"), [&tab, range](const std::filesystem::path& output) {
            const Explainer* explainer = tab.document()->explainer();
            const bottlenecks::Analysis* known = explainer != nullptr && !range ? explainer->analysis() : nullptr;
            const auto analysis = known != nullptr ? std::optional(*known) : std::nullopt;
            writeWithProgress(
                tab, *tab.document(),
                [output, range, analysis, own = tab.file()](SessionReader& reader, const Progress& progress) {
                    checkIsNotAmong(output, std::array{own});
                    if (output.extension() == ".html") {
                        exportPage(reader, output, range, analysis, progress);
                    } else {
                        exportSession(reader, output, range, true, progress);
                    }
                });
        });
}

} // namespace wg::ui
