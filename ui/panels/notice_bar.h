#pragma once

#include "core/storage/tables/catalog.h"

#include <QFrame>

class QLabel;
class QToolButton;

namespace wg::ui {

/// Shows what was lost, repaired or simulated in a session, in one line that can be expanded. Hidden while there is
/// nothing to say.
class NoticeBar : public QFrame {
    Q_OBJECT

public:
    explicit NoticeBar(const Catalog& catalog);

    /// Comes first.
    void add(const QString& notice);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();

    QStringList m_notices;
    QLabel* m_text;
    QToolButton* m_more;
};

} // namespace wg::ui
