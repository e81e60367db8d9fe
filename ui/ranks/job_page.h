#pragma once

#include "core/analysis/collectives/inquiry.h"
#include "ui/document/job_maps.h"

#include <QWidget>

#include <filesystem>

class QPushButton;

namespace wg::ui {

class FindingList;
class RankLines;
class RanksView;

/// What a job page shows. Make it off the GUI thread.
struct LargeJob {
    explicit LargeJob(collectives::Job job)
        : maps(std::make_shared<const JobMaps>(std::move(job))), focus(focusOf(maps->job, std::nullopt)),
          findings(findingsOf(maps->job, focus)) {}

    JobMapsPtr maps;
    collectives::Focus focus;
    std::vector<Finding> findings;
};

/// A job of too many ranks to merge: its findings, a line for each rank, its heat map and its collectives.
class JobPage : public QWidget {
    Q_OBJECT

public:
    JobPage(LargeJob job, collectives::Clocks clocks);

    [[nodiscard]] const collectives::Job& job() const { return m_job.maps->job; }

Q_SIGNALS:
    /// The stretch is in that file's own time.
    void recordingRequested(const std::filesystem::path& file, wg::TimeSpan stretch);
    void mergeRequested();
    void clocksRequested(wg::collectives::Clocks clocks);

private:
    QWidget* makeLinesPane();
    void showFindings();
    void chooseRank(collectives::RankIndex rank);
    void light(const collectives::Collective* collective);
    void openRank();

    LargeJob m_job;
    FindingList* m_findings;
    RankLines* m_lines;
    RanksView* m_view;
    QPushButton* m_open;
    collectives::RankIndex m_rank = 0;
};

} // namespace wg::ui
