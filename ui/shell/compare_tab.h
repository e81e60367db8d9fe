#pragma once

#include "ui/compare/compare_request.h"
#include "ui/compare/compare_view.h"
#include "ui/shell/waiting_page.h"

#include <QStackedWidget>

namespace wg::ui {

/// One comparison through its life: reading, then its view, or the reason why there is none.
class CompareTab : public QStackedWidget {
    Q_OBJECT

public:
    explicit CompareTab(const CompareRequest& request);

    [[nodiscard]] QString title() const;
    [[nodiscard]] const CompareRequest& request() const { return m_request; }
    /// Null until both sides are read.
    [[nodiscard]] CompareView* view() const { return m_view; }
    [[nodiscard]] const QString& failure() const { return m_failure; }
    /// If that fails, what is shown stays.
    void read(const CompareRequest& request);

Q_SIGNALS:
    void changed();
    void closeRequested();
    void changeRequested();

private:
    void present(const std::shared_ptr<const Sides>& sides, const CompareOptions& options);
    void swapSides();
    void endWaiting();

    CompareRequest m_request;
    QString m_failure;
    WaitingPage* m_waiting = nullptr;
    CompareView* m_view = nullptr;
    JobQueue m_jobs;
};

} // namespace wg::ui
