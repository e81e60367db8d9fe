#pragma once

#include "ui/common/flame_view.h"
#include "ui/host/call_tree_model.h"

namespace wg::ui {

/// Callers above what they call.
class FlameGraph : public FlameView {
    Q_OBJECT

public:
    FlameGraph();

    void showCalls(ShownCalls calls);
    /// Where it takes longest, if it has several callers.
    void revealFunction(const SourceFrame& frame);
    /// In the viewport. Empty if no function of that name is drawn.
    [[nodiscard]] QRectF boxOf(std::string_view function) const;

Q_SIGNALS:
    void frameChosen(const wg::SourceFrame& frame);

private:
    [[nodiscard]] const host::Frame& frameOf(std::size_t node) const {
        return m_calls.frameOf(static_cast<std::uint32_t>(node));
    }
    [[nodiscard]] QString labelOf(std::size_t node) const override;
    [[nodiscard]] QStringList detailsOf(std::size_t node) const override;
    [[nodiscard]] QColor colourOf(std::size_t node) const override;

    ShownCalls m_calls;
};

} // namespace wg::ui
