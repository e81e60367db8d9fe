#include "ui/preview/preview_lines.h"

#include "ui/common/text.h"
#include "ui/common/wording.h"
#include "ui/timeline/row_titles.h"

#include <cmath>

namespace wg::ui {
namespace {

constexpr int kLinesOfNestedRow = 3;
constexpr int kThinnestLanePx = 2;

bool nestsDeeply(RowKind kind) {
    return kind == RowKind::Ranges || kind == RowKind::Operators || kind == RowKind::Python;
}

QString titleOfPreviewRow(const PreviewRow& row) {
    const RowKind kind = traitsOf(row.kind).row;
    if (traitsOf(kind).scope == RowScope::Name) {
        return qs(traitsOf(row.kind).listedAs);
    }
    return kind == RowKind::Stream ? Wording::stream(*row.catalog, row.track) : RowTitles::kindTitle(kind, row.track);
}

std::uint32_t lanesOf(const PreviewRow& row, int mostLanes) {
    // A sum that is full may be a rounding error above it.
    constexpr float kSlack = 0.01F;
    float depth = 1;
    for (const PreviewCell& cell : row.cells) {
        depth = std::max(depth, static_cast<float>(cell.lane) + cell.depth - kSlack);
    }
    return static_cast<std::uint32_t>(std::min(std::ceil(depth), static_cast<float>(mostLanes)));
}

QStringList headingsOf(const PreviewRow& row, bool namesOwner) {
    const QString process = Wording::process(*row.catalog, row.track.process);
    if (row.track.device) {
        return {Wording::device(*row.catalog, row.track) + (namesOwner ? " · " + process : "")};
    }
    return row.track.thread ? QStringList{process, Wording::thread(*row.catalog, row.track)} : QStringList{process};
}

} // namespace

std::vector<PreviewLine> linesOf(const PreviewPicture& picture, int lineHeightPx) {
    const auto ownerOf = [](const PreviewRow& row) { return std::pair(row.catalog.get(), row.track.process); };
    const bool hasSeveralOwners = std::ranges::any_of(
        picture.rows, [&](const PreviewRow& row) { return ownerOf(row) != ownerOf(picture.rows.front()); });
    std::vector<PreviewLine> lines;
    const auto add = [&](QString title, qsizetype depth, int heightInLines) -> PreviewLine& {
        const int topPx = lines.empty() ? 0 : lines.back().topPx + lines.back().heightPx;
        lines.push_back({.title = std::move(title),
                         .depth = static_cast<int>(depth),
                         .topPx = topPx,
                         .heightPx = heightInLines * lineHeightPx + 3});
        return lines.back();
    };
    QStringList open;
    for (const PreviewRow* last = nullptr; const PreviewRow& row : picture.rows) {
        const QStringList headings = headingsOf(row, hasSeveralOwners);
        if (last != nullptr && ownerOf(*last) != ownerOf(row)) {
            open.clear();
        }
        const qsizetype shared = std::ranges::mismatch(headings, open).in1 - headings.begin();
        for (qsizetype depth = shared; depth < headings.size(); ++depth) {
            add(headings[depth], depth, 1);
        }
        PreviewLine& line =
            add(titleOfPreviewRow(row), headings.size(), nestsDeeply(traitsOf(row.kind).row) ? kLinesOfNestedRow : 1);
        line.row = &row;
        line.lanes = lanesOf(row, (line.heightPx - 3) / kThinnestLanePx);
        open = headings;
        last = &row;
    }
    return lines;
}

} // namespace wg::ui
