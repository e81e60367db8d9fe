#include "tests/support/harness.h"
#include "tests/support/pretend_cuda.h"
#include "tests/support/sample_traces.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using nlohmann::json;
using testing::Not;

json analysed(const fs::path& file, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"analyze", file, "--format", "json"});
    const Outcome outcome = warpglass(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json::parse(outcome.out);
}

TEST(Analyze, PredictsWithinARangeAndSaysWhatWasInferred) {
    recordProgram("run", [](PretendCuda& cuda) { repeat(10, [&] { cuda.launch("void ns::gemm<8>(float*)", 1000); }); });
    const json result = analysed("run", {"--what-if", "gemm=0.5"});
    EXPECT_EQ(result["wall_ns"].get<int>() - result["predicted_wall_ns"].get<int>(), 5'000'000);
    EXPECT_LT(result["predicted_range_ns"][0], result["predicted_wall_ns"]);
    EXPECT_GT(result["predicted_range_ns"][1], result["predicted_wall_ns"]);
    EXPECT_EQ(result["is_bound"], false);
    writeFile("no-launch.json", pyTorchTrace(kernelEvent("orphan")));
    EXPECT_THAT(warpglass({"analyze", "no-launch.json", "--what-if", "orphan=0"}).out,
                HasSubstr("The prediction had to guess"));
    expectRefusal({"analyze", "run", "--what-if", "gmem=0.5"}, "The nearest: gemm");
    for (const std::string text : {"gemm", "gemm=-1", "gemm=nan", "gemm=0,5", "=1", "gemm=1e9"}) {
        expectRefusal({"analyze", "run", "--what-if", text}, "NAME=FACTOR");
    }
    writeFile("metrics.csv", ncuDetails());
    expectRefusal({"analyze", "metrics.csv"}, "no timeline");
}

TEST(Analyze, NamesTheDataLoaderOfARealTrace) {
    if (sharedTraces().empty()) {
        GTEST_SKIP() << "../shared/traces is absent";
    }
    const json resnet = analysed(sharedTraces() / "kineto/resnet50-workers0-v100.json.gz");
    EXPECT_THAT(resnet["findings"][0]["title"].get<std::string>(), HasSubstr("DataLoader"));
    EXPECT_NEAR(resnet["host_code"][0]["ns"].get<double>(), 0.36e9, 0.04e9);
}

} // namespace
} // namespace wg::test
