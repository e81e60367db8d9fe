// record --trace mpi, with the real Open MPI and MPICH.
#include "core/base/text.h"
#include "tests/support/mpi_family.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wg::test {
namespace {

const fs::path kMpiSession = "mpi.wgdb";

Outcome recordMpi(const std::vector<std::string>& program, std::vector<std::string> options = {"--trace", "mpi"}) {
    options.insert(options.begin(), {"record", "-qfo", kMpiSession, "--timeout", "150"});
    options.emplace_back("--");
    options.insert(options.end(), program.begin(), program.end());
    return warpglass(options);
}

/// `sql` may read `calls`, which has a column for each argument, and "-" where a call lacks it.
std::string mpiRows(const std::string& sql, const fs::path& session = kMpiSession) {
    std::string columns;
    for (const char* key : {"size", "remoteRank", "tag", "recvSize", "recvRank", "recvTag", "rootRank", "communicator",
                            "commSize", "sequence", "errorClass"}) {
        columns +=
            fmt::format(", coalesce((SELECT value FROM args WHERE event = c.id AND key = '{0}'), '-') AS {0}", key);
    }
    return query(session, fmt::format("WITH calls AS (SELECT c.id, substr(c.name, 5) AS name, c.start_ns, c.thread, "
                                      "rank{} FROM library_calls c JOIN processes USING (process) WHERE library = "
                                      "'mpi'), linked AS (SELECT a.*, b.name AS closer, b.thread AS closerThread FROM "
                                      "calls a LEFT JOIN links l ON l.from_event = a.id AND l.kind = 'mpi_request' "
                                      "LEFT JOIN calls b ON b.id = l.to_event) {}",
                                      columns, sql));
}

/// Of one rank's calls in order, less the first and the last.
std::string callsOf(int rank, std::string_view columns, std::string_view condition = "1") {
    return mpiRows(fmt::format("SELECT {} FROM linked WHERE rank = {} AND name NOT IN ('Init', 'Finalize') AND {} "
                               "ORDER BY start_ns",
                               columns, rank, condition));
}

std::vector<std::string> sortedLines(const std::string& text) {
    std::vector<std::string> lines = split(text, '\n');
    std::ranges::sort(lines);
    return lines;
}

class Mpi : public WithEachMpi {
protected:
    static void build(const fs::path& output = "program", std::vector<std::string> options = {}) {
        for (const std::string& folder : split(NVTX_HEADERS, ':')) {
            options.push_back("-I" + folder);
        }
        GetParam().compile(sourceFolder() / "tests/support/mpi_program.c", output, options);
    }

    /// Also checks that every rank gets the results that it gets unrecorded.
    static void record(const std::string& scene, const std::vector<std::string>& options = {"--trace", "mpi"}) {
        build();
        const std::vector<std::string> job = GetParam().launch(3, {"./program", scene});
        const Outcome alone = runProgram(job);
        ASSERT_EQ(alone.status, 0) << alone.err;
        EXPECT_THAT(alone.out, HasSubstr("rank 2: "));
        const Outcome recorded = recordMpi(job, options);
        ASSERT_EQ(recorded.status, 0) << recorded.err;
        const auto digestsIn = [](const Outcome& outcome) {
            std::vector<std::string> lines = sortedLines(outcome.out);
            std::erase_if(lines, [](const std::string& line) { return !line.starts_with("rank "); });
            return lines;
        };
        EXPECT_EQ(digestsIn(recorded), digestsIn(alone));
        EXPECT_EQ(warningsOf(kMpiSession), "") << recorded.err;
    }

    /// The names are in lower case and lack `prefix`. The sizes are those of the world's ranks 0, 1 and 2.
    static void expectCollectives(std::string_view prefix) {
        EXPECT_EQ(mpiRows(fmt::format("SELECT sequence, lower(substr(name, {})), group_concat(size), rootRank FROM "
                                      "(SELECT * FROM calls WHERE sequence != '-' ORDER BY sequence, rank) "
                                      "GROUP BY sequence, name, rootRank, communicator",
                                      prefix.size() + 1)),
                  "0|barrier|0,0,0|-;1|bcast|20,20,20|2;2|reduce|8,8,8|2;3|allreduce|12,12,12|-;4|scan|16,16,16|-;"
                  "5|exscan|4,4,4|-;6|gather|8,8,8|2;7|gatherv|12,8,4|2;8|scatter|0,0,36|2;9|scatterv|0,0,24|2;"
                  "10|allgather|4,4,4|-;11|allgather|8,8,8|-;12|allgatherv|12,8,4|-;13|alltoall|24,24,24|-;"
                  "14|alltoall|12,12,12|-;15|alltoallv|24,24,24|-;16|alltoallv|12,12,12|-;17|alltoallw|7,7,7|-;"
                  "18|reduce_scatter|24,24,24|-;19|reduce_scatter_block|36,36,36|-");
        EXPECT_EQ(mpiRows("SELECT DISTINCT commSize, communicator LIKE 'comm-%' FROM calls WHERE sequence != '-'"),
                  "3|1");
    }
};
INSTANTIATE_TEST_SUITE_P(Each, Mpi, testing::ValuesIn(kMpiFamilies), testing::PrintToStringParamName());

TEST_P(Mpi, CollectivesHaveEachRanksInput) {
    record("collectives");
    expectCollectives("");
    EXPECT_EQ(mpiRows("SELECT name, count(*) FROM calls WHERE sequence = '-' GROUP BY 1"), "Finalize|3;Init|3");
}

TEST_P(Mpi, ImmediateCollectivesLeadToTheirWaits) {
    record("immediate-collectives");
    expectCollectives("I");
    EXPECT_EQ(mpiRows("SELECT closer, count(*) FROM linked WHERE sequence != '-' GROUP BY 1"), "Wait|60");
    EXPECT_EQ(mpiRows("SELECT count(DISTINCT to_event) FROM links"), "60");
}

TEST_P(Mpi, MessagesHaveTheirRealPeersInTheWorld) {
    record("messages");
    const std::string_view columns = "name, size, remoteRank, tag";
    EXPECT_EQ(callsOf(0, columns, "recvSize = '-'"), "Send|4|2|11;Ssend|8|2|12;Bsend|12|2|13;Send|0|-|-");
    EXPECT_EQ(callsOf(2, columns, "recvSize = '-'"),
              "Recv|4|0|11;Probe|-|-|-;Recv|8|0|12;Mprobe|-|-|-;Mrecv|12|0|13;Recv|0|-|-");
    EXPECT_EQ(mpiRows("SELECT count(*), commSize FROM calls WHERE communicator LIKE 'comm-%' GROUP BY communicator"),
              "8|3");
    EXPECT_EQ(mpiRows("SELECT size, remoteRank, tag, recvSize, recvRank, recvTag FROM calls WHERE name LIKE "
                      "'Sendrecv%' AND communicator = 'MPI_COMM_WORLD' ORDER BY name, rank"),
              "4|1|20|12|2|22;8|2|21|4|0|20;12|0|22|8|1|21;8|1|30|0|-|-;8|2|30|8|0|30;0|-|-|8|1|30");
}

TEST_P(Mpi, RequestsLeadToWhatCompletedThem) {
    record("requests");
    EXPECT_EQ(callsOf(0, "name, tag, coalesce(closer, '-')", "remoteRank = 1 AND size = 4 * tag"),
              "Irsend|1|Waitall;Issend|2|Waitall;Isend|3|Waitall;Isend|4|Waitall;Isend|5|Waitall;Isend|6|Waitall;"
              "Isend|7|Waitall;Isend|8|Waitall;Isend|9|Wait;Isend|10|-");
    EXPECT_EQ(callsOf(1, "tag, closer", "name = 'Irecv' AND remoteRank = 0 AND size = 4 * tag"),
              "1|Waitall;2|Waitall;3|Waitany;4|Waitsome;5|Wait;6|Test;7|Testany;8|Testsome;9|Testall;10|Testall");
    EXPECT_EQ(callsOf(1, "name", "name LIKE 'Test%'"), "Test;Testany;Testsome;Testall");
    // One was cancelled, and the other is from MPI_PROC_NULL.
    EXPECT_EQ(callsOf(2, "size, remoteRank, closer", "name = 'Irecv'"), "-|-|Waitall;0|-|Waitall");
}

TEST_P(Mpi, MembersAgreeOnTheIdsOfCommunicators) {
    record("communicators");
    // The size tells them apart in the program. The last was made behind our back.
    EXPECT_EQ(mpiRows("SELECT size, commSize, rootRank, count(*), max(sequence) FROM calls WHERE name = 'Bcast' "
                      "GROUP BY communicator, size ORDER BY size"),
              "1|3|0|3|0;2|3|0|6|1;3|3|0|3|0;4|3|0|3|0;5|2|0|2|0;6|1|1|1|0;7|2|2|2|0;8|3|0|3|0;9|3|0|3|0;10|3|0|3|0;"
              "11|-|0|3|-");
    EXPECT_EQ(mpiRows("SELECT count(DISTINCT communicator) FROM calls WHERE name = 'Bcast' AND size <= 10"), "10");
    EXPECT_EQ(mpiRows("SELECT DISTINCT communicator FROM calls WHERE name = 'Bcast' AND size IN (1, 11) ORDER BY 1"),
              "-;MPI_COMM_WORLD");
    // These are on an intercommunicator.
    EXPECT_EQ(callsOf(2, "name, remoteRank, communicator, sequence", "name IN ('Barrier', 'Recv')"),
              "Barrier|-|-|-;Recv|1|-|-");
    EXPECT_EQ(callsOf(1, "remoteRank, communicator", "name = 'Send'"), "2|-");
}

TEST_P(Mpi, ARefusedCallHasOnlyItsErrorAndIsNotCounted) {
    record("errors");
    // Both number MPI_ERR_TYPE 3, MPI_ERR_COMM 5 and MPI_ERR_RANK 6.
    EXPECT_EQ(callsOf(0, "name, errorClass, size, sequence", "name != 'Wait'"),
              "Send|6|-|-;Bcast|3|-|-;Barrier|5|-|-;Send|-|16|-;Barrier|-|0|0");
    EXPECT_EQ(callsOf(1, "remoteRank, tag, errorClass != '-'", "name = 'Recv'"), "0|7|1");
}

TEST_P(Mpi, ThreadsKeepTheirOwnRequestsOrHandThemOver) {
    record("threads");
    EXPECT_EQ(mpiRows("SELECT name, closer, thread = closerThread, count(*), count(DISTINCT thread), sum(size) FROM "
                      "linked WHERE rank = 1 AND remoteRank = 1 AND name != 'Send' GROUP BY 1, 2, 3"),
              "Irecv|Wait|0|4|4|16;Irecv|Waitall|1|200|4|2000;Isend|Waitall|1|200|4|2000");
    EXPECT_EQ(mpiRows("SELECT count(*) FROM calls WHERE name = 'Init_thread'"), "3");
}

TEST_P(Mpi, CallsOutsideTheWindowStillCountAndComplete) {
    record("window", {"--trace", "mpi", "--capture-range", "kept"});
    EXPECT_EQ(mpiRows("SELECT name, sequence, size, remoteRank, tag, coalesce(closer, '-') FROM linked WHERE rank = 0 "
                      "ORDER BY start_ns"),
              "Barrier|2|0|-|-|-;Irecv|-|12|2|9|-");

    recordMpi(GetParam().launch(2, {"./program", "none"}), {"--trace", "mpi", "--delay", "1000"});
    EXPECT_THAT(query(kMpiSession, "SELECT message FROM diagnostics WHERE code = 'mpi_not_recorded'"),
                HasSubstr("in the part of its run that was captured"));
}

TEST_P(Mpi, SamplesInsideACallShowItsCaller) {
    record("late", {"--trace", "mpi,cpu"});
    EXPECT_EQ(query(kMpiSession, "SELECT DISTINCT callee.function LIKE '%MPI_Barrier', callee.module LIKE "
                                 "'%/libmpi%' FROM stacks caller JOIN stacks callee ON callee.stack = caller.stack AND "
                                 "callee.depth = caller.depth - 1 WHERE caller.function = 'awaitLateRank' AND "
                                 "callee.module LIKE '%/libmpi%'"),
              "1|1");
}

TEST_P(Mpi, RanksThatAreRecordedApartOrNotAtAllStillAgree) {
    build();
    const std::string script =
        fmt::format(R"([ "${0}" = 1 ] && exec "$@"; exec "$0" record -qo 'run.%q{{{0}}}.wgdb' --trace mpi -- "$@")",
                    GetParam().rankVariable);
    const Outcome outcome =
        runProgram(GetParam().launch(3, {"sh", "-c", script, installation::commandLine(), "./program", "collectives"}));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    ASSERT_EQ(warpglass({"import", "run.0.wgdb", "run.2.wgdb", "-o", "job.wgdb"}).status, 0);
    EXPECT_EQ(mpiRows("SELECT min(rank), max(rank), count(*) FROM calls WHERE sequence != '-' GROUP BY communicator",
                      "job.wgdb"),
              "0|2|40");
}

TEST_P(Mpi, AProcessWithNoLauncherGetsItsRankFromMpi) {
    build();
    const Outcome outcome = recordMpi({"env", "OMPI_MCA_ess_singleton_isolated=1", "OMPI_MCA_btl=self",
                                       "OMPI_MCA_plm_rsh_agent=false", "./program", "none"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(mpiRows("SELECT name, rank FROM calls ORDER BY start_ns"), "Init|0;Finalize|0");
}

TEST_P(Mpi, IsFoundInALocalScopeBesideAStandIn) {
    build("program.so", {"-shared", "-fPIC"});
    writeFile("serial.c", "int MPI_Init(int* count, char*** words) { return 42; }\n"
                          "int play(const char* scene) { return MPI_Init(0, 0) - 42; }\n");
    compileC("cc", "serial.c", "serial.so", {"-shared", "-fPIC"});
    writeFile("loader.c", R"(#include <dlfcn.h>
        int play(const char* path) { return ((int (*)(const char*))dlsym(dlopen(path, RTLD_NOW), "play"))("collectives"); }
        int main(void) { return play("./serial.so") || play("./program.so"); })");
    compileC("cc", "loader.c", "loader");
    const Outcome outcome = recordMpi(GetParam().launch(3, {"./loader"}));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expectCollectives("");
}

TEST_P(Mpi, AnotherToolStillSeesTheCallsAndItsOwnAreNotRecorded) {
    build();
    writeFile("tool.c", R"(#include <mpi.h>
        #include <stdio.h>
        int MPI_Barrier(MPI_Comm comm) {
            MPI_Request request;
            puts("the tool's barrier");
            MPI_Ibarrier(comm, &request);
            return MPI_Wait(&request, MPI_STATUS_IGNORE);
        })");
    GetParam().compile("tool.c", "tool.so", {"-shared", "-fPIC"});
    const Outcome outcome = recordMpi(GetParam().launch(3, {"./program", "collectives"}),
                                      {"--trace", "mpi", "--env", "LD_PRELOAD=" + fs::absolute("tool.so").string()});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("the tool's barrier"));
    expectCollectives("");
}

TEST_P(Mpi, LargeCountFormsAreLeftToMpiAndWarnedOf) {
    writeFile("large.c", R"(#include <mpi.h>
        #include <stdio.h>
        __attribute__((weak)) int MPI_Bcast_c(void*, MPI_Count, MPI_Datatype, int, MPI_Comm);
        int main(void) {
            int value = 0;
            MPI_Init(0, 0);
            puts(MPI_Bcast_c ? "large" : "small");
            MPI_Bcast_c ? MPI_Bcast_c(&value, 1, MPI_INT, 0, MPI_COMM_WORLD) : MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
            return MPI_Finalize();
        })");
    GetParam().compile("large.c", "large");
    const std::vector<std::string> job = GetParam().launch(1, {"./large"});
    const std::string form = runProgram(job).out;
    EXPECT_EQ(recordMpi(job).out, form);
    EXPECT_EQ(callsOf(0, "name"), form == "small\n" ? "Bcast" : "");
    EXPECT_EQ(warningsOf(kMpiSession), form == "small\n" ? "" : "mpi_large_counts");
}

TEST_P(Mpi, NvprofsFlagTurnsItOn) {
    build();
    for (const auto& [value, calls] : {std::pair(GetParam().name, "4"), {"off", "0"}}) {
        std::vector<std::string> words{"nvprof", "--annotate-mpi", std::string(value), "-f", "-o", kMpiSession};
        std::ranges::copy(GetParam().launch(2, {"./program", "none"}), std::back_inserter(words));
        ASSERT_EQ(warpglass(words).status, 0);
        EXPECT_EQ(mpiRows("SELECT count(*) FROM calls"), calls);
    }
}

TEST(OtherMpi, IsPassedThroughWithAWarning) {
#ifdef __SANITIZE_THREAD__
    GTEST_SKIP() << "a plain C program cannot load a collector that is built with ThreadSanitizer";
#endif
    const std::string sendrecv = "int MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h, "
                                 "long i, long j, long k, long l)";
    writeFile("other.c", sendrecv + " { return a + b + c + d + e + f + g + h + i + j + k + (l >> 32); }");
    compileC("cc", "other.c", "libother.so", {"-shared", "-fPIC"});
    writeFile("user.c",
              sendrecv + "; int main(void) { return MPI_Sendrecv(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12L << 32); }");
    compileC("cc", "user.c", "user", {fs::absolute("libother.so")});
    const Outcome outcome = recordMpi({"./user"});
    EXPECT_EQ(outcome.status, 78);
    EXPECT_EQ(warningsOf(kMpiSession), "exit_status;mpi_unknown");
    EXPECT_THAT(outcome.err, HasSubstr("libother.so has the ABI of neither"));
}

TEST(NoMpi, AProgramThatLooksForItRunsOn) {
    writeFile("prober.c", R"(#include <dlfcn.h>
        #include <stdio.h>
        __attribute__((weak)) int MPI_Init(int*, char***), MPI_Initialized(int*), MPI_Comm_size(int, int*);
        int main(void) {
            int isReady = 0, size = 1;
            int (*barrier)(int) = (int (*)(int))dlsym(RTLD_DEFAULT, "MPI_Barrier");
            if (MPI_Init) { MPI_Init(0, 0); MPI_Initialized(&isReady); MPI_Comm_size(0, &size); }
            printf("found %d, ready %d, size %d, barrier %d\n", !!MPI_Init, isReady, size, barrier && barrier(0) == 0);
        })");
    compileC("cc", "prober.c", "prober", {"-D_GNU_SOURCE", "-fPIC"});
    const Outcome outcome = recordMpi({"./prober"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "found 1, ready 0, size 1, barrier 0\n");
    EXPECT_EQ(warningsOf(kMpiSession), "mpi_not_recorded");
    EXPECT_THAT(outcome.err, HasSubstr("linked statically"));

    EXPECT_THAT(recordMpi({"./prober"}, {"--trace", "all"}).out, HasSubstr("found 0"));
    EXPECT_THAT(recordMpi({"./prober"}, {"--trace", "all,mpi"}).out, HasSubstr("found 1"));
}

} // namespace
} // namespace wg::test
