#pragma once

#include "core/run/debug/breakpoint.h"

#include <QDialog>

class QLineEdit;

namespace wg::ui {

/// Asks for a breakpoint's condition: any expression, one GPU thread, or both.
class BreakpointDialog : public QDialog {
    Q_OBJECT

public:
    /// With no line in `spot`, it also asks for the function.
    BreakpointDialog(debug::Spot spot, const std::string& condition, QWidget* parent);

    [[nodiscard]] debug::Spot spot() const;
    /// Empty if the block or the thread is malformed.
    [[nodiscard]] std::optional<std::string> condition() const;

private:
    debug::Spot m_spot;
    QLineEdit* m_function;
    QLineEdit* m_condition;
    QLineEdit* m_block;
    QLineEdit* m_thread;
};

} // namespace wg::ui
