// The findings of a job, against simulated twins that lack the fault.
#include "tests/support/job_reports.h"
#include "tests/support/simulated_job.h"

#include <random>

namespace wg::test {
namespace {

using namespace job_report;
using testing::AllOf;
using testing::IsEmpty;

TEST(Stragglers, AreToldFromTheRanksThatTheyHoldUpAndSaveWhatTheirTwinDoes) {
    const SimulatedJob slow = twoLevelJob(3, slowLoadingOnRankFive);
    const SimulatedJob even = twoLevelJob(3, [](SimulatedJob& job, int rank, int) { job.host(rank, 100, "load"); });
    const json report = reportOf({slow.write()});
    const json straggler = stragglerIn(report);
    EXPECT_THAT(textOf(straggler),
                AllOf(HasSubstr("Rank 5 keeps the others waiting: it spends longer in the range 'load'"),
                      HasSubstr("late in every one of")));
    EXPECT_NEAR(stepSavingUsOf(report, straggler), (slow.endUs() - even.endUs()) / 12, 20);
    EXPECT_EQ(stragglerIn(reportOf({"job"}, "analyze"))["title"], straggler["title"]);
    EXPECT_THAT(findingsIn(reportOf({even.write("even")}), "straggler"), IsEmpty());
}

TEST(Stragglers, AreJudgedOnTheStepsOfAShortRunAndNotOnItsSetUp) {
    // As DistributedDataParallel does: it checks the model, and sorts its buckets after the first step.
    SimulatedJob job(4);
    job.collective(job.all(), 50'000, "allgather", 2);
    job.collective(job.all(), 100, "broadcast", 24);
    job.collective(job.all(), 100, "broadcast", 1 << 18);
    runSteps(job, 1, 3);
    job.collective(job.all(), 100, "broadcast", 5);
    job.collective(job.all(), 100, "broadcast", 1);
    runSteps(job, 11, 3);
    const json report = reportOf({job.write()});
    EXPECT_EQ(report["steps"], 12);
    EXPECT_THAT(textOf(stragglerIn(report)), HasSubstr("of the steady state"));
}

TEST(Stragglers, HaveTheSameSteadyStateInEveryReport) {
    SimulatedJob job(4);
    for (int step = 0; step < 10; ++step) {
        const double startUs = job.endUs();
        for (const int rank : job.all()) {
            job.compute(rank, (rank == 2 ? 1500 : 1000) + (step == 0 ? 600 : 0));
        }
        job.collective(job.all(), 400);
        for (const int rank : job.all()) {
            job.add(rank, "user_annotation", fmt::format("ProfilerStep#{}", step), false, startUs - 3,
                    job.endUs() - startUs, "");
        }
    }
    const fs::path folder = job.write();
    const json report = reportOf({folder});
    EXPECT_EQ(report["steady_steps"], 9);
    EXPECT_EQ(textOf(stragglerIn(report)), textOf(stragglerIn(reportOf({folder}, "analyze"))));
}

TEST(Stragglers, OfOneSlowMachineAreNamedTogether) {
    const SimulatedJob job = twoLevelJob(
        3, [](SimulatedJob& each, int rank, int) { each.compute(rank, rank / 4 == 2 ? 700 : 200, "attention"); });
    const json report = reportOf({job.write()});
    EXPECT_THAT(textOf(stragglerIn(report)),
                AllOf(HasSubstr("with 3 more"), HasSubstr("the kernel attention"), HasSubstr("on the machine node2")));
    EXPECT_NEAR(stepSavingUsOf(report, stragglerIn(report)), 500, 20);
}

TEST(Stragglers, NameTheMostSpecificThingThatDiffers) {
    const auto titleWith = [](const fs::path& folder, const std::function<void(SimulatedJob&, int, double)>& work) {
        SimulatedJob job(4);
        for (int step = 0; step < 10; ++step) {
            for (const int rank : job.all()) {
                work(job, rank, rank == 1 ? 1.5 : 1);
            }
            job.collective(job.all(), 100);
        }
        return textOf(stragglerIn(reportOf({job.write(folder)})));
    };
    EXPECT_THAT(titleWith("gpu",
                          [](SimulatedJob& job, int rank, double factor) {
                              job.compute(rank, 700 * factor);
                              job.compute(rank, 300 * factor, "softmax");
                          }),
                HasSubstr("longer in its kernels"));
    EXPECT_THAT(titleWith("python",
                          [](SimulatedJob& job, int rank, double factor) {
                              job.add(rank, "user_annotation", "prepare", false, job.ranks[rank].nowUs,
                                      1000 * factor + 200, "");
                              job.add(rank, "python_function", "train.py(3): main", false, job.ranks[rank].nowUs,
                                      1000 * factor + 200, "");
                              job.host(rank, 1000 * factor, "data.py(41): decode", "python_function");
                              job.host(rank, 200, "aten::to", "cpu_op");
                          }),
                AllOf(HasSubstr("longer in decode (data.py:41)"), HasSubstr("within the range 'prepare'")));
}

TEST(Stragglers, AreFoundWithinTheirOwnGroupAndNotBetweenGroups) {
    for (const bool hasArguments : {true, false}) {
        SimulatedJob job(4);
        job.hasArguments = hasArguments;
        for (int step = 0; step < 20; ++step) {
            for (const int rank : job.all()) {
                job.compute(rank, std::array{1000, 1300, 1700, 1700}.at(rank));
            }
            job.collective({0, 1}, 400);
            job.collective({2, 3}, 400);
        }
        const json report = reportOf({job.write(hasArguments ? "named" : "unnamed")}, "analyze");
        EXPECT_THAT(textOf(stragglerIn(report)), HasSubstr("Rank 1 keeps")) << hasArguments;
    }
}

TEST(Stragglers, LatenessThatMovesNamesNoRankAndSavesWhatEvenStepsDo) {
    SimulatedJob job(4);
    for (int step = 0; step < 20; ++step) {
        for (const int rank : job.all()) {
            job.compute(rank, rank == step % 4 ? 1800 : 1000);
        }
        job.collective(job.all(), 100);
    }
    const json report = reportOf({job.write()});
    EXPECT_THAT(findingsIn(report, "straggler"), IsEmpty());
    EXPECT_NEAR(findingsIn(report, "moving_lateness").at(0)["saving_ns"].get<double>(), 20 * 600e3, 100e3);
}

TEST(Stragglers, CostNothingWhileTheOthersCompute) {
    SimulatedJob job(2);
    for (int step = 0; step < 10; ++step) {
        for (const int rank : job.all()) {
            job.add(rank, "kernel", "backward", true, job.ranks[rank].nowUs, 3000, R"("device":0,"stream":8)");
            job.ranks[rank].nowUs += rank * 1000;
        }
        job.collective(job.all(), 500);
        job.ranks[0].nowUs = job.ranks[1].nowUs = (step + 1) * 3001;
    }
    const json report = reportOf({job.write()});
    EXPECT_EQ(report["ranks"][1]["times_last"], 10);
    EXPECT_THAT(report["findings"], IsEmpty());
}

/// As DDP does: each bucket's all-reduce runs beside the rest of the backward pass, behind the bucket before it.
SimulatedJob overlappedJob(double slowFactor) {
    SimulatedJob job(3);
    for (int step = 0; step < 10; ++step) {
        std::vector<double> computedUs(3, job.endUs());
        for (int bucket = 0; bucket < 5; ++bucket) {
            for (const int rank : job.all()) {
                const double durationUs = 1000 * (rank == 2 ? slowFactor : 1);
                job.add(rank, "kernel", "backward", true, computedUs[rank], durationUs, R"("device":0,"stream":8)");
                job.ranks[rank].nowUs = std::max(job.ranks[rank].nowUs, computedUs[rank] += durationUs);
            }
            job.collective(job.all(), 1200, "allreduce", 1000 + bucket);
        }
    }
    return job;
}

TEST(Stragglers, SaveWhatTheirTwinDoesWhereCollectivesQueueBesideCompute) {
    for (const double factor : {1.1, 1.5}) {
        const SimulatedJob slow = overlappedJob(factor);
        const json report = reportOf({slow.write(std::to_string(factor))});
        EXPECT_THAT(textOf(stragglerIn(report)), HasSubstr("Rank 2 keeps the others waiting: it spends longer in"));
        EXPECT_NEAR(stepSavingUsOf(report, stragglerIn(report)) / ((slow.endUs() - overlappedJob(1).endUs()) / 10), 1,
                    0.03);
    }
}

/// Four stages, with eight batches forward and then back.
SimulatedJob pipelineJob(std::optional<int> slowStage) {
    SimulatedJob job(4);
    for (int pass = 0; pass < 12; ++pass) {
        const auto rankAt = [pass](int place) { return pass % 2 == 0 ? place : 3 - place; };
        for (int tick = 0; tick < 11; ++tick) {
            for (int place = std::min(tick, 3); place >= std::max(tick - 7, 0); --place) {
                job.compute(rankAt(place), rankAt(place) == slowStage ? 1500 : 1000);
                place < 3 ? job.send(rankAt(place), rankAt(place + 1), 30) : void();
            }
        }
    }
    return job;
}

TEST(Stragglers, AreASlowStageButNotThePipelinesBubble) {
    const SimulatedJob even = pipelineJob({});
    EXPECT_THAT(findingsIn(reportOf({even.write("even")}), "straggler"), IsEmpty());
    const SimulatedJob slow = pipelineJob(1);
    const json straggler = stragglerIn(reportOf({slow.write()}));
    EXPECT_THAT(textOf(straggler), HasSubstr("Rank 1 keeps the others waiting: it spends longer in the kernel gemm"));
    EXPECT_NEAR(straggler["saving_ns"].get<double>() / 1000 / (slow.endUs() - even.endUs()), 1, 0.1);
}

TEST(Stragglers, AreNotMadeOfJitter) {
    int named = 0;
    for (int seed = 0; seed < 12; ++seed) {
        std::mt19937 random(seed);
        SimulatedJob job(2);
        for (int step = 0; step < 12; ++step) {
            job.compute(0, 1000 + static_cast<int>(random() % 300));
            job.compute(1, 1000 + static_cast<int>(random() % 300));
            job.collective(job.all(), 100);
        }
        named += static_cast<int>(findingsIn(reportOf({job.write(std::to_string(seed))}), "straggler").size());
    }
    EXPECT_LE(named, 1);
}

TEST(Stragglers, MayBeMostOfTheRanks) {
    SimulatedJob job(48);
    for (int step = 0; step < 10; ++step) {
        for (const int rank : job.all()) {
            job.compute(rank, rank < 12 ? 1000 : 1500);
        }
        job.collective(job.all(), 100);
    }
    const json report = reportOf({job.write()});
    EXPECT_THAT(textOf(stragglerIn(report)), HasSubstr("with 35 more: it spends longer in the kernel gemm"));
    EXPECT_NEAR(stepSavingUsOf(report, stragglerIn(report)), 500, 5);
}

TEST(Stragglers, AreFoundAcrossNewCommunicatorsAndInAShortTrace) {
    SimulatedJob renewed(3);
    for (int step = 0; step < 10; ++step) {
        renewed.groupSuffix = std::to_string(step);
        runSteps(renewed, 1, 2);
    }
    SimulatedJob cut(4);
    runSteps(cut, 9, 2);
    cut.ranks[2].isTraced = false;
    runSteps(cut, 11, 2);
    for (const fs::path& folder : {renewed.write("renewed"), cut.write("cut")}) {
        EXPECT_THAT(textOf(stragglerIn(reportOf({folder}))),
                    HasSubstr("Rank 2 keeps the others waiting: it spends longer in the kernel gemm"));
    }
}

TEST(Transfers, ThatAreSmallOrUnhiddenAreReportedWithWhatTheirTwinsSave) {
    SimulatedJob job(2);
    for (int step = 0; step < 10; ++step) {
        job.compute(0, 300);
        job.compute(1, 300);
        job.collective(job.all(), 1000, "allreduce", 25'000'000);
        for (int small = 0; small < 20; ++small) {
            job.collective(job.all(), 21, "allreduce", 25'000);
        }
    }
    const json report = reportOf({job.write()});
    // One call of twenty times the size takes 20 µs for its bytes, and pays the other 20 µs once.
    const json small = findingsIn(report, "small_collectives").at(0);
    EXPECT_NEAR(stepSavingUsOf(report, small), 20 * 21 - 40, 5);
    EXPECT_THAT(textOf(small), AllOf(HasSubstr("4.8 GB/s"), HasSubstr("100.0 GB/s")));
    // There is only so much compute to hide behind.
    EXPECT_NEAR(stepSavingUsOf(report, findingsIn(report, "unhidden_transfers").at(0)), 300, 5);
}

} // namespace
} // namespace wg::test
