#include "ui/timeline/row_titles.h"

#include "ui/common/text.h"
#include "ui/common/wording.h"

namespace wg::ui {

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
        if (const Process& process = catalog.process(track.process); session.tracedProcessCount() > 1) {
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

QString RowTitles::foldedNote(const TreeNode& node) {
    switch (node.kind) {
    case NodeKind::Rank: return {};
    case NodeKind::Kernels: return tr("Expand for a row per kernel, largest first");
    case NodeKind::Counters: return tr("Expand for a row per metric");
    case NodeKind::Streams:
    case NodeKind::MoreStreams: return tr("Expand for a row per stream");
    default: return tr("Expand for calls and ranges");
    }
}

QString RowTitles::tooltip(const Session& session, const TreeNode& node) {
    QStringList lines{fullTitle(session, node)};
    if (node.kind == NodeKind::Process) {
        lines << oneLine(session.catalog.process(session.catalog.track(node.track).process).command);
    } else if (node.kind == NodeKind::Device && node.share) {
        lines << tr("Busy for %1 of the time from the first GPU work to the last").arg(shareText(*node.share));
    } else if (node.row && session.index.row(*node.row).kind == RowKind::Counter) {
        const Row& row = session.index.row(*node.row);
        lines << tr("From %1 to %2")
                     .arg(QString::number(row.lowest), Wording::reading(row.highest, session.catalog.name(row.name)));
    } else if (node.row && session.index.row(*node.row).totalNs == 0) {
        lines << tr("Events: %1").arg(countText(session.index.row(*node.row).bars));
    } else if (node.row) {
        const Row& row = session.index.row(*node.row);
        lines << tr("Events: %1, taking %2 in all").arg(countText(row.bars), durationText(row.totalNs));
        if (row.kind == RowKind::Kernel) {
            lines << tr("%1 of this GPU's kernel time").arg(shareText(node.share.value_or(0)))
                  << oneLine(session.catalog.name(row.name).full);
        }
    }
    return lines.join('\n').trimmed();
}

} // namespace wg::ui
