#include "ui/timeline/opening_view.h"

#include "core/timeline/opening_stretch.h"
#include "core/timeline/useful_rows.h"
#include "ui/document/explainer.h"

#include <QTimer>

namespace wg::ui {

OpeningView::OpeningView(TimelineScene& scene) : m_scene(scene), m_reader(scene.document().makeReader()) {
    connect(&scene.document(), &Document::analysisChanged, this, &OpeningView::onAnalysed);
    // A large session takes long to analyse. Whoever opened it may first ask for another stretch.
    QTimer::singleShot(0, this, [this] {
        onAnalysed();
        if (!m_isSettled || m_scene.isMoved()) {
            chooseRows(m_scene.viewport().span());
        }
    });
}

const bottlenecks::Analysis* OpeningView::analysis() const {
    const Explainer* explainer = m_scene.document().explainer();
    return explainer != nullptr ? explainer->analysis() : nullptr;
}

TimeSpan OpeningView::stretch() const {
    const Session& session = m_scene.document().session();
    return analysis() != nullptr ? openingStretch(session, *analysis()) : mainGpuSpan(session.index);
}

void OpeningView::onAnalysed() {
    if (analysis() == nullptr || std::exchange(m_isSettled, true)) {
        return;
    }
    if (const Document& document = m_scene.document();
        !m_scene.isMoved() && !document.selection() && !document.range()) {
        const TimeSpan chosen = stretch();
        m_scene.openOn(chosen);
        chooseRows(chosen);
    }
}

void OpeningView::showAgain() {
    const TimeSpan chosen = stretch();
    m_scene.frame(chosen);
    m_scene.editRows([](RowLayout& rows) { rows.scrollTo(0); });
    chooseRows(chosen);
}

void OpeningView::chooseRows(TimeSpan stretch) {
    m_reader.replace([nodes = m_scene.rows().nodes(),
                      subject = analysis() != nullptr ? subjectOf(*analysis(), stretch) : Subject{stretch}](
                         SessionReader& reader) { return usefulRows(reader, nodes, subject); },
                     [this](std::vector<RowWish> wishes) {
                         m_scene.editRows([&](RowLayout& rows) { rows.fillWith(std::move(wishes)); });
                     });
}

} // namespace wg::ui
