#include "ui/timeline/row_titles.h"

#include "ui/common/text.h"
#include "ui/common/wording.h"

namespace wg::ui {
namespace {

bool hasSeveralGpuProcesses(const Catalog& catalog) {
    const auto first =
        std::ranges::find_if(catalog.tracks, [](const Track& track) { return track.device.has_value(); });
    return std::any_of(first, catalog.tracks.end(),
                       [&](const Track& track) { return track.device && track.process != first->process; });
}

} // namespace

QString RowTitles::rowTitle(const Catalog& catalog, const Row& row) {
    const Track& track = catalog.track(row.track);
    if (row.kind == RowKind::DeviceBusy) {
        return Wording::device(catalog, track);
    }
    if (row.kind == RowKind::Stream) {
        return Wording::stream(catalog, track);
    }
    if (traitsOf(row.kind).scope == RowScope::Name) {
        return oneLine(catalog.name(row.name).brief);
    }
    return kindTitle(row.kind, track);
}

QString RowTitles::kindTitle(RowKind kind, const Track& track) {
    const bool hasDomain = traitsOf(kind).scope == RowScope::Track && !track.domain.empty();
    return qs(traitsOf(kind).title) + (hasDomain ? " · " + oneLine(track.domain) : "");
}

QString RowTitles::title(const Session& session, const TreeNode& node) {
    const Catalog& catalog = session.catalog;
    const Track& track = catalog.track(node.track);
    const QString children = countText(static_cast<std::int64_t>(node.children));
    switch (node.kind) {
    case NodeKind::Rank:
        if (const Process& process = catalog.process(track.process); process.rank) {
            return tr("Rank %1").arg(*process.rank) + (process.host.empty() ? "" : " · " + oneLine(process.host));
        }
        return Wording::process(catalog, track.process);
    case NodeKind::Process: return Wording::process(catalog, track.process);
    case NodeKind::Thread: return Wording::thread(catalog, track);
    case NodeKind::MoreThreads: return tr("%1 more threads").arg(children);
    case NodeKind::Device:
        if (const Process& process = catalog.process(track.process); hasSeveralGpuProcesses(catalog)) {
            const QString owner = process.rank ? tr("Rank %1").arg(*process.rank) : tr("pid %1").arg(process.key);
            return owner + " · " + Wording::device(catalog, track);
        }
        return Wording::device(catalog, track);
    case NodeKind::Streams: return tr("Streams");
    case NodeKind::MoreStreams: return tr("%1 more streams").arg(children);
    case NodeKind::Kernels: return tr("Kernels (%1)").arg(children);
    case NodeKind::Counters: return tr("GPU metrics (%1)").arg(children);
    case NodeKind::Idle: return tr("Why idle");
    case NodeKind::Row: return rowTitle(catalog, session.index.row(*node.row));
    }
    return {};
}

QString RowTitles::fullTitle(const Session& session, const TreeNode& node) {
    const Track& track = session.catalog.track(node.track);
    if (node.kind != NodeKind::Row) {
        return title(session, node);
    }
    const QString owner = track.device ? tr("GPU %1").arg(*track.device) : Wording::thread(session.catalog, track);
    return title(session, node) + " · " + owner;
}

QString RowTitles::foldedNote(const TreeNode& node, std::size_t leftOut) {
    const auto more = [&](std::string_view noun) {
        const std::string words = leftOut < node.children ? "more " + std::string(noun) : std::string(noun);
        return tr("Click to show %1").arg(qs(counted(static_cast<std::int64_t>(leftOut), words)));
    };
    switch (node.kind) {
    case NodeKind::Kernels: return more("kernel");
    case NodeKind::Counters: return more("metric");
    case NodeKind::MoreThreads: return more("thread");
    case NodeKind::MoreStreams: return more("stream");
    case NodeKind::Streams:
        return leftOut < node.children ? tr("Click to show all streams") : tr("Click to show the streams");
    case NodeKind::Process:
        return leftOut < node.children ? tr("Click to show the rest of this process")
                                       : tr("Click to show the threads of this process");
    default: return more("row");
    }
}

QString RowTitles::tooltip(const Session& session, const TreeNode& node) {
    QStringList lines{fullTitle(session, node)};
    if (node.kind == NodeKind::Process) {
        lines << oneLine(session.catalog.process(session.catalog.track(node.track).process).command);
    } else if (node.kind == NodeKind::Device) {
        if (node.row && session.untracedOf(session.catalog.track(node.track).process).empty()) {
            lines << tr("Busy for %1 in the whole session").arg(durationText(session.index.row(*node.row).totalNs));
        }
    } else if (node.row && session.index.row(*node.row).kind == RowKind::Counter) {
        const Row& row = session.index.row(*node.row);
        lines << tr("Values from %1 to %2")
                     .arg(QString::number(row.lowest), Wording::reading(row.highest, session.catalog.name(row.name)));
    } else if (node.row && session.index.row(*node.row).totalNs == 0) {
        lines << qs(counted(session.index.row(*node.row).bars, "event"));
    } else if (node.row) {
        const Row& row = session.index.row(*node.row);
        lines << tr("%1, with a total time of %2").arg(qs(counted(row.bars, "event")), durationText(row.totalNs));
        if (row.kind == RowKind::Kernel) {
            lines << tr("%1 of this GPU's kernel time in the whole session").arg(shareText(node.share.value_or(0)))
                  << oneLine(session.catalog.name(row.name).full);
        }
    }
    return lines.join('\n').trimmed();
}

} // namespace wg::ui
