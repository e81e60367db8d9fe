#include "ui/shell/waiting_page.h"

#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace wg::ui {
namespace {

constexpr int kRefreshMs = 100;
constexpr int kBarSteps = 1000;

} // namespace

WaitingPage::WaitingPage(const QString& title)
    : m_text(plainLabel()), m_bar(new QProgressBar), m_button(new QPushButton) {
    setProperty("role", "page");
    m_bar->setAccessibleName(tr("Progress"));
    QLabel* heading = headingLabel(title, 1.3);
    for (QLabel* label : {heading, m_text}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    m_bar->setTextVisible(false);
    auto* card = new QWidget;
    card->setFixedWidth(fontMetrics().horizontalAdvance('0') * 70);
    auto* lines = new QVBoxLayout(card);
    lines->setContentsMargins(0, 24, 0, 16);
    lines->setSpacing(12);
    lines->addWidget(heading);
    lines->addWidget(m_text);
    lines->addWidget(m_bar);
    lines->addWidget(m_button, 0, Qt::AlignLeft);

    auto* middle = new QHBoxLayout;
    middle->addWidget(card);
    auto* layout = new QVBoxLayout(this);
    layout->addStretch(1);
    layout->addLayout(middle);
    layout->addStretch(2);
    setFocusProxy(m_button);
    connect(m_button, &QPushButton::clicked, this,
            [this] { m_timer.isActive() ? Q_EMIT stopRequested() : Q_EMIT closeRequested(); });
}

void WaitingPage::follow(std::shared_ptr<const JobStatus> status, std::function<QString()> describe,
                         const QString& buttonText) {
    const auto refresh = [this, status = std::move(status), describe = std::move(describe)] {
        const std::optional<Stage> stage = status->stage;
        m_text->setText(stage ? Wording::stage(*stage) : describe());
        m_bar->setRange(0, stage ? kBarSteps : 0);
        m_bar->setValue(static_cast<int>(status->share * kBarSteps));
    };
    refresh();
    m_button->setText(buttonText);
    connect(&m_timer, &QTimer::timeout, this, refresh);
    m_timer.start(kRefreshMs);
}

void WaitingPage::fail(const QString& message) {
    m_timer.stop();
    m_text->setText(message);
    m_bar->hide();
    m_button->setText(tr("Close"));
}

} // namespace wg::ui
