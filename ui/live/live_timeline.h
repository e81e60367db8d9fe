#pragma once

#include "core/run/record/live_picture.h"

#include <QStackedWidget>

namespace wg::ui {

/// The timeline of a running recording. Each picture is a session of its own, so it gets a timeline of its own, which
/// takes over the view and the rows of the last once its tiles have come.
class LiveTimeline : public QStackedWidget {
    Q_OBJECT

public:
    LiveTimeline();

    void showPicture(const LivePicture& picture);
    /// While it follows, the view holds all that the picture does.
    void setFollows(bool follows);

Q_SIGNALS:
    /// The user has zoomed or panned.
    void followingEnded();

private:
    class Sheet;

    void arrange(Sheet& sheet);
    void promote();

    Sheet* m_shown = nullptr;
    Sheet* m_coming = nullptr;
    /// One that was not shown, because the user is looking at events that it no longer has.
    std::optional<LivePicture> m_withheld;
    bool m_follows = true;
};

} // namespace wg::ui
