// NVTX's payload extension, through NVIDIA's header and through Python's package.
#include "tests/support/harness.h"

namespace wg::test {
namespace {

const fs::path kSession = "run.wgdb";
constexpr int kNoHeader = 77;

int record(const std::string& mode) {
    return warpglass({"record", "-o", kSession, "--trace", "nvtx", "--", testPart("nvtx-payload-program"), mode})
        .status;
}

class Payloads : public testing::Test {
protected:
    void SetUp() override {
        if (runProgram({testPart("nvtx-payload-program"), "deferred"}).status == kNoHeader) {
            GTEST_SKIP() << "the CUDA Toolkit's NVTX has no payload extension";
        }
    }
};

TEST_F(Payloads, CloseTheRangesOfNccl) {
    EXPECT_EQ(record("nccl"), 0);
    EXPECT_EQ(query(kSession, "SELECT domain, name FROM ranges"), "NCCL|ncclCommInitRank;NCCL|ncclAllReduce");
    EXPECT_EQ(warningsOf(kSession), "");
}

TEST_F(Payloads, GiveEventsTheirNamesAndColours) {
    EXPECT_EQ(record("messages"), 0);
    EXPECT_EQ(query(kSession, "SELECT name FROM marks"),
              "after a nested schema;embedded;cut;größe;its schema's name;(unnamed)");
    EXPECT_EQ(query(kSession, "SELECT name, argb FROM ranges ORDER BY start_ns"),
              "first|4278255360;renamed|4278255360;renamed|4278255360;first|4278255360");
    EXPECT_EQ(warningsOf(kSession), "");
}

TEST_F(Payloads, WithTimestampsOfTheirOwnAreOwnedUpTo) {
    EXPECT_EQ(record("deferred"), 0);
    EXPECT_EQ(warningsOf(kSession), "nvtx_deferred");
}

TEST_F(Payloads, PythonsPackageFindsItsDomainsEnabled) {
    const std::string path = "PYTHONPATH=" + (sourceFolder() / ".toolkit/nvtx").string();
    if (runProgram({"python3", "-c", "import nvtx"}, {path}).status != 0) {
        GTEST_SKIP() << "Python's nvtx is absent; ./dev test downloads it";
    }
    writeFile("script.py", "import nvtx\n"
                           "with nvtx.annotate('step', domain='trainer', payload=3):\n"
                           "    nvtx.mark('halfway')\n"
                           "nvtx.end_range(nvtx.start_range('load'))\n");
    const Outcome outcome =
        warpglass({"record", "-o", kSession, "--trace", "nvtx", "--", "python3", "script.py"}, {path});
    if (outcome.err.find("ASan runtime") != std::string::npos) {
        GTEST_SKIP() << "Python cannot load a library built with ASan";
    }
    EXPECT_EQ(query(kSession, "SELECT domain, name FROM ranges UNION ALL SELECT domain, name FROM marks"),
              "trainer|step;|load;|halfway");
}

} // namespace
} // namespace wg::test
