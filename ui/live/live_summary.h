#pragma once

#include "core/run/record/live_picture.h"

#include <QTableWidget>

namespace wg::ui {

/// The largest totals of a running recording.
class LiveSummary : public QTableWidget {
    Q_OBJECT

public:
    LiveSummary();

    void showPicture(const LivePicture& picture);
};

} // namespace wg::ui
