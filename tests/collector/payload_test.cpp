// NVTX's payloads and categories, through NVIDIA's header and through Python's package.
#include "tests/support/harness.h"

namespace wg::test {
namespace {

const fs::path kSession = "run.wgdb";
constexpr int kNoHeader = 77;

int record(const std::string& mode) {
    return warpglass({"record", "-o", kSession, "--trace", "nvtx", "--", testPart("nvtx-payload-program"), mode})
        .status;
}

/// As "event|key|value;...", in the order of time and then of keys.
std::string argumentsOf(const std::string& view) {
    return query(kSession,
                 "SELECT name, key, value FROM " + view + " e JOIN args ON event = e.id ORDER BY start_ns, key");
}

/// As "key|value;...".
std::string argumentsOfMark(const std::string& name) {
    return query(kSession, "SELECT key, value FROM marks e JOIN args ON event = e.id WHERE name = '" + name +
                               "' ORDER BY start_ns, key");
}

class Payloads : public testing::Test {
protected:
    void SetUp() override {
        if (runProgram({testPart("nvtx-payload-program"), "deferred"}).status == kNoHeader) {
            GTEST_SKIP() << "the CUDA Toolkit's NVTX has no payload extension";
        }
    }
};

TEST_F(Payloads, CloseAndDescribeTheRangesOfNccl) {
    EXPECT_EQ(record("nccl"), 0);
    EXPECT_EQ(query(kSession, "SELECT domain, count(*) FROM ranges GROUP BY 1"), "NCCL|4");
    EXPECT_EQ(argumentsOf("ranges"),
              "ncclCommInitRank|NCCL communicator ID|18364758544493064720;ncclCommInitRank|No. of ranks|8;"
              "ncclCommInitRank|Rank|3;ncclCommFinalize|NCCL communicator ID|18364758544493064720;"
              "ncclAllReduce|Message size [bytes]|4096;ncclAllReduce|NCCL communicator ID|7;"
              "ncclAllReduce|Reduction operation|Max;ncclReduceScatter|Message size [bytes]|64;"
              "ncclReduceScatter|NCCL communicator ID|7;ncclReduceScatter|Reduction operation|9");
    EXPECT_EQ(warningsOf(kSession), "");
}

TEST_F(Payloads, OfEveryScalarTypeKeepTheirDigits) {
    EXPECT_EQ(record("scalars"), 0);
    EXPECT_EQ(query(kSession, "SELECT typeof(value), value FROM args WHERE key = 'payload' ORDER BY event"),
              "text|18446744073709551615;integer|9223372036854775807;integer|-9223372036854775808;real|2.5;text|nan;"
              "integer|4294967295;integer|-7;real|0.1");
    EXPECT_EQ(warningsOf(kSession), "");
}

TEST_F(Payloads, CategoriesGoByTheNamesOfTheirDomain) {
    EXPECT_EQ(record("categories"), 0);
    EXPECT_EQ(argumentsOf("marks"),
              "narrow|category|io;wide|category|größe;own domain|category|network;number|category|2;"
              "named later|category|late;other thread|category|network;child|category|network;"
              "from a payload|category|network");
    EXPECT_EQ(argumentsOf("ranges"), "started|category|late");
    EXPECT_EQ(argumentsOf("open_ranges"), "never closed|category|network");
}

TEST_F(Payloads, OfEveryLayoutBecomeArguments) {
    EXPECT_EQ(record("values"), 0);
    EXPECT_EQ(argumentsOfMark("numbers"), "address|0xbeef;brain|1.5;bytes|01ab00;flags|Read|Sync;half|-2.5;"
                                          "huge|-1180591620717411303424;sign|Minus;small|-3;wide|0.25");
    EXPECT_EQ(argumentsOfMark("texts"),
              "full|full;null|;password|REDACTED;registered|kept;url|https://REDACTED@host/data;wide|süß");
    EXPECT_EQ(argumentsOfMark("nested"),
              R"(origin|{"tag":1,"x":0.5};path|[{"tag":2,"x":1.5},{"tag":3,"x":2.5}];shape|[4,-5,6])");
    EXPECT_EQ(argumentsOfMark("dynamic"), "count|2;counted|[10,20];ended|[7,8];last|99");
    EXPECT_EQ(argumentsOfMark("pointers"), "inside|[10,20];near|42;outside|0x1000");
    EXPECT_EQ(argumentsOfMark("no schema"), "payload|5;payload #2|text;payload #3|4142");
    EXPECT_EQ(argumentsOf("ranges"),
              "both ends|a|1;both ends|b|3;both ends|c|4;both ends|a|1;both ends|b|3;both ends|c|4");
    EXPECT_EQ(warningsOf(kSession), "");
}

TEST_F(Payloads, ThatCannotBeReadAreCountedAndHarmNothing) {
    EXPECT_EQ(record("faulty"), 0);
    EXPECT_EQ(query(kSession, "SELECT count(*) FROM marks"), "9");
    EXPECT_EQ(query(kSession, "SELECT key, value, count(*) FROM args GROUP BY 1, 2"), "after|6|1;before|1|7");
    EXPECT_EQ(query(kSession, "SELECT code, count FROM diagnostics WHERE severity = 'warning'"), "nvtx_payloads|12");
}

TEST_F(Payloads, PyTorchsTextIsOneNameWithArguments) {
    EXPECT_EQ(record("pytorch"), 0);
    EXPECT_EQ(argumentsOf("ranges"), "aten::mm|op_id|7;aten::mm|sizes|[[2,3],[3,4]];aten::mm|op_id|8;aten::mm|seq|1");
}

TEST_F(Payloads, GiveEventsTheirNamesAndColours) {
    EXPECT_EQ(record("messages"), 0);
    EXPECT_EQ(query(kSession, "SELECT name FROM marks"),
              "after a nested schema;embedded;cut;größe;its schema's name;(unnamed)");
    EXPECT_EQ(query(kSession, "SELECT name, argb FROM ranges ORDER BY start_ns"),
              "first|4278255360;renamed|4278255360;renamed|4278255360;first|4278255360");
    EXPECT_EQ(argumentsOf("ranges"), "");
    // For the one whose schema was never registered.
    EXPECT_EQ(query(kSession, "SELECT code, count FROM diagnostics WHERE severity = 'warning'"), "nvtx_payloads|1");
}

TEST_F(Payloads, WithTimestampsOfTheirOwnAreOwnedUpTo) {
    EXPECT_EQ(record("deferred"), 0);
    EXPECT_EQ(warningsOf(kSession), "nvtx_deferred");
}

TEST_F(Payloads, OfPythonsPackageAreRecorded) {
    const std::string path = "PYTHONPATH=" + (sourceFolder() / ".toolkit/nvtx").string();
    if (runProgram({"python3", "-c", "import nvtx"}, {path}).status != 0) {
        GTEST_SKIP() << "Python's nvtx is absent; ./dev test downloads it";
    }
    writeFile("script.py", "import nvtx\n"
                           "with nvtx.annotate('step', domain='trainer', category='optimiser', payload=3):\n"
                           "    nvtx.mark('halfway', category=4, payload=0.5)\n"
                           "nvtx.end_range(nvtx.start_range('load'))\n");
    const Outcome outcome =
        warpglass({"record", "-o", kSession, "--trace", "nvtx", "--", "python3", "script.py"}, {path});
    if (outcome.err.find("ASan runtime") != std::string::npos) {
        GTEST_SKIP() << "Python cannot load a library built with ASan";
    }
    EXPECT_EQ(query(kSession, "SELECT domain, name FROM ranges UNION ALL SELECT domain, name FROM marks"),
              "trainer|step;|load;|halfway");
    EXPECT_EQ(argumentsOf("ranges"), "step|category|optimiser;step|payload|3");
    EXPECT_EQ(argumentsOf("marks"), "halfway|category|4;halfway|payload|0.5");
}

} // namespace
} // namespace wg::test
