#include "ui/panels/notice_bar.h"

#include "core/model/routine_notes.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace wg::ui {
namespace {

constexpr qsizetype kMostShownNotices = 12;

} // namespace

NoticeBar::NoticeBar(const Catalog& catalog) : m_text(plainLabel()), m_more(new QToolButton) {
    setProperty("role", "notice");
    setAccessibleName(tr("Notices"));
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_more->setCheckable(true);
    auto* dismiss = new QToolButton;
    dismiss->setIcon(icon("close-grey"));
    dismiss->setToolTip(tr("Dismiss"));
    dismiss->setAccessibleName(dismiss->toolTip());
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 0, 4, 0);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_more, 0, Qt::AlignTop);
    layout->addWidget(dismiss, 0, Qt::AlignTop);
    connect(m_more, &QToolButton::toggled, this, &NoticeBar::refresh);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);

    if (catalog.info.simulated) {
        m_notices << tr("This session is simulated: no GPU ran it, and its times are made up.");
    }
    for (const Severity severity : {Severity::Warning, Severity::Note}) {
        for (const Diagnostic& diagnostic : catalog.diagnostics) {
            if (diagnostic.severity == severity && !isRoutine(diagnostic)) {
                m_notices << oneLine(diagnostic.message);
            }
        }
    }
    refresh();
    if (m_notices.isEmpty()) {
        hide();
    }
}

void NoticeBar::add(const QString& notice) {
    m_notices.removeAll(notice);
    m_notices.prepend(notice);
    refresh();
    show();
}

void NoticeBar::resizeEvent(QResizeEvent* /*event*/) {
    refresh();
}

void NoticeBar::refresh() {
    QStringList shown = m_notices.mid(0, m_more->isChecked() ? kMostShownNotices : 1);
    if (m_more->isChecked() && m_notices.size() > kMostShownNotices) {
        shown << tr("'warpglass summary' lists them all.");
    }
    const QString text = shown.join('\n');
    // Clear of the two buttons.
    const int roomPx = width() - fontMetrics().horizontalAdvance('0') * 20;
    const bool isCut = fontMetrics().horizontalAdvance(m_notices.value(0)) > roomPx;
    m_text->setWordWrap(m_more->isChecked());
    m_text->setText(m_more->isChecked() ? text : fontMetrics().elidedText(text, Qt::ElideRight, roomPx));
    m_more->setText(m_notices.size() > 1 ? tr("%1 more").arg(m_notices.size() - 1) : tr("Show all"));
    m_more->setVisible(m_notices.size() > 1 || isCut || m_more->isChecked());
}

} // namespace wg::ui
