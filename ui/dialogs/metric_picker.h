#pragma once

#include <QSortFilterProxyModel>
#include <QStandardItemModel>
#include <QWidget>

namespace wg {
struct MetricInfo;
}

namespace wg::ui {

/// The catalogue of metrics, searched by either name or by meaning.
class MetricPicker : public QWidget {
    Q_OBJECT

public:
    enum class Purpose : std::uint8_t { Browse, Choose };

    explicit MetricPicker(Purpose purpose);

    [[nodiscard]] std::vector<std::string> chosen() const;
    /// A name that is not listed is added.
    void choose(const std::string& name);

Q_SIGNALS:
    void changed();

private:
    QStandardItem* addRow(const std::string& name, const std::string& meaning, const QString& details);

    Purpose m_purpose;
    QStandardItemModel m_model;
    QSortFilterProxyModel m_filtered;
};

} // namespace wg::ui
