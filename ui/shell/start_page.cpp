#include "ui/shell/start_page.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/shell/recent_files.h"

#include <QAction>
#include <QBoxLayout>
#include <QDir>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>

namespace wg::ui {
namespace {

QPushButton* cardOf(QAction* action) {
    auto* card = new QPushButton;
    card->setProperty("role", "card");
    card->setAccessibleName(action->iconText());
    card->setCursor(Qt::PointingHandCursor);
    QLabel* symbol = plainLabel();
    symbol->setPixmap(action->icon().pixmap(24));
    QLabel* hint = plainLabel(action->statusTip(), "faint");
    hint->setWordWrap(true);
    auto* layout = new QVBoxLayout(card);
    layout->setContentsMargins(16, 14, 16, 14);
    layout->addWidget(symbol);
    layout->addWidget(headingLabel(action->iconText(), 1.1));
    layout->addWidget(hint, 1, Qt::AlignTop);
    card->setFixedHeight(card->fontMetrics().height() * 5 + 62);
    QObject::connect(card, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(&Theme::current(), &Theme::changed, symbol,
                     [symbol, action] { symbol->setPixmap(action->icon().pixmap(24)); });
    return card;
}

} // namespace

StartPage::StartPage(const QList<QAction*>& actions)
    : m_recent(new QListWidget),
      m_noRecent(plainLabel(tr("Sessions that you record or open will be listed here."), "faint")) {
    setProperty("role", "page");
    QLabel* logo = plainLabel();
    logo->setPixmap(icon("warpglass").pixmap(52));
    auto* names = new QVBoxLayout;
    names->setSpacing(0);
    names->addWidget(headingLabel("Warpglass", 2));
    names->addWidget(plainLabel(tr("See where the time goes in your CUDA program."), "faint"));
    auto* heading = new QHBoxLayout;
    heading->addWidget(logo);
    heading->addLayout(names, 1);

    auto* cards = new QHBoxLayout;
    for (QAction* action : actions) {
        cards->addWidget(cardOf(action), 1);
    }
    m_recent->setAccessibleName(tr("Recent sessions"));
    m_recent->setFrameShape(QFrame::NoFrame);
    m_recent->setTextElideMode(Qt::ElideMiddle);
    m_recent->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_recent->setCursor(Qt::PointingHandCursor);
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
        connect(m_recent, signal, this,
                [this](QListWidgetItem* item) { Q_EMIT openRequested(item->data(Qt::UserRole).toString()); });
    }

    auto* column = new QWidget;
    column->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 92);
    auto* lines = new QVBoxLayout(column);
    lines->setSpacing(14);
    lines->addStretch(1);
    lines->addLayout(heading);
    lines->addSpacing(10);
    lines->addLayout(cards);
    lines->addSpacing(10);
    lines->addWidget(headingLabel(tr("Recent"), 1.1));
    lines->addWidget(m_noRecent, 4, Qt::AlignTop);
    lines->addWidget(m_recent, 4);
    (new QHBoxLayout(this))->addWidget(column);
}

void StartPage::showEvent(QShowEvent* /*event*/) {
    m_recent->clear();
    for (const QString& path : recentFiles()) {
        if (const QFileInfo file(path); file.exists()) {
            auto* item = new QListWidgetItem(file.fileName() + "   –   " + file.path(), m_recent);
            item->setData(Qt::UserRole, path);
            item->setSizeHint({0, fontMetrics().height() + 10});
        }
    }
    m_recent->setVisible(m_recent->count() > 0);
    m_noRecent->setVisible(m_recent->count() == 0);
}

} // namespace wg::ui
