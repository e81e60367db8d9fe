#pragma once

#include "ui/document/document.h"

#include <QStackedWidget>

namespace wg::ui {

class Placeholder;
class RanksView;

/// The ranks and collectives of a session, tied to its timeline.
class RanksPanel : public QStackedWidget {
    Q_OBJECT

public:
    explicit RanksPanel(Document& document);

protected:
    /// Nothing is read while the panel is out of sight.
    void showEvent(QShowEvent* event) override;

private:
    void showJob();
    void light(const collectives::Collective* collective);

    Document& m_document;
    Placeholder* m_placeholder;
    RanksView* m_view = nullptr;
};

} // namespace wg::ui
