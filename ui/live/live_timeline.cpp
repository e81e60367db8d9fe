#include "ui/live/live_timeline.h"

#include "ui/common/widgets.h"
#include "ui/timeline/row_titles.h"
#include "ui/timeline/timeline_actions.h"

#include <QApplication>
#include <QTimer>

namespace wg::ui {
namespace {

constexpr int kLongestTileWaitMs = 150;

using RowKey = std::tuple<NodeKind, ProcessId, QString>;

RowKey keyOf(const Session& session, const TreeNode& node) {
    // Some titles hold a count, which grows.
    const bool isCounted = node.kind != NodeKind::Row && node.kind != NodeKind::Thread;
    const Track& track = session.catalog.track(node.track);
    return {node.kind, track.process,
            isCounted ? QString::number(track.device.value_or(-1)) : RowTitles::fullTitle(session, node)};
}

} // namespace

class LiveTimeline::Sheet : public QWidget {
public:
    explicit Sheet(const LivePicture& picture)
        : whole{picture.wholeFromNs, picture.latest->index.wallNs}, document(picture.latest),
          scene(document, timelineFont()), view(scene), actions(view, TimelineActions::Place::Comparison) {
        view.setParent(this);
        setFocusProxy(&view);
    }

    TimeSpan whole;
    Document document;
    TimelineScene scene;
    TimelineView view;
    TimelineActions actions;
    /// As it was last set here, and not by the user.
    TimeSpan givenSpan;
    int givenWidthPx = 0;

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { view.resize(size()); }
};

LiveTimeline::LiveTimeline() {
    auto* placeholder = new Placeholder;
    placeholder->explain(tr("The timeline appears with the program's first CUDA call or NVTX range."));
    addWidget(placeholder);
}

void LiveTimeline::setFollows(bool follows) {
    m_follows = follows;
    if (follows && m_shown != nullptr) {
        arrange(*m_shown);
    }
    if (follows && m_withheld) {
        showPicture(*std::exchange(m_withheld, std::nullopt));
    }
}

void LiveTimeline::showPicture(const LivePicture& picture) {
    if (!m_follows && m_shown != nullptr && m_shown->scene.viewport().span().startNs < picture.wholeFromNs) {
        m_withheld = picture;
        return;
    }
    m_withheld.reset();
    delete std::exchange(m_coming, new Sheet(picture));
    addWidget(m_coming);
    m_coming->resize(size());
    // The first gives it its size, and the second asks for the tiles in view.
    m_coming->grab();
    arrange(*m_coming);
    m_coming->grab();
    connect(&m_coming->scene.tiles(), &TileCache::arrived, this, &LiveTimeline::promote, Qt::SingleShotConnection);
    QTimer::singleShot(kLongestTileWaitMs, m_coming, [this] { promote(); });
}

void LiveTimeline::arrange(Sheet& sheet) {
    sheet.givenWidthPx = 0;
    if (m_shown != nullptr && m_shown != &sheet) {
        const RowLayout& before = m_shown->scene.rows();
        std::map<RowKey, std::size_t> earlier;
        for (std::size_t node = 0; node < before.nodes().size(); ++node) {
            earlier[keyOf(m_shown->document.session(), before.nodes()[node])] = node;
        }
        sheet.scene.editRows([&](RowLayout& rows) {
            rows.showHiddenRows();
            for (std::size_t node = 0; node < rows.nodes().size(); ++node) {
                const auto found = earlier.find(keyOf(sheet.document.session(), rows.nodes()[node]));
                if (found == earlier.end()) {
                    continue;
                }
                if (rows.isExpanded(node) != before.isExpanded(found->second)) {
                    rows.setExpanded(node, !rows.isExpanded(node));
                }
                if (rows.isPinned(node) != before.isPinned(found->second)) {
                    rows.togglePin(node);
                }
                if (before.isHidden(found->second)) {
                    rows.hide(node);
                }
            }
            rows.scrollTo(before.scrollPx());
        });
        sheet.scene.follow(m_shown->scene,
                           m_shown->document.catalog().info.originNs - sheet.document.catalog().info.originNs);
    }
    if (m_follows) {
        sheet.scene.show(sheet.whole);
    }
    sheet.givenSpan = sheet.scene.viewport().span();
    sheet.givenWidthPx = sheet.scene.viewport().widthPx();
}

void LiveTimeline::promote() {
    // Not from under a drag or a menu; the next picture will try again.
    if (m_coming == nullptr || QApplication::mouseButtons() != Qt::NoButton ||
        QApplication::activePopupWidget() != nullptr || QApplication::activeModalWidget() != nullptr) {
        return;
    }
    arrange(*m_coming);
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());
    setCurrentWidget(m_coming);
    if (hadFocus) {
        m_coming->setFocus();
    }
    delete std::exchange(m_shown, std::exchange(m_coming, nullptr));
    connect(&m_shown->scene, &TimelineScene::changed, this, [this, &sheet = *m_shown] {
        const Viewport& view = sheet.scene.viewport();
        if (m_follows && view.widthPx() == sheet.givenWidthPx && view.span() != sheet.givenSpan) {
            Q_EMIT followingEnded();
        } else if (sheet.givenWidthPx != 0) {
            sheet.givenSpan = view.span();
            sheet.givenWidthPx = view.widthPx();
        }
    });
}

} // namespace wg::ui
