#pragma once

#include "ui/timeline/timeline_scene.h"

namespace wg::ui {

/// Opens a timeline on the answer: once the analysis is there, it chooses the stretch and the rows. A view that the
/// user has moved, or selected something in, stays as it is.
class OpeningView : public QObject {
    Q_OBJECT

public:
    explicit OpeningView(TimelineScene& scene);

    /// Goes back to it, as a zoom that can be undone.
    void showAgain();

private:
    void onAnalysed();
    [[nodiscard]] const bottlenecks::Analysis* analysis() const;
    [[nodiscard]] TimeSpan stretch() const;
    void chooseRows(TimeSpan stretch);

    TimelineScene& m_scene;
    bool m_isSettled = false;
    ReaderQueue m_reader;
};

} // namespace wg::ui
