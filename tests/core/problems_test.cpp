#include "core/analysis/summary/problems.h"
#include "core/import/common/cupti_events.h"
#include "core/storage/tables/schema.h"
#include "tests/support/harness.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

class FailedCalls : public testing::Test {
protected:
    void call(std::string_view name, std::int64_t code, EventKind api = EventKind::RuntimeCall) {
        events.addCall(api, {nowNs, nowNs + 5}, writer.name(api, name), 1, 0, code);
        nowNs += 10;
    }
    void kernel(std::string_view name, std::int64_t ns) {
        events.addKernel({{nowNs, ns == 0 ? 0 : nowNs + ns}}, writer.name(EventKind::Kernel, name), {});
        nowNs += 10;
    }
    nlohmann::json listed() {
        events.finish();
        writer.finish(ignoreProgress);
        return summaryOf("run.wgdb")["failed_calls"];
    }

    SessionWriter writer{"run.wgdb", {.scratchFolder = "."}};
    CuptiEvents events{writer, writer.addProcess({})};
    std::int64_t nowNs = 1000;
};

TEST_F(FailedCalls, AreNamedAndCountedButAnAnswerIsNoFailure) {
    call("cudaEventQuery", 600);
    call("cudaStreamQuery", 34);
    call("cuGetProcAddress", 500, EventKind::DriverCall);
    call("cudaLaunchKernel", 9);
    call("cuMemAlloc", 2, EventKind::DriverCall);
    call("cudaLaunchKernel", 9);
    call("cudaMalloc", 4242);
    const nlohmann::json list = listed();
    ASSERT_EQ(list.size(), 3);
    EXPECT_EQ(list[0]["error"], "cudaErrorInvalidConfiguration");
    EXPECT_EQ(list[0]["calls"], 2);
    EXPECT_EQ(list[0]["first_ns"], 30);
    EXPECT_EQ(list[1]["error"], "CUDA_ERROR_OUT_OF_MEMORY");
    EXPECT_EQ(list[2]["error"], "error 4242");
    EXPECT_THAT(warpglass({"summary", "run.wgdb"}).out,
                HasSubstr("cudaLaunchKernel returned cudaErrorInvalidConfiguration"));
    EXPECT_THAT(query("run.wgdb",
                      "EXPLAIN QUERY PLAN SELECT id FROM wg_events WHERE " + failedCallCondition() + " ORDER BY start"),
                HasSubstr("wg_failed_calls"));
}

TEST_F(FailedCalls, AProbeForAKernelIsNoFailureButItsLaunchIs) {
    kernel("builtForThisGpu", 5);
    call("cudaFuncGetAttributes", 209);
    call("cudaGetLastError", 209);
    call("cudaLaunchKernel", 209);
    call("cudaGetLastError", 209);
    const nlohmann::json list = listed();
    ASSERT_EQ(list.size(), 2);
    EXPECT_EQ(list[0]["first_ns"], 30);
    EXPECT_EQ(list[1]["calls"], 1);
}

TEST_F(FailedCalls, AProbeForAKernelIsAFailureWhereNothingRan) {
    call("cudaFuncGetAttributes", 209);
    EXPECT_EQ(listed().at(0)["error"], "cudaErrorNoKernelImageForDevice");
}

TEST_F(FailedCalls, LeadToTheirLineAlsoInAnInstalledExample) {
    const std::string program = "/usr/lib/warpglass/examples/bugs";
    const StackId stack = writer.reserveStack();
    writer.defineStack(
        stack, std::vector<SourceFrame>{{.function = "cublasSgemm", .module = "/usr/lib/libcublas.so.13"},
                                        {.function = "main", .file = "/src/bugs.cu", .line = 43, .module = program}});
    writer.addCallStack({.process = ProcessId(), .correlation = 7, .stack = stack});
    events.addCall(EventKind::RuntimeCall, {10, 15}, writer.name(EventKind::RuntimeCall, "cudaLaunchKernel"), 1, 7, 9);
    EXPECT_EQ(listed().at(0)["place"], "bugs.cu:43");
    EXPECT_THAT(warpglass({"summary", "run.wgdb"}).out, HasSubstr("s in bugs.cu:43"));
}

TEST_F(FailedCalls, ALateOneNamesTheKernelsThatNoWaitHadCleared) {
    call("cudaMalloc", 2);
    kernel("innocent", 5);
    kernel("long", 100);
    call("cudaStreamSynchronize", 0);
    kernel("recent", 5);
    kernel("crashed", 0);
    call("cudaDeviceSynchronize", 700);
    call("cudaFree", 700);
    const nlohmann::json late = listed().at(0);
    EXPECT_EQ(late["error"], "cudaErrorIllegalAddress");
    EXPECT_EQ(late["calls"], 2);
    EXPECT_EQ(late["kernels_in_flight"], nlohmann::json({"long", "recent"}));
    EXPECT_THAT(late["explanation"], HasSubstr("Never finished: crashed."));
}

TEST_F(FailedCalls, OfAnOldRuntimeAreReadByItsNumbers) {
    writer.info().source = "nvprof";
    call("cudaEventQuery", 34);
    call("cudaMemcpy", 6);
    const nlohmann::json list = listed();
    ASSERT_EQ(list.size(), 1);
    EXPECT_EQ(list[0]["error"], "cudaErrorLaunchTimeout");
    EXPECT_THAT(list[0]["meaning"], HasSubstr("watchdog"));
}

TEST(MergedRanks, KeepTheirProfilerAndSoItsErrorNumbers) {
    writeNvprofFile("rank0");
    writeNvprofFile("rank1", "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET returnValue = 77 WHERE correlationId = 1");
    ASSERT_EQ(warpglass({"import", "rank0", "rank1", "-o", "job.wgdb"}).status, 0);
    ASSERT_EQ(warpglass({"import", "job.wgdb", "rank0", "-o", "more.wgdb"}).status, 0);
    ASSERT_EQ(warpglass({"export", "job.wgdb", "-o", "job.json"}).status, 0);
    for (const char* file : {"job.wgdb", "more.wgdb", "job.json"}) {
        EXPECT_EQ(summaryOf(file)["failed_calls"][0]["error"], "cudaErrorIllegalAddress") << file;
    }
    writeNsysFile("other");
    EXPECT_THAT(warpglass({"compare", "job.wgdb", "other"}).out, HasSubstr("nvprof against nsys"));
}

} // namespace
} // namespace wg::test
