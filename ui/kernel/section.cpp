#include "ui/kernel/section.h"

#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include <numeric>

namespace wg::ui {
namespace {

constexpr std::size_t kMaxColumns = 4;
constexpr int kColumnDigits = 46;

} // namespace

Section::Section(const QString& title, const QList<QWidget*>& content)
    : m_content(new QWidget), m_reason(plainLabel({}, "faint")), m_offer(new QToolButton) {
    setAccessibleName(title);
    m_reason->setWordWrap(true);
    m_offer->setProperty("role", "link");
    m_offer->setCursor(Qt::PointingHandCursor);
    auto* heading = new QHBoxLayout;
    heading->addWidget(headingLabel(title, 1), 1);
    heading->addWidget(m_offer);
    auto* inner = new QVBoxLayout(m_content);
    inner->setContentsMargins({});
    inner->setSpacing(4);
    for (QWidget* part : content) {
        inner->addWidget(part);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 6, 10, 6);
    layout->setSpacing(2);
    layout->addLayout(heading);
    layout->addWidget(m_reason);
    layout->addWidget(m_content);
    layout->addStretch();
    connect(m_offer, &QToolButton::clicked, this, [this] {
        // A copy, since it may fill the section anew.
        const std::function<void()> action = m_action;
        action();
    });
    showContent();
}

void Section::showContent() {
    m_reason->hide();
    m_offer->hide();
    m_content->show();
    Q_EMIT changed();
}

void Section::showMissing(const QString& reason, const QString& actionText, std::function<void()> action) {
    m_content->hide();
    m_reason->setText(reason);
    m_reason->show();
    m_offer->setText(actionText);
    m_offer->setAccessibleName(accessibleName() + ": " + actionText);
    m_offer->setVisible(action != nullptr);
    m_action = std::move(action);
    Q_EMIT changed();
}

SectionColumns::SectionColumns(std::vector<std::pair<Section*, int>> sections) : m_sections(std::move(sections)) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (std::size_t column = 0; column < kMaxColumns; ++column) {
        layout->addLayout(m_columns.emplace_back(new QVBoxLayout));
        m_columns.back()->addStretch(1);
    }
    // Otherwise several columns would keep it from ever getting narrow enough for one.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    for (const auto& entry : m_sections) {
        entry.first->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        connect(entry.first, &Section::changed, this, &SectionColumns::arrange, Qt::QueuedConnection);
    }
    arrange();
}

void SectionColumns::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void SectionColumns::arrange() {
    constexpr int kLinesOfReason = 3;
    const auto fitting = static_cast<std::size_t>(width() / (fontMetrics().horizontalAdvance('0') * kColumnDigits));
    std::vector<int> lines(std::clamp<std::size_t>(fitting, 1, kMaxColumns));
    std::vector<std::size_t> places;
    for (const auto& [section, usualLines] : m_sections) {
        const auto shortest = std::ranges::min_element(lines);
        *shortest += section->hasContent() ? usualLines : kLinesOfReason;
        places.push_back(static_cast<std::size_t>(shortest - lines.begin()));
    }
    if (std::exchange(m_places, places) == places) {
        return;
    }
    for (auto place = places.begin(); const auto& entry : m_sections) {
        for (QBoxLayout* column : m_columns) {
            column->removeWidget(entry.first);
        }
        QBoxLayout& column = *m_columns[*place++];
        column.insertWidget(column.count() - 1, entry.first);
    }
    for (std::size_t column = 0; column < kMaxColumns; ++column) {
        static_cast<QBoxLayout*>(layout())->setStretchFactor(m_columns[column],
                                                             std::ranges::count(places, column) > 0 ? 1 : 0);
    }
}

} // namespace wg::ui
