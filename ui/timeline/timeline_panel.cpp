#include "ui/timeline/timeline_panel.h"

#include "ui/common/widgets.h"

#include <QApplication>
#include <QBoxLayout>

namespace wg::ui {
namespace {

QFont timelineFont() {
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * 0.92);
    return font;
}

} // namespace

TimelinePanel::TimelinePanel(Document& document)
    : m_scene(document, timelineFont()), m_overview(m_scene), m_view(m_scene), m_actions(m_view) {
    QToolBar* bar = panelToolBar();
    m_actions.fill(*bar);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar);
    layout->addWidget(&m_overview);
    layout->addWidget(&m_view);
    setFocusProxy(&m_view);
}

} // namespace wg::ui
