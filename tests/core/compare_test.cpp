#include "core/analysis/compare/comparison.h"
#include "tests/support/properties.h"

#include <random>
#include <set>

namespace wg::test {
namespace {

constexpr int kKernels = 12;
constexpr int kSimulations = 1000;

/// Each run has its own speed, and each of its kernels too; together they vary by 2%.
class SimulatedRuns {
public:
    explicit SimulatedRuns(double sharedNoise) : m_sharedNoise(sharedNoise) {}

    Comparison compareWith(std::optional<int> slowedKernel, int runsASide = 5) {
        Sides sides;
        for (int run = 0; run < runsASide; ++run) {
            sides.runs[kBase].push_back(makeRun({}));
            sides.runs[kNext].push_back(makeRun(slowedKernel));
        }
        return compare(std::make_shared<const Sides>(std::move(sides)), {});
    }

private:
    RunProfile makeRun(std::optional<int> slowedKernel) {
        RunProfile run{m_session};
        const double speed = 1 + m_sharedNoise * m_normal(m_random);
        const double ownNoise = std::sqrt(0.02 * 0.02 - m_sharedNoise * m_sharedNoise);
        for (int kernel = 0; kernel < kKernels; ++kernel) {
            const double ns =
                1e6 * (kernel + 1) * (speed + ownNoise * m_normal(m_random)) * (kernel == slowedKernel ? 1.1 : 1);
            const std::string name = std::to_string(kernel);
            run.names.push_back({{}, EventKind::Kernel, name, name, 100, {ns}, {}, ns / 100, ns});
            run.names.push_back({{}, EventKind::RuntimeCall, name, name, 100, {1e5 * (1 + 0.02 * m_normal(m_random))}});
            run.kernelNs.value += ns;
        }
        run.busyNs = run.kernelNs;
        run.wallNs.value = run.kernelNs.value + 1e7 * (1 + 0.02 * m_normal(m_random));
        return run;
    }

    double m_sharedNoise;
    SessionPtr m_session = std::make_shared<const Session>();
    std::mt19937_64 m_random{2026};
    std::normal_distribution<double> m_normal;
};

TEST(Calibration, FiveRunsASideRarelyCryWolfAndMostlyNameASlowedKernel) {
    for (const double sharedNoise : {0.0, 0.014, 0.02}) {
        SimulatedRuns runs(sharedNoise);
        int falseAlarms = 0;
        int named = 0;
        for (int simulation = 0; simulation < kSimulations; ++simulation) {
            const Comparison same = runs.compareWith({});
            const auto isChanged = [](const ChangeRow& row) { return row.status != RowStatus::Unchanged; };
            falseAlarms += same.outcome != Outcome::Unchanged || std::ranges::any_of(same.rows, isChanged) ? 1 : 0;
            named += static_cast<int>(
                std::ranges::count_if(runs.compareWith(simulation % kKernels).rows, [&](const ChangeRow& row) {
                    return row.status == RowStatus::Slower && row.shown().kind == EventKind::Kernel &&
                           row.label() == std::to_string(simulation % kKernels);
                }));
        }
        std::cout << "shared noise " << sharedNoise << ": " << falseAlarms << " false alarms, " << named << " named\n";
        EXPECT_LE(falseAlarms, kSimulations * 5 / 100);
        EXPECT_GE(named, kSimulations * 90 / 100);
    }
}

TEST(Calibration, AnIntervalIsStudents) {
    const std::vector<Observation> base{{10}, {11}, {12}};
    const std::vector<Observation> next{{14}, {15}, {16}};
    const Change change = changeBetween(base, next, {0.05, 0});
    // t(0.975, 4) = 2.776, and the standard error is sqrt(2/3).
    EXPECT_NEAR(change.interval->low, 4 - 2.267, 0.001);
    EXPECT_TRUE(change.isReal);
    EXPECT_FALSE(changeBetween(base, next, {0.001, 0}).isReal);
    EXPECT_FALSE(changeBetween(base, next, {0.05, 0.5}).isReal);
}

TEST(Calibration, OneSlowBatchAddsNoNoise) {
    EXPECT_NEAR(noiseOfBatches(std::array{900.0, 99.0, 100.0, 101.0, 100.0})->standardError, 1.4826 / std::sqrt(5),
                1e-9);
}

struct NaiveName {
    std::int64_t calls = 0;
    std::int64_t totalNs = 0;
    double busyNs = 0;
};

std::map<NameId, NaiveName> naiveProfile(const SampleSession& sample, const std::vector<TimeSpan>& windows) {
    std::map<NameId, NaiveName> names;
    std::set<std::int64_t> edges;
    for (const StoredEvent& event : sample.events) {
        edges.insert({event.span.startNs, event.span.endNs});
        const bool isInside =
            std::ranges::any_of(windows, [&](TimeSpan window) { return event.span.touches(window); }) ||
            event.span == TimeSpan{windows.back().endNs, windows.back().endNs};
        if (summaryGroupOf(event.kind) && isInside) {
            ++names[event.name].calls;
            for (const TimeSpan window : windows) {
                names[event.name].totalNs += event.span.overlapNs(window);
            }
        }
    }
    for (auto edge = edges.begin(); std::next(edge) != edges.end(); ++edge) {
        const TimeSpan piece{*edge, *std::next(edge)};
        std::vector<NameId> running;
        for (const StoredEvent& event : sample.events) {
            if (isGpuWork(event.kind) && event.span.overlapNs(piece) > 0) {
                running.push_back(event.name);
            }
        }
        for (const TimeSpan window : windows) {
            for (const NameId name : piece.overlapNs(window) > 0 ? running : std::vector<NameId>()) {
                names[name].busyNs +=
                    static_cast<double>(piece.overlapNs(window)) / static_cast<double>(running.size());
            }
        }
    }
    return names;
}

TEST(RunProfile, EqualsANaiveScanOfAnySpans) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        Scope scope;
        for (std::int64_t ns = 0; ns <= sample.session->index.wallNs;) {
            const std::int64_t startNs = ns + pickBelow(sample.session->index.wallNs / 4 + 1);
            ns = startNs + 1 + pickBelow(sample.session->index.wallNs / 2 + 1);
            scope.gpu.add({startNs, ns});
        }
        scope.host = scope.gpu;
        const std::map<NameId, NaiveName> expected = naiveProfile(sample, scope.gpu.spans());
        const RunProfile run = profileRun(reader, scope, ignoreProgress);
        RC_ASSERT(run.names.size() == expected.size());
        double busyNs = 0;
        for (const NameProfile& name : run.names) {
            RC_ASSERT(name.calls == expected.at(name.name).calls);
            RC_ASSERT(name.totalNs.value == static_cast<double>(expected.at(name.name).totalNs));
            RC_ASSERT(std::abs(name.busyNs - expected.at(name.name).busyNs) < 0.5);
            busyNs += name.busyNs;
        }
        RC_ASSERT(std::abs(busyNs - run.busyNs.value) < 0.5);
    });
}

TEST(Waterfall, AddsUpBetweenAnyTwoSessions) {
    forRandomSessions([](const SampleSession& sample, SessionReader&) {
        const SessionPtr other = randomSession(pickBelow(1000U), 100).session;
        const auto sides = std::make_shared<const Sides>(
            readSides({SideRequest{{sample.session}}, SideRequest{{other}}}, Basis::Run, ignoreProgress));
        const Waterfall waterfall = compare(sides, {}).waterfall;
        const auto wallNsOf = [](const SessionPtr& session) {
            std::optional<TimeSpan> traced;
            SessionReader(session).events().forEach([&](const StoredEvent& event) {
                if (event.kind != EventKind::CpuSample) {
                    extend(traced, event.span);
                }
            });
            return traced && traced->durationNs() > 0 ? traced->durationNs() : session->index.wallNs;
        };
        std::int64_t ns = wallNsOf(sample.session);
        RC_ASSERT(waterfall.endsNs[kBase] == ns);
        for (const WaterfallStep& step : waterfall.steps) {
            ns += step.deltaNs;
        }
        RC_ASSERT(ns == wallNsOf(other));
    });
}

} // namespace
} // namespace wg::test
