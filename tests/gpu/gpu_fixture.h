#pragma once

#include "core/base/installation.h"
#include "resources/examples/pipeline_shape.h"
#include "tests/support/harness.h"

namespace wg::test {

/// The checks that need hardware. They skip without a GPU, except in the kit, where that is a failure.
class Gpu : public testing::Test {
protected:
    void SetUp() override {
        if (const Outcome probe = runProgram({installation::probe()}); probe.status != 0) {
            ASSERT_EQ(m_keptIn, nullptr) << probe.out << probe.err;
            GTEST_SKIP() << probe.out;
        }
    }

    /// Whether the driver let the counters be read.
    bool measure(const std::string& name, const std::string& option, const std::string& workload = "gather") {
        m_session = kept(name + ".wgdb");
        const Outcome outcome = warpglass({"record", "--force", "--timeout", "90", "-o", m_session, option, "--",
                                           testPart("gpu-workloads"), workload});
        m_printed = outcome.out;
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(warningsOf(m_session), testing::AnyOf("", "metrics_refused")) << outcome.err;
        return warningsOf(m_session) != "metrics_refused";
    }

    /// Returns what the program printed.
    std::string record(const std::string& name, std::vector<std::string> words, int status = 0,
                       const std::string& warnings = {}) {
        m_session = kept(name + ".wgdb");
        words.insert(words.begin(), {"record", "--force", "--quiet", "--timeout", "90", "-o", m_session});
        const Outcome outcome = warpglass(words);
        EXPECT_EQ(outcome.status, status) << outcome.err;
        EXPECT_EQ(warningsOf(m_session), warnings) << outcome.err;
        return outcome.out;
    }

    [[nodiscard]] std::string rows(const std::string& sql) const { return query(m_session, sql); }

    void expectExampleCopies(std::string_view hostMemory) const {
        EXPECT_EQ(rows("SELECT direction, count(*), sum(bytes), iif(direction = 'HtoD', source_kind, destination_kind) "
                       "FROM memcpys GROUP BY 1"),
                  fmt::format("DtoH|{0}|{1}|{2};HtoD|{0}|{1}|{2}", pipeline::kBatches,
                              pipeline::kBatches * pipeline::kBatchBytes, hostMemory));
        EXPECT_EQ(rows("SELECT count(*) FROM ranges WHERE name = 'batch'"), std::to_string(pipeline::kBatches));
    }

    static bool hasPyTorch() {
        return runProgram({"python3", "-c", "import torch; assert torch.cuda.is_available()"}).status == 0;
    }
    /// Where to leave a file that is worth bringing back.
    [[nodiscard]] fs::path kept(const std::string& name) const {
        return fs::path(m_keptIn != nullptr ? m_keptIn : ".") / name;
    }
    /// By all the runs of the last `measure`.
    [[nodiscard]] const std::string& printed() const { return m_printed; }
    [[nodiscard]] const fs::path& session() const { return m_session; }

private:
    const char* m_keptIn = std::getenv("WARPGLASS_GPU_RECORDINGS");
    fs::path m_session;
    std::string m_printed;
};

} // namespace wg::test
