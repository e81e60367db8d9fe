#pragma once

#include "core/run/debug/debugger.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace wg::ui {

/// Which GPU thread is looked at.
class FocusBar : public QWidget {
    Q_OBJECT

public:
    explicit FocusBar(debug::Debugger& debugger);

    void refresh();

Q_SIGNALS:
    void asked();

private:
    const debug::Debugger& m_debugger;
    QComboBox* m_kernel;
    QLineEdit* m_block;
    QLineEdit* m_thread;
};

} // namespace wg::ui
