#pragma once

#include "core/base/installation.h"
#include "tests/support/harness.h"

#include <algorithm>
#include <array>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace wg::test {

/// Builds a C program that can load this build's collector, which needs the sanitizers that it was built with.
inline void compileC(const std::string& compiler, const fs::path& source, const fs::path& output,
                     const std::vector<std::string>& options = {}) {
    std::vector<std::string> words{compiler, "-g", "-pthread", source, "-o", output};
    words.insert(words.end(), options.begin(), options.end());
#ifdef __SANITIZE_ADDRESS__
    // Both MPIs leak.
    writeFile("no_leak_check.c", "int __lsan_is_turned_off(void) { return 1; }\n");
    if (std::ranges::count(options, "-shared") == 0) {
        words.insert(words.end(), {"-fsanitize=address,undefined", "no_leak_check.c"});
    }
#endif
    const Outcome outcome = runProgram(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

/// One MPI, found by the names that Debian gives its tools.
struct MpiFamily {
    /// "openmpi" or "mpich".
    std::string_view name;
    std::string_view rankVariable;

    /// Why a test that records it must be skipped, or empty if it can run.
    [[nodiscard]] std::string obstacle() const {
#ifdef __SANITIZE_THREAD__
        return "ThreadSanitizer cannot see how MPI synchronises";
#else
        if (!fs::exists(installation::collector())) {
            return "this build has no collector";
        }
        const bool isInstalled =
            runProgram({tool("mpicc"), "-E", "-include", "mpi.h", "-xc", "/dev/null"}).status == 0 &&
            runProgram({tool("mpirun"), "--version"}).status == 0;
        return isInstalled ? "" : std::string(name) + " is not installed; run ./dev test";
#endif
    }

    void compile(const fs::path& source, const fs::path& output, const std::vector<std::string>& options = {}) const {
        compileC(tool("mpicc"), source, output, options);
    }

    /// The command that runs `program` as so many ranks on this machine, and ends a job that hangs.
    [[nodiscard]] std::vector<std::string> launch(int ranks, const std::vector<std::string>& program) const {
        std::vector<std::string> words{"env", "MPIEXEC_TIMEOUT=120", tool("mpirun"), "-n", std::to_string(ranks)};
        if (name == "openmpi") {
            words.insert(words.end(),
                         {"--allow-run-as-root", "--oversubscribe", "--mca", "plm_rsh_agent", "false", "--mca", "btl",
                          "self,vader", "--mca", "btl_vader_single_copy_mechanism", "none"});
        }
        words.insert(words.end(), program.begin(), program.end());
        return words;
    }

    [[nodiscard]] std::string tool(std::string_view stem) const {
        return std::string(stem).append(".").append(name);
    }
};

inline void PrintTo(const MpiFamily& family, std::ostream* out) {
    *out << family.name;
}

inline constexpr std::array kMpiFamilies{MpiFamily{"openmpi", "OMPI_COMM_WORLD_RANK"}, MpiFamily{"mpich", "PMI_RANK"}};

/// Instantiate it with `testing::ValuesIn(kMpiFamilies)` and `testing::PrintToStringParamName()`.
class WithEachMpi : public testing::TestWithParam<MpiFamily> {
protected:
    void SetUp() override {
        if (const std::string obstacle = GetParam().obstacle(); !obstacle.empty()) {
            GTEST_SKIP() << obstacle;
        }
    }
};

} // namespace wg::test
