#include "ui/timeline/row_shares.h"

#include "core/analysis/bottlenecks/wording.h"
#include "ui/common/text.h"
#include "ui/document/explainer.h"

namespace wg::ui {
namespace {

using bottlenecks::Cause;

/// The headline's focus, with the breakdown of one GPU.
std::optional<bottlenecks::Focus> focusOfGpu(const Document& document, const TreeNode& node) {
    const bottlenecks::Analysis* analysis = document.explainer() != nullptr ? document.explainer()->shown() : nullptr;
    if (analysis == nullptr) {
        return std::nullopt;
    }
    const Track& track = document.catalog().track(node.track);
    for (const bottlenecks::DeviceTime& device : analysis->devices) {
        if (const Track& own = document.catalog().track(device.track);
            own.process == track.process && own.device == track.device) {
            bottlenecks::Focus focus = analysis->focus;
            focus.breakdown = device.focusBreakdown;
            return focus.recordedNs() > 0 ? std::optional(focus) : std::nullopt;
        }
    }
    return std::nullopt;
}

std::int64_t idleNsOf(const bottlenecks::Focus& focus) {
    std::int64_t ns = 0;
    for (std::size_t cause = 0; cause < bottlenecks::kCauseCount; ++cause) {
        ns += isIdle(static_cast<Cause>(cause)) ? focus.breakdown[cause] : 0;
    }
    return ns;
}

/// "86% of the steady state", in the words and with the rounding that the headline has for computing.
QString describeLikeCompute(std::int64_t ns, bottlenecks::Focus focus) {
    focus.breakdown[indexOf(Cause::Compute)] = ns;
    return qs(bottlenecks::describeCompute(focus));
}

bool isComputeRow(const Document& document, const TreeNode& node) {
    return node.row && document.session().index.row(*node.row).kind == RowKind::Compute;
}

} // namespace

QStringList RowShares::notes(const Document& document, const TreeNode& node) {
    if (node.kind == NodeKind::Row && node.share) {
        return {shareText(*node.share)};
    }
    const bool isCompute = isComputeRow(document, node);
    const std::optional<bottlenecks::Focus> focus =
        isCompute || node.kind == NodeKind::Idle ? focusOfGpu(document, node) : std::nullopt;
    if (!focus) {
        return {};
    }
    const auto of = [&](Cause cause) { return focus->breakdown[indexOf(cause)]; };
    // The row also draws the kernels of collectives, which the headline does not count as computing.
    if (isCompute && shareOf(of(Cause::Communication), focus->recordedNs()) >= kLeastSavingShare) {
        return {};
    }
    const QString whole = describeLikeCompute(isCompute ? of(Cause::Compute) : idleNsOf(*focus), *focus);
    return {whole, QString(whole).replace(" of the ", " of "), tr("%1 of the time").arg(whole.section(" of ", 0, 0))};
}

QString RowShares::explanation(const Document& document, const TreeNode& node) {
    const bool isOfGpu = node.kind == NodeKind::Device || node.kind == NodeKind::Idle || isComputeRow(document, node);
    const std::optional<bottlenecks::Focus> focus = isOfGpu ? focusOfGpu(document, node) : std::nullopt;
    if (!focus) {
        return {};
    }
    const auto share = [&](std::int64_t ns) { return describeLikeCompute(ns, *focus); };
    QStringList lines{tr("This GPU computes for %1").arg(share(focus->breakdown[indexOf(Cause::Compute)]))};
    if (const std::int64_t ns = focus->breakdown[indexOf(Cause::Communication)]; ns > 0) {
        lines << tr("It runs only collectives for %1").arg(share(ns));
    }
    if (const std::int64_t ns = focus->breakdown[indexOf(Cause::Copies)]; ns > 0) {
        lines << tr("It only copies for %1").arg(share(ns));
    }
    return (lines << tr("It is idle for %1").arg(share(idleNsOf(*focus)))).join('\n');
}

} // namespace wg::ui
