#pragma once

#include "ui/document/document.h"
#include "ui/shell/panel_layout.h"
#include "ui/timeline/timeline_scene.h"

#include <optional>
#include <vector>

class QAction;

namespace wg::ui {

/// Back and Forward. One click or key may select, zoom and change panels, partly later and from another thread's
/// answer. So the place is noted before each of them, and kept once that turns out to lead somewhere.
class History : public QObject {
    Q_OBJECT

public:
    /// `scene` is null for a session with no timeline.
    History(Document& document, PanelLayout& layout, TimelineScene* scene);

    [[nodiscard]] QList<QAction*> actions() const { return {m_back, m_forward}; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Place {
        PanelLayout::State panels;
        std::optional<Viewport> view;
        int scrollPx = 0;
        std::optional<EventId> event;
        std::optional<TimeSpan> range;
        std::optional<NameId> name;
        EventFilter highlight;
        std::vector<bottlenecks::Highlight> intervals;
        const collectives::Collective* collective = nullptr;
    };

    [[nodiscard]] Place here() const;
    void goTo(Place place);
    void keepDeparture();
    void travel(std::vector<Place>& from, std::vector<Place>& to);
    void enableActions();

    Document& m_document;
    PanelLayout& m_layout;
    TimelineScene* m_scene;
    QAction* m_back;
    QAction* m_forward;
    /// Where the user was before the latest click or key, until it is kept.
    std::optional<Place> m_departure;
    std::vector<Place> m_earlier;
    std::vector<Place> m_later;
};

} // namespace wg::ui
