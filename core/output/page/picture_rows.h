#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/storage/session.h"
#include "core/timeline/idle_columns.h"
#include "core/timeline/viewport.h"

#include <optional>
#include <string>
#include <vector>

// Which rows of a timeline fit a picture that cannot scroll or unfold, and what they show.
namespace wg::page {

struct PictureBar {
    Bar bar;
    int leftPx = 0;
    int rightPx = 0;
};

/// A pixel in which bars are too narrow to draw one by one.
struct CrowdedPixel {
    int px = 0;
    /// That of the longest.
    NameId name{};
    float busyShare = 0;
};

struct PictureLane {
    std::vector<PictureBar> bars;
    std::vector<CrowdedPixel> pixels;
};

struct PictureRow {
    std::string title;
    std::vector<PictureLane> lanes;
    /// Those with events in view that are left out.
    std::size_t hiddenLanes = 0;
};

/// A GPU or a host thread.
struct PictureGroup {
    std::string title;
    TrackId track{};
    bool isGpu = false;
    /// By pixel. Empty unless it is a GPU that was analysed.
    std::vector<IdleColumn> idle;
    std::vector<PictureRow> rows;
};

struct PictureRows {
    std::vector<PictureGroup> groups;
    std::size_t hiddenGpus = 0;
};

/// The GPUs, then the host threads that matter most. Rows with nothing in `span` are left out. `analysis` may be null.
PictureRows pictureRowsOf(SessionReader& reader, const bottlenecks::Analysis* analysis, const Viewport& viewport,
                          TimeSpan span);

} // namespace wg::page
