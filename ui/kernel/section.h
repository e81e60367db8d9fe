#pragma once

#include <QWidget>

#include <functional>

class QBoxLayout;
class QLabel;
class QToolButton;

namespace wg::ui {

/// A heading over some content, or over the reason why there is none and the way to get it.
class Section : public QWidget {
    Q_OBJECT

public:
    Section(const QString& title, const QList<QWidget*>& content);

    void showContent();
    /// Without an `action`, only the reason.
    void showMissing(const QString& reason, const QString& actionText = {}, std::function<void()> action = {});
    [[nodiscard]] bool hasContent() const { return !m_content->isHidden(); }

Q_SIGNALS:
    void changed();

private:
    QWidget* m_content;
    QLabel* m_reason;
    QToolButton* m_offer;
    std::function<void()> m_action;
};

/// Sections in as many columns as its width has room for.
class SectionColumns : public QWidget {
    Q_OBJECT

public:
    /// Each with its usual height, in lines, by which the columns are balanced.
    explicit SectionColumns(std::vector<std::pair<Section*, int>> sections);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();

    std::vector<std::pair<Section*, int>> m_sections;
    std::vector<QBoxLayout*> m_columns;
    /// The column of each section.
    std::vector<std::size_t> m_places;
};

} // namespace wg::ui
