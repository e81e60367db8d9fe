#include "core/analysis/bottlenecks/analyse.h"
#include "core/analysis/bottlenecks/analysis_store.h"
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/bottlenecks/phases.h"
#include "core/analysis/bottlenecks/what_if.h"
#include "core/timeline/idle_columns.h"
#include "tests/support/harness.h"
#include "tests/support/pretend_cuda.h"
#include "tests/support/properties.h"

#include <random>
#include <set>

namespace wg::test {
namespace {

using namespace bottlenecks;
using Towards = PretendCuda::Towards;

/// A program in which one thing takes `factor` times as long.
using Twins = std::function<void(PretendCuda&, double factor)>;

Estimate predictionOf(SessionReader& reader, const WhatIf& change) {
    return predict(reader, buildGraph(reader, ignoreProgress), askedPartOf(reader, {}), {}, {change}, ignoreProgress)
        .wall;
}

/// Holds the prediction against the twin's real run, and gives it as a share of the original's.
double checkPrediction(const std::string& name, double factor, const Twins& program) {
    SessionReader reader(recordProgram("original", [&](PretendCuda& cuda) { program(cuda, 1); }));
    const auto trueNs =
        static_cast<double>(recordProgram("twin", [&](PretendCuda& cuda) { program(cuda, factor); })->index.wallNs);
    const WhatIf change = parseWhatIf(reader, fmt::format("{}={}", name, factor));
    const std::int64_t predictedNs = predictionOf(reader, change).ns;
    EXPECT_NEAR(static_cast<double>(predictedNs) / trueNs, 1, 0.05) << name << '=' << factor;
    return shareOf(predictedNs, reader.session().index.wallNs);
}

Twins loopOf(double kernelUs, double hostUs) {
    return [=](PretendCuda& cuda, double factor) {
        repeat(100, [&] {
            cuda.host(hostUs);
            cuda.launch("k", kernelUs * factor);
        });
    };
}

TEST(WhatIf, HalvingAKernelHalvesAGpuBoundLoopAndLeavesALaunchBoundOne) {
    EXPECT_NEAR(checkPrediction("k", 0.5, loopOf(500, 0)), 0.5, 0.01);
    EXPECT_NEAR(checkPrediction("k", 0.5, loopOf(4, 10)), 1, 0.01);
}

TEST(WhatIf, FollowsTheBottleneckWhenItMoves) {
    EXPECT_NEAR(checkPrediction("k", 0.5, loopOf(100, 70)), 0.75, 0.02);
    EXPECT_GT(checkPrediction("k", 4, loopOf(40, 70)), 2);
    const Twins twoStreams = [](PretendCuda& cuda, double factor) {
        repeat(30, [&] {
            cuda.launch("k", 1000 * factor, 1);
            cuda.launch("other", 700, 2);
            cuda.syncDevice();
        });
    };
    EXPECT_NEAR(checkPrediction("k", 0.5, twoStreams), 0.7, 0.02);
}

TEST(WhatIf, KernelsThatFillTheGpuTakeTurnsAcrossStreams) {
    const auto takingTurns = [](double kernelFactor, double hostUs) {
        return [=](PretendCuda& cuda) {
            repeat(10, [&] {
                for (int stream = 1; stream <= 4; ++stream) {
                    cuda.range("prepare", [&] { cuda.host(hostUs); });
                    cuda.launchBlocks("k", 2000 * kernelFactor, stream, PretendCuda::kFillingBlocks);
                }
                cuda.syncDevice();
            });
        };
    };
    EXPECT_LT(checkPrediction("k", 0.25, [&](PretendCuda& cuda, double factor) { takingTurns(factor, 0)(cuda); }), 0.3);
    // With a slow host they never had to queue.
    SessionReader reader(recordProgram("slow-host", takingTurns(1, 3000)));
    EXPECT_GT(predictionOf(reader, parseWhatIf(reader, "prepare=0")).ns, 72'000'000);
}

TEST(WhatIf, FollowsAnEventToTheStreamThatItWasRecordedOn) {
    // The event does not follow the latest launch, and its kernel has time to spare until it gets slower.
    for (const bool isHostWaiting : {false, true}) {
        const Twins program = [isHostWaiting](PretendCuda& cuda, double factor) {
            repeat(20, [&] {
                cuda.launch("k", 100 * factor, 1);
                cuda.launch("bystander", 50, 2);
                cuda.recordEvent(5, 1);
                cuda.launch("later", 20, 1);
                cuda.host(300);
                isHostWaiting ? cuda.syncEvent(5) : cuda.waitForEvent(5, 3);
                cuda.launch("consumer", 1000, 3);
                cuda.syncDevice();
            });
        };
        EXPECT_GT(checkPrediction("k", 10, program), 1.4);
        SessionReader reader(recordProgram("run", [&](PretendCuda& cuda) { program(cuda, 10); }));
        const Guesses guesses = buildGraph(reader, ignoreProgress).guesses;
        EXPECT_EQ(guesses.streamWaits + guesses.waits, 0);
    }
}

TEST(WhatIf, KnowsEveryWayOfWaiting) {
    for (const Program& wait : std::vector<Program>{
             [](PretendCuda& cuda) { cuda.syncStream(); }, [](PretendCuda& cuda) { cuda.pollStream(); },
             [](PretendCuda& cuda) { cuda.free(); },
             [](PretendCuda& cuda) { cuda.copy(Towards::Host, 600'000, PretendCuda::Memory::Pageable); }}) {
        EXPECT_LT(checkPrediction("k", 0.25,
                                  [&](PretendCuda& cuda, double factor) {
                                      repeat(20, [&] {
                                          cuda.launchGraph("k", 200 * factor, 4);
                                          wait(cuda);
                                          cuda.host(150);
                                      });
                                  }),
                  0.5);
    }
}

TEST(WhatIf, AFullQueueHoldsTheHostUpAndAMerelyDeepOneDoesNot) {
    for (const int launches : {4000, 900}) {
        const Twins program = [launches](PretendCuda& cuda, double factor) {
            repeat(launches, [&] { cuda.launch("k", 37 * factor); });
            cuda.host(launches > 1000 ? 1000 : 100'000);
        };
        checkPrediction("k", 0.5, program);
        checkPrediction("k", 2, program);
    }
}

TEST(WhatIf, LaunchesThatWereOnlyCapturedDoNotFillTheQueue) {
    const auto waitsAfter = [](int captured) {
        SessionReader reader(recordProgram(std::to_string(captured), [=](PretendCuda& cuda) {
            repeat(captured, [&] { cuda.call("cudaLaunchKernel", 5); });
            cuda.syncDevice();
            repeat(20, [&] {
                cuda.launch("k", 20);
                cuda.call("cudaLaunchKernel", 40);
            });
        }));
        const WhatIf change = parseWhatIf(reader, "k=0.1");
        return reader.session().index.wallNs - predictionOf(reader, change).ns;
    };
    EXPECT_EQ(waitsAfter(2000), waitsAfter(10));
}

TEST(WhatIf, KeepsAnEventsOrderEvenWhereItCostNothing) {
    const Twins program = [](PretendCuda& cuda, double factor) {
        repeat(30, [&] {
            cuda.launch("k", 1000 * factor, 2);
            cuda.launch("producer", 800, 1);
            cuda.order(1, 2);
            cuda.launch("consumer", 500, 2);
            cuda.syncDevice();
        });
    };
    EXPECT_GT(checkPrediction("k", 0.1, program), 0.85);
}

TEST(WhatIf, SpeedsUpACopyKindOrARangeWithAllThatItLaunches) {
    checkPrediction("HtoD", 0.25, [](PretendCuda& cuda, double factor) {
        for (int batch = 0; batch < 40; ++batch) {
            cuda.copy(Towards::Device, static_cast<std::int64_t>(12e6 * factor), PretendCuda::Memory::Pinned, 1);
            cuda.order(1, 2);
            cuda.launch("k", 600, 2);
        }
    });
    checkPrediction("phase", 0.5, [](PretendCuda& cuda, double factor) {
        repeat(20, [&] {
            cuda.range("phase", [&] {
                cuda.host(400 * factor);
                cuda.launch("k", 900 * factor);
            });
            cuda.launch("k", 300);
            cuda.syncDevice();
        });
    });
}

TEST(WhatIf, AThreadThatTakesTurnsWithAnotherDoesNotPinTheRun) {
    const Twins training = [](PretendCuda& cuda, double factor) {
        repeat(12, [&] {
            cuda.range("load", [&] { cuda.host(3000 * factor); });
            repeat(10, [&] { cuda.launch("forward", 50); });
            cuda.onOtherThread([&] { repeat(30, [&] { cuda.launch("backward", 40); }); });
            repeat(4, [&] { cuda.launch("update", 10); });
            cuda.syncDevice();
        });
    };
    EXPECT_LT(checkPrediction("load", 0.1, training), 0.5);
}

TEST(WhatIf, NorDoesAHelperThatWakesNowAndThen) {
    const Twins program = [](PretendCuda& cuda, double factor) {
        repeat(30, [&] {
            repeat(60, [&] {
                cuda.range("prepare", [&] { cuda.host(30 * factor); });
                cuda.launch("k", 2);
            });
            cuda.onOtherThread([&] { cuda.copy(Towards::Device, 100, PretendCuda::Memory::Pinned, 2); });
        });
    };
    EXPECT_LT(checkPrediction("prepare", 0.2, program), 0.5);
}

TEST(WhatIf, IsRightForRandomPrograms) {
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        checkPrediction("k0", seed % 2 == 0 ? 0.3 : 2.5, [seed](PretendCuda& cuda, double factor) {
            std::mt19937 random(seed);
            cuda.launch("k0", 100 * factor);
            repeat(120, [&] {
                const auto stream = static_cast<int>(1 + random() % 3);
                const auto us = static_cast<double>(30 + random() % 600);
                switch (const auto choice = random() % 12) {
                case 0: cuda.syncDevice(); break;
                case 1: cuda.syncStream(stream); break;
                case 2: cuda.host(us); break;
                case 3:
                    cuda.copy(Towards::Host, static_cast<std::int64_t>(us * 6000), PretendCuda::Memory::Pageable,
                              stream);
                    break;
                default: cuda.launch(fmt::format("k{}", choice % 2), choice % 2 == 0 ? us * factor : us, stream);
                }
            });
        });
    }
}

/// The first three causes, piece by piece.
Breakdown naiveBusyTime(const SampleSession& sample, const Track& device) {
    const Catalog& catalog = sample.session->catalog;
    std::vector<StoredEvent> work;
    std::set<std::int64_t> edges;
    for (const StoredEvent& event : sample.events) {
        if (const Track& track = catalog.track(event.track);
            isGpuWork(event.kind) && track.process == device.process && track.device == device.device) {
            work.push_back(event);
            edges.insert({event.span.startNs, event.span.endNs});
        }
    }
    Breakdown busy{};
    for (auto edge = edges.begin(); std::next(edge) != edges.end(); ++edge) {
        Cause cause = Cause::Unknown;
        for (const StoredEvent& event : work) {
            if (event.span.overlapNs({*edge, *std::next(edge)}) > 0) {
                cause =
                    std::min(cause, event.kind == EventKind::Kernel || event.kind == EventKind::Graph ? Cause::Compute
                                                                                                      : Cause::Copies);
            }
        }
        busy[indexOf(cause)] += *std::next(edge) - *edge;
    }
    return busy;
}

void checkAnalysisOf(const SampleSession& sample, SessionReader& reader) {
    const std::int64_t wallNs = sample.session->index.wallNs;
    const Analysis analysis = analyse(reader, buildGraph(reader, ignoreProgress), ignoreProgress);
    RC_ASSERT(analysis.replayedWallNs == wallNs);
    RC_ASSERT(std::reduce(analysis.breakdown.begin(), analysis.breakdown.end()) == wallNs);
    std::int64_t pathNs = analysis.criticalPath.delaysNs;
    std::ranges::for_each(analysis.criticalPath.byName, [&](const NamedTime& each) { pathNs += each.ns; });
    RC_ASSERT(pathNs == wallNs);
    for (const DeviceTime& device : analysis.devices) {
        const Breakdown busy = naiveBusyTime(sample, sample.session->catalog.track(device.track));
        RC_ASSERT(std::equal(busy.begin(), busy.begin() + 3, device.breakdown.begin()));
        RC_ASSERT(std::reduce(device.breakdown.begin(), device.breakdown.end()) == wallNs);
        RC_ASSERT(std::ranges::is_sorted(device.gaps, {}, [](const Gap& gap) { return gap.span.startNs; }));

        const Viewport viewport(wallNs, 216);
        for (int x = 0; const IdleColumn& column : idleColumns(device.gaps, viewport)) {
            const TimeSpan pixel{viewport.nsAt(x), viewport.nsAt(x + 1)};
            std::int64_t idleNs = 0;
            std::ranges::for_each(device.gaps, [&](const Gap& gap) { idleNs += gap.span.overlapNs(pixel); });
            RC_ASSERT(pixel.durationNs() == 0 || x < viewport.columnOf(0) ||
                      std::abs(column.idleShare - shareOf(idleNs, pixel.durationNs())) < 1e-9);
            ++x;
        }
    }
}

TEST(Analysis, OfAnySessionAddsUpReplaysExactlyAndEqualsANaiveSweep) {
    forRandomSessions(checkAnalysisOf);
}

TEST(Analysis, IsKeptInTheCacheAndMadeAgainIfDamaged) {
    const SessionPtr session = recordProgram("run", [](PretendCuda& cuda) { loopOf(50, 300)(cuda, 1); });
    SessionReader reader(session);
    const Analysis made = analyse(reader, buildGraph(reader, ignoreProgress), ignoreProgress);
    EXPECT_FALSE(keptAnalysis(reader.session()));
    const std::string stored = readFile("run");
    keepAnalysis(*session, made);
    const Analysis kept = keptAnalysis(reader.session()).value();
    EXPECT_EQ(kept.breakdown, made.breakdown);
    EXPECT_EQ(kept.findings.at(0).spans, made.findings.at(0).spans);
    EXPECT_EQ(kept.findings.at(0).evidence, made.findings.at(0).evidence);
    EXPECT_EQ(kept.devices.at(0).gaps.back().span, made.devices.at(0).gaps.back().span);
    EXPECT_EQ(kept.iterations.listed.size(), 100);
    EXPECT_TRUE(readFile("run") == stored);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(std::getenv("XDG_CACHE_HOME"))) {
        if (entry.is_regular_file()) {
            std::string bytes = readFile(entry);
            bytes.at(bytes.find(made.findings.at(0).title)) = '?';
            writeFile(entry, bytes);
        }
    }
    EXPECT_FALSE(keptAnalysis(reader.session()));
}

TEST(Analysis, OfManyGapsStaysBoundedAndStillAddsUp) {
    SessionReader reader(recordProgram("run", [](PretendCuda& cuda) { repeat(1000, [&] { loopOf(1, 2)(cuda, 1); }); }));
    analyse(reader, buildGraph(reader, ignoreProgress), ignoreProgress);
    const DeviceTime device = keptAnalysis(reader.session()).value().devices.at(0);
    EXPECT_LE(device.gaps.size(), 2 * kFinestParts);
    std::int64_t idleNs = 0;
    std::ranges::for_each(device.gaps, [&](const Gap& gap) { idleNs += gap.idleNs; });
    EXPECT_EQ(idleNs, reader.session().index.wallNs - reader.session().index.gpuBusyNs);
}

} // namespace
} // namespace wg::test
