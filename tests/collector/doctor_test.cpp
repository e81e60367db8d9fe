#include "core/run/doctor/checks.h"
#include "core/run/doctor/device_code.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using testing::Not;

/// "code result;code result".
std::string resultsOf(const std::vector<Check>& checks) {
    std::string text;
    for (const Check& check : checks) {
        text += fmt::format("{} {};", check.code, keyOf(check.result));
    }
    return text;
}

void makeToolkit(const fs::path& root, int version) {
    fs::create_directories(root / "include");
    fs::create_directories(root / "bin");
    writeFile(root / "include/cuda_runtime_api.h", fmt::format("#pragma once\n#define CUDART_VERSION  {}\n", version));
    writeFile(root / "bin/nvcc", "");
    fs::permissions(root / "bin/nvcc", fs::perms::owner_all);
}

/// An object file with the real compiler's fat binary.
fs::path compiled(std::vector<std::string> flags) {
    flags.insert(flags.begin(), {TOOLKIT_NVCC, "-c", sourceFolder() / "tests/support/saxpy.cu", "-o", "saxpy.o"});
    EXPECT_EQ(runProgram(flags).status, 0);
    return "saxpy.o";
}

TEST(Doctor, DescribesEachGpuAndHoldsTheToolkitsAgainstTheDriver) {
    fs::create_directory("driver");
    for (const char* name : {"libcuda.so.1", "libnvidia-ml.so.1"}) {
        fs::create_symlink(testPart("libstand-in-driver.so"), fs::path("driver") / name);
    }
    makeToolkit("cuda 13", 13000);
    makeToolkit("cuda12", 12080);
    const std::vector<std::string> environment{"LD_LIBRARY_PATH=" + fs::absolute("driver").string(),
                                               "CUDA_HOME=" + fs::absolute("cuda 13").string(), "CUDA_PATH=/absent",
                                               "PATH=" + fs::absolute("cuda12/bin").string()};
    const Outcome outcome = warpglass({"doctor"}, environment);
    EXPECT_EQ(outcome.status, 1);
    for (const char* expected :
         {"ok       The driver supports up to CUDA 12.4", "GPU 0: Stand-in A100, compute capability 8.0, 8.00 GiB.",
          "GPU 1: Stand-in P4, compute capability 6.1, 8.00 GiB; it drives a display", "warning  GPU 1 has a watchdog",
          "CUDA 13.0. What it builds cannot run on this driver", "/absent, which holds no CUDA Toolkit",
          "CUDA 12.8. The driver is older", "different toolkits", "cuda12/bin:\"$PATH\""}) {
        EXPECT_THAT(outcome.out, HasSubstr(expected));
    }
    EXPECT_THAT(outcome.out, Not(HasSubstr("GPU 0 has a watchdog")));
    const auto json = nlohmann::json::parse(
        warpglass({"doctor", "--cupti", "/absent", "--format", "json", "sh"}, {environment[0]}).out);
    EXPECT_EQ(json["ok"], false);
    EXPECT_THAT(json.dump(), HasSubstr("pip install nvidia-cuda-cupti-cu12"));
    EXPECT_THAT(json["checks"].back()["finding"].get<std::string>(), HasSubstr("holds no GPU code"));
    expectRefusal({"doctor", "./absent"}, "does not exist");
}

TEST(Doctor, KnowsWhoMayReadCountersAndAnOptionThatIsNotYetInForce) {
    const Machine machine{13000, {}, {{"A100", {}, 80}}, {}, "libcupti.so.13"};
    for (const char* folder : {"proc/driver/nvidia", "proc/self", "etc/modprobe.d"}) {
        fs::create_directories(folder);
    }
    writeFile("proc/self/status", "Name:\tx\nCapEff:\t0000000000000000\n");
    writeFile("proc/driver/nvidia/params", "RmProfilingAdminOnly: 0\n");
    EXPECT_EQ(resultsOf(checkMachine(machine, ".")), "driver ok;gpu ok;toolkit note;cupti ok;permission ok;");
    writeFile("proc/driver/nvidia/params", "RmProfilingAdminOnly: 1\n");
    writeFile("etc/modprobe.d/mine.conf", "options nvidia NVreg_RestrictProfilingToAdminUsers=0\n");
    EXPECT_THAT(checkMachine(machine, ".").back().fix, HasSubstr("not in force yet"));
    writeFile("proc/self/status", "CapEff:\t0000000000200000\n");
    EXPECT_EQ(checkMachine(machine, ".").back().result, Check::Result::Ok);
}

class Permission : public testing::Test {
protected:
    Permission() {
        for (const char* folder :
             {"proc/driver/nvidia/capabilities", "proc/self", "dev/nvidia-caps", "sys/module/nvidia"}) {
            fs::create_directories(folder);
        }
        writeFile("proc/driver/nvidia/params", "RmProfilingAdminOnly: 1\n");
        writeFile("proc/self/uid_map", "         0          0 4294967295\n");
        writeFile("proc/self/status", "CapEff:\t0000000000000000\n");
    }

    static Check check() { return checkMachine({13000, {}, {{"A100", {}, 80}}, {}, "libcupti.so.13"}, ".").back(); }
};

TEST_F(Permission, RootOfARootlessContainerHasNone) {
    writeFile("proc/self/status", "CapEff:\t000001ffffffffff\n");
    EXPECT_EQ(check().result, Check::Result::Ok);
    writeFile("proc/self/uid_map", "         0       1000          1\n         1     100000      65536\n");
    writeFile(".dockerenv", "");
    EXPECT_EQ(check().result, Check::Result::Warning);
    EXPECT_THAT(check().fix, testing::AllOf(HasSubstr("rootless"), Not(HasSubstr("--cap-add"))));
}

TEST_F(Permission, ComesWithTheProfilersDeviceNode) {
    writeFile("proc/driver/nvidia/capabilities/profiler-device", "DeviceFileMinor: 4324\nDeviceFileMode: 256\n");
    EXPECT_THAT(check().fix, HasSubstr("setfacl -m u:$USER:r /dev/nvidia-caps/nvidia-cap4324"));
    writeFile("dev/nvidia-caps/nvidia-cap4324", "");
    EXPECT_EQ(check().result, Check::Result::Ok);
}

TEST_F(Permission, ComesWithCapPerfmonOnlyFromDriver565) {
    writeFile("proc/self/status", "CapEff:\t0000004000000000\n");
    writeFile("sys/module/nvidia/version", "565.57.01\n");
    EXPECT_EQ(check().result, Check::Result::Ok);
    writeFile("sys/module/nvidia/version", "550.54.15\n");
    EXPECT_EQ(check().result, Check::Result::Warning);
}

TEST(Doctor, ReadsWhatAProgramWasBuiltForAndHow) {
    const Machine machine{.gpus = {{"old", {}, 75}, {"alike", {}, 86}, {"new", {}, 90}}};
    EXPECT_EQ(resultsOf(checkProgram(machine, compiled({"-arch=sm_80"}))),
              "program ok;architecture problem;architecture ok;architecture warning;line_info note;");
    EXPECT_EQ(resultsOf(checkProgram(
                  machine, compiled({"-gencode=arch=compute_90a,code=sm_90a", "-lineinfo", "-Xfatbin=-compress-all"}))),
              "program ok;architecture problem;architecture problem;architecture ok;line_info ok;");
    EXPECT_EQ(deviceCodeOf("saxpy.o").targets.begin()->name(), "sm_90a");
    EXPECT_EQ(resultsOf(checkProgram({}, compiled({"-arch=sm_80", "-G"}))), "program ok;debug_build warning;");

    // Any byte of the fat binary's headers may be wrong.
    const std::string whole = readFile("saxpy.o");
    const std::size_t start = whole.find("\x50\xED\x55\xBA");
    for (std::size_t at = start; at < start + 80; ++at) {
        writeFile("damaged", std::string(whole).replace(at, 1, "\xFF"));
        EXPECT_LE(deviceCodeOf("damaged").targets.size(), 2);
    }
}

TEST(CuptiSearch, PrefersPython310To39) {
    for (const char* python : {"python3.9", "python3.10"}) {
        const fs::path folder = fs::path("env/lib") / python / "site-packages/nvidia/cuda_cupti/lib";
        fs::create_directories(folder);
        fs::copy_file(testPart("libstand-in-cupti.so"), folder / "libcupti.so.12");
    }
    EXPECT_THAT(
        warpglass({"doctor"}, {"CUDA_HOME=" + fs::absolute("env").string(), "STAND_IN_REAL_CUPTI=" TOOLKIT_CUPTI}).out,
        HasSubstr("python3.10/site-packages"));
}

} // namespace
} // namespace wg::test
