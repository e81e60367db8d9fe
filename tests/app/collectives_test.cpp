// Matching and clocks, on simulated jobs whose answers are known and on real ones.
#include "tests/support/job_reports.h"
#include "tests/support/simulated_job.h"

#include <array>
#include <map>
#include <random>
#include <set>

namespace wg::test {
namespace {

using namespace job_report;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

TEST(Collectives, AreSplitIntoWaitAndTransferWithTheBusBandwidthOfNcclTests) {
    SimulatedJob job(4);
    for (const char* name : {"allreduce", "_allgather_base", "_reduce_scatter_base", "all_to_all", "broadcast"}) {
        job.compute(2, 300);
        job.collective(job.all(), 100, name, 250'000);
    }
    const json collectives = reportOf({job.write()})["collectives"];
    EXPECT_THAT(columnIn(collectives, "name"),
                ElementsAre("AllReduce", "AllGather", "ReduceScatter", "AllToAll", "Broadcast"));
    EXPECT_THAT(columnIn(collectives, "sequence"), ElementsAre(0, 1, 2, 3, 4));
    EXPECT_THAT(columnIn(collectives, "bytes"), Each(1'000'000));
    EXPECT_THAT(columnIn(collectives, "last_rank"), Each(2));
    EXPECT_THAT(columnIn(collectives, "ranks"), Each(json{0, 1, 2, 3}));
    EXPECT_THAT(columnIn(collectives, "wait_ns"), Each(301'000));
    EXPECT_THAT(columnIn(collectives, "transfer_ns"), Each(100'000));
    EXPECT_THAT(columnIn(collectives, "bus_bytes_per_s"), ElementsAre(15e9, 30e9, 7.5e9, 7.5e9, 10e9));
}

TEST(Collectives, SendsAndReceivesArePairs) {
    SimulatedJob job(3);
    for (int step = 0; step < 5; ++step) {
        job.compute(0, 500);
        job.send(0, 1, 20);
        job.compute(1, 100);
        job.send(1, 2, 20);
    }
    const json report = reportOf({job.write()});
    EXPECT_EQ(report["unmatched"], 0);
    ASSERT_EQ(report["collectives"].size(), 10);
    EXPECT_EQ(report["collectives"][8]["ranks"], json({0, 1}));
    EXPECT_EQ(report["collectives"][8]["last_rank"], 0);
    EXPECT_EQ(report["collectives"][9]["ranks"], json({1, 2}));
    EXPECT_EQ(report["collectives"][9]["sequence"], 4);
    // Rank 1 is late for rank 2 only because it waits for rank 0.
    EXPECT_THAT(textOf(stragglerIn(report)), HasSubstr("Rank 0 keeps the others waiting:"));
}

TEST(Collectives, ACallThatWaitsForTwoMessagesCountsAsTheTransferOfOnlyTheLater) {
    SimulatedJob job(3);
    const auto call = [&job](int rank, std::string_view name, double startUs, double endUs,
                             const std::string& partners) {
        job.add(rank, "library_call", name, false, startUs, endUs - startUs,
                R"("communicator":"ring","size":8,)" + partners);
    };
    call(0, "MPI_Sendrecv", 0, 900, R"("remoteRank":1,"recvRank":2,"recvSize":8)");
    call(1, "MPI_Recv", 10, 20, R"("remoteRank":0)");
    call(2, "MPI_Send", 880, 890, R"("remoteRank":0)");
    const json collectives = reportOf({job.write()})["collectives"];
    EXPECT_THAT(columnIn(collectives, "wait_ns"), ElementsAre(10'000, 880'000));
    EXPECT_THAT(columnIn(collectives, "transfer_ns"), ElementsAre(10'000, 20'000));
}

TEST(Collectives, NcclsPayloadsGiveTheCommunicatorAndTheSize) {
    SimulatedJob job(4);
    for (const int rank : job.all()) {
        const std::string id = fmt::format(R"("NCCL communicator ID":{})", 900 + rank / 2);
        job.add(rank, "user_annotation", "ncclCommInitRank", false, 0, 5, id + R"(,"No. of ranks":2)");
        // The launch comes at the end of the group. Both communicators end together, so only their ids part them.
        job.add(rank, "user_annotation", "ncclGroupStart", false, 10, 1, "");
        for (const int startUs : {12, 14}) {
            job.add(rank, "user_annotation", "ncclReduceScatter", false, startUs, 1,
                    id + R"(,"Message size [bytes]":500)");
        }
        job.add(rank, "user_annotation", "ncclGroupEnd", false, 16, 10, "");
        job.add(rank, "kernel", "ncclDevKernel_Generic", true, 30 + rank, 70 - rank,
                job.addLaunch(rank, 18) + R"(,"device":0,"stream":7)");
    }
    const json collectives = reportOf({job.write()})["collectives"];
    EXPECT_THAT(columnIn(collectives, "ranks"), ElementsAre(json{0, 1}, json{2, 3}));
    EXPECT_THAT(columnIn(collectives, "group"), ElementsAre("900", "901"));
    EXPECT_THAT(columnIn(collectives, "name"), Each("ReduceScatter"));
    EXPECT_THAT(columnIn(collectives, "bytes"), Each(2000));
}

TEST(Collectives, TheOperatorGivesWhatItsKernelLacks) {
    SimulatedJob job(2);
    for (const int rank : job.all()) {
        job.add(
            rank, "cpu_op", "record_param_comms", false, 0, 10,
            R"("Collective name":"allreduce","In msg nelems":7,"dtype":"BFloat16","Process Group Name":"dp","Seq":41)");
        job.add(rank, "kernel", "ncclDevKernel_Generic", true, 30 + rank, 70 - rank,
                job.addLaunch(rank, 2) + R"(,"device":0,"stream":7)");
    }
    const json collective = reportOf({job.write()})["collectives"].at(0);
    EXPECT_EQ(json({collective["name"], collective["group"], collective["bytes"], collective["sequence"]}),
              json({"AllReduce", "dp", 14, 41}));
}

/// Ranks with uneven steps, in one or two groups, on clocks that differ by up to many steps. Each trace has its own
/// first and last step, and may lack a collective in between.
class RandomJob : public testing::TestWithParam<int> {};

TEST_P(RandomJob, IsMatchedAsItRanWhateverItsClocksAndGaps) {
    constexpr int kSteps = 30;
    std::mt19937 random(GetParam());
    const auto pick = [&random](int limit) { return static_cast<int>(random() % limit); };
    SimulatedJob job(6);
    job.hasArguments = GetParam() % 2 == 0;
    const auto groups = GetParam() % 3 == 0 ? std::vector<std::vector<int>>{job.all()}
                                            : std::vector<std::vector<int>>{{0, 2, 4}, {1, 3, 5}};
    std::vector<std::array<int, 3>> firstLostEnd;
    for (SimulatedJob::Rank& rank : job.ranks) {
        rank.skewUs = pick(2) * (pick(400) - 200) * 100.0;
        firstLostEnd.push_back({pick(4), pick(2 * kSteps), kSteps - pick(4)});
    }
    std::map<json, std::vector<json>> lastRanks;
    int unmatched = 0;
    for (int step = 0; step < kSteps; ++step) {
        for (const std::vector<int>& group : groups) {
            int traced = 0;
            for (const int rank : group) {
                const auto [first, lost, end] = firstLostEnd[rank];
                traced += static_cast<int>(job.ranks[rank].isTraced = step >= first && step < end && step != lost);
                job.compute(rank, 1000 + pick(12) * 70 + rank * 10);
            }
            const int last = job.collective(group, 300);
            traced == std::ssize(group) ? lastRanks[group].emplace_back(last) : json(unmatched += traced);
        }
    }
    const json report = reportOf({job.write()});
    std::map<json, std::vector<json>> found;
    for (const json& collective : report["collectives"]) {
        found[collective["ranks"]].push_back(collective["last_rank"]);
    }
    EXPECT_EQ(found, lastRanks);
    EXPECT_EQ(report["unmatched"], unmatched);
    for (const std::vector<int>& group : groups) {
        const auto errorNsOf = [&](int rank) {
            return report["ranks"][rank]["clock_offset_ns"].get<double>() - job.ranks[rank].skewUs * 1000;
        };
        EXPECT_NEAR(errorNsOf(group.back()), errorNsOf(group.front()), 1000);
    }
}
INSTANTIATE_TEST_SUITE_P(Seeds, RandomJob, testing::Range(1, 13));

TEST(Collectives, OnABusyHostAreMatchedThoughTheirThreadsLeaveThemLate) {
    SimulatedJob job(2);
    job.ranksPerMachine = 2;
    for (int step = 0; step < 10; ++step) {
        job.add(0, "user_annotation", "gloo:all_reduce", false, step * 60'000, 50'300 + step * 1300 % 4000, "");
        job.add(1, "user_annotation", "gloo:all_reduce", false, step * 60'000 + 50'000, 300, "");
    }
    const json report = reportOf({job.write()});
    EXPECT_THAT(columnIn(report["ranks"], "times_last"), ElementsAre(0, 10));
    EXPECT_THAT(columnIn(report["ranks"], "clock_offset_ns"), Each(0));
}

TEST(Collectives, OnABusyHostAreMatchedThoughTheirEndsFitBetterAStepApart) {
    SimulatedJob job(2);
    job.ranksPerMachine = 2;
    const auto delayUs = [](int step) { return step * step * 1300 % 4000; };
    for (int step = 0; step < 10; ++step) {
        job.add(0, "user_annotation", "gloo:all_reduce", false, step * 60'000, 50'300 + delayUs(step), "");
        job.add(1, "user_annotation", "gloo:all_reduce", false, step * 60'000 + 50'000, 300 + delayUs(step + 1), "");
    }
    const json report = reportOf({job.write()});
    EXPECT_THAT(columnIn(report["ranks"], "times_last"), ElementsAre(0, 10));
    EXPECT_THAT(columnIn(report["ranks"], "clock_offset_ns"), Each(0));
}

TEST(Collectives, AVeryShortTraceSpoilsNothing) {
    SimulatedJob job(4);
    runSteps(job, 2, 2);
    job.ranks[0].isTraced = false;
    runSteps(job, 18, 2);
    const json report = reportOf({job.write()});
    EXPECT_EQ(report["collectives"].size(), 20);
    EXPECT_THAT(textOf(stragglerIn(report)), HasSubstr("Rank 2 keeps"));
}

TEST(Collectives, SeveralTracesOfOneRankAreOneRank) {
    SimulatedJob job(3);
    for (const char* prefix : {"first", "second"}) {
        runSteps(job, 5, 1);
        job.write("job", prefix);
        for (SimulatedJob::Rank& rank : job.ranks) {
            rank = {.nowUs = rank.nowUs + 50'000'000};
        }
    }
    const json report = reportOf({"job"});
    EXPECT_THAT(columnIn(report["ranks"], "times_last"), ElementsAre(0, 10, 0));
    EXPECT_EQ(report["unmatched"], 0);
    // The time between the traces is no part of what the saving is a share of.
    EXPECT_THAT(textOf(stragglerIn(report)), testing::ContainsRegex(R"(\(2[5-8]\.[0-9]% of the steady state)"));
}

TEST(Clocks, AreTheSameInEveryCommandAndCanBeLeftAsRecorded) {
    const std::string spread =
        "SELECT max(end_ns) - min(end_ns) FROM (SELECT max(end_ns) AS end_ns FROM kernels GROUP BY process)";
    const auto spreadOf = [&](std::vector<std::string> words) {
        words.push_back(spread);
        return reportOf(words, "query")["rows"][0].front();
    };
    SimulatedJob job(4);
    job.ranks[3].skewUs = 700;
    runSteps(job, 20, 2);
    job.write();
    for (const char* turn : {"first", "cached"}) {
        EXPECT_EQ(spreadOf({"job"}), 0) << turn;
        EXPECT_EQ(spreadOf({"job", "--no-align"}), 700'000) << turn;
        EXPECT_THAT(warpglass({"summary", "job"}).err, HasSubstr("Rank 3 ran 700.0 µs ahead")) << turn;
    }
    EXPECT_THAT(columnIn(reportOf({"job"})["ranks"], "clock_offset_ns"), ElementsAre(0, 0, 0, 700'000));
    const json raw = reportOf({"job", "--no-align"});
    EXPECT_THAT(columnIn(raw["collectives"], "last_rank"), Each(3));
    EXPECT_THAT(raw["clocks"].get<std::string>(), HasSubstr("suggest that Rank 3 ran 700.0 µs ahead"));

    ASSERT_EQ(warpglass({"import", "job", "-o", "aligned.wgdb"}).status, 0);
    ASSERT_EQ(warpglass({"import", "job", "-o", "raw.wgdb", "--no-align"}).status, 0);
    const std::string stored = readFile("aligned.wgdb");
    EXPECT_EQ(query("aligned.wgdb", spread), "0");
    EXPECT_EQ(reportOf({"aligned.wgdb"})["ranks"][3]["clock_offset_ns"], 700'000);
    EXPECT_EQ(spreadOf({"aligned.wgdb", "--no-align"}), 700'000);
    EXPECT_EQ(spreadOf({"raw.wgdb"}), 700'000);
    EXPECT_EQ(readFile("aligned.wgdb"), stored);
}

TEST(Clocks, OfEvenStepsAreFoundThoughTheyDifferBySeveralSteps) {
    SimulatedJob job(3);
    job.ranks[1].skewUs = -5000;
    runSteps(job, 20, 2);
    const json report = reportOf({job.write()});
    EXPECT_THAT(columnIn(report["ranks"], "clock_offset_ns"), ElementsAre(0, -5'000'000, 0));
    EXPECT_EQ(report["unmatched"], 0);
}

TEST(Clocks, OfOneMachineAreNotMovedToJoinTwoGroups) {
    SimulatedJob job(4);
    job.hasArguments = false;
    job.ranksPerMachine = 4;
    job.ranks[2].nowUs = job.ranks[3].nowUs = 500;
    for (int step = 0; step < 10; ++step) {
        std::ranges::for_each(job.all(), [&job](int rank) { job.compute(rank, 1000); });
        job.collective({0, 1}, 400);
        job.collective({2, 3}, 400);
    }
    const json report = reportOf({job.write()});
    EXPECT_THAT(columnIn(report["ranks"], "clock_offset_ns"), Each(0));
    EXPECT_THAT(columnIn(report["collectives"], "ranks"), Each(testing::AnyOf(json{0, 1}, json{2, 3})));
}

TEST(LargeJobs, GiveFromTheirDigestsWhatTheirMergeDoes) {
    twoLevelJob(5, slowLoadingOnRankFive).write();
    ASSERT_EQ(warpglass({"import", "job", "-o", "merged.wgdb"}).status, 0);
    const json merged = reportOf({"merged.wgdb"});
    ASSERT_EQ(runProgram({"tar", "-czf", "job.tar.gz", "job"}).status, 0);
    for (const char* input : {"job", "job", "job.tar.gz"}) {
        const json digested = reportOf({input});
        for (const char* key : {"collectives", "ranks", "findings", "unmatched", "clocks"}) {
            EXPECT_EQ(digested[key], merged[key]) << input << ' ' << key;
        }
    }
    EXPECT_EQ(reportOf({"job", "--from", "5ms", "--to", "9ms"})["collectives"],
              reportOf({"merged.wgdb", "--from", "5ms", "--to", "9ms"})["collectives"]);
    for (const auto& entry : fs::recursive_directory_iterator(std::getenv("XDG_CACHE_HOME"))) {
        EXPECT_NE(entry.path().extension(), ".wgdb") << "The ranks were merged, or their events kept";
    }
}

TEST(LargeJobs, NoticeAChangedFileAndSayWhichCannotBeRead) {
    SimulatedJob job(18);
    runSteps(job, 5, 3);
    EXPECT_EQ(reportOf({job.write()})["ranks"].size(), 18);
    writeFile("job/rank7.json", "");
    const json report = reportOf({"job"});
    EXPECT_EQ(report["ranks"].size(), 17);
    EXPECT_THAT(report["warnings"].dump(), HasSubstr("rank7.json"));
    EXPECT_THAT(textOf(stragglerIn(report)), AllOf(HasSubstr("Rank 3 keeps"), HasSubstr("17 of 18 ranks traced")));
}

TEST(Collectives, KeepToTheChosenPartAndTextStaysText) {
    SimulatedJob job(2);
    runSteps(job, 4, 0);
    const double startUs = job.endUs();
    runSteps(job, 3, 1);
    job.add(0, "user_annotation", "late", false, startUs - 3, job.endUs() - startUs, "");
    job.collective(job.all(), 10, "allreduce", 1, R"(,"Process Group Name":"=SUM(A1)|*")");
    job.write();
    EXPECT_THAT(columnIn(reportOf({"job", "--range", "late"})["collectives"], "last_rank"),
                AllOf(Not(IsEmpty()), Each(1)));
    EXPECT_THAT(columnIn(reportOf({"job", "--to", "5ms"})["collectives"], "last_rank"), ElementsAre(0, 0));
    EXPECT_EQ(reportOf({"job", "--top", "2"})["collectives"].size(), 2);
    EXPECT_THAT(warpglass({"collectives", "job", "--format", "csv"}).out, Not(HasSubstr(",=SUM")));
    EXPECT_THAT(warpglass({"collectives", "job", "--format", "markdown"}).out, Not(HasSubstr("(A1)|*")));
    SimulatedJob alone(1);
    alone.compute(0, 10);
    expectRefusal({"collectives", alone.write("alone")}, "has no collectives");
}

class RealJobs : public testing::Test {
protected:
    void SetUp() override {
        if (sharedTraces().empty()) {
            GTEST_SKIP() << "There are no real recordings.";
        }
    }
};

TEST_F(RealJobs, AreMatchedAsTheirRawFilesSay) {
    const json joined = reportOf({sharedTraces() / "kineto/four-ranks-joined.json.gz"});
    EXPECT_THAT(columnIn(joined["ranks"], "times_last"), ElementsAre(0, 0, 0, 21));
    EXPECT_EQ(joined["unmatched"], 0);
    const json dlrm = reportOf({sharedTraces() / "kineto/dlrm-8rank.tar.gz"});
    EXPECT_THAT(columnIn(dlrm["collectives"], "last_rank"), ElementsAre(7, 7, 7, 7, 7, 5, 5, 4));
    EXPECT_THAT(columnIn(dlrm["ranks"], "clock_offset_ns"), Each(0));
    // One process with four communicators, of two, three, three and four GPUs.
    const std::vector<json> groups =
        columnIn(reportOf({sharedTraces() / "nvprof/nccl-4gpu-v100.nvvp"})["collectives"], "ranks");
    EXPECT_EQ(std::set(groups.begin(), groups.end()), (std::set<json>{{0, 1}, {0, 1, 2}, {0, 1, 3}, {0, 1, 2, 3}}));
}

TEST_F(RealJobs, ASlowGpuIsNamedAsSuch) {
    // Each of the second process's large kernels takes about 1.6 times as long as the first's.
    const json report =
        reportOf({sharedTraces() / "nvprof/solver-rank0-p100.nvvp", sharedTraces() / "nvprof/solver-rank1-p100.nvvp"});
    EXPECT_EQ(stragglerIn(report)["title"],
              "Process 1236835 keeps the others waiting: it spends longer in its kernels");
    // Their sends and receives end 50 µs apart, but their all-reduces say more of the clocks.
    EXPECT_LT(report["ranks"][1]["clock_offset_ns"], 40'000);
}

TEST_F(RealJobs, AShareOfWhatWasRecordedIsNotCalledOneOfTheSteadyState) {
    const fs::path file = sharedTraces() / "kineto/dlrm-8rank.tar.gz";
    EXPECT_THAT(textOf(stragglerIn(reportOf({file}))), HasSubstr("9.241 ms (63.9% of the steady state)"));
    EXPECT_THAT(textOf(stragglerIn(reportOf({file}, "analyze"))), HasSubstr("9.241 ms (66.7% of what was recorded)"));
}

} // namespace
} // namespace wg::test
