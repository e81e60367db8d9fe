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
}

void Section::showMissing(const QString& reason, const QString& actionText, std::function<void()> action) {
    m_content->hide();
    m_reason->setText(reason);
    m_reason->show();
    m_offer->setText(actionText);
    m_offer->setAccessibleName(accessibleName() + ": " + actionText);
    m_offer->setVisible(action != nullptr);
    m_action = std::move(action);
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
    arrange(1);
}

void SectionColumns::resizeEvent(QResizeEvent* /*event*/) {
    const int fitting = width() / (fontMetrics().horizontalAdvance('0') * kColumnDigits);
    arrange(std::clamp<std::size_t>(static_cast<std::size_t>(fitting), 1, kMaxColumns));
}

void SectionColumns::arrange(std::size_t columns) {
    if (std::exchange(m_shownColumns, columns) == columns) {
        return;
    }
    std::vector<int> lines(columns);
    for (const auto& [section, usualLines] : m_sections) {
        for (QBoxLayout* column : m_columns) {
            column->removeWidget(section);
        }
        section->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        const auto shortest = std::ranges::min_element(lines);
        *shortest += usualLines;
        QBoxLayout& column = *m_columns[static_cast<std::size_t>(shortest - lines.begin())];
        column.insertWidget(column.count() - 1, section);
    }
    for (std::size_t column = 0; column < kMaxColumns; ++column) {
        static_cast<QBoxLayout*>(layout())->setStretchFactor(m_columns[column], column < columns ? 1 : 0);
    }
}

} // namespace wg::ui
