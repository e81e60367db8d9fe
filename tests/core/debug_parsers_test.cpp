#include "core/base/text.h"
#include "core/run/debug/breakpoint.h"
#include "core/run/debug/sanitizer_log.h"
#include "tests/support/sanitizer_logs.h"

namespace wg::test {
namespace {

using namespace debug;

CheckResult read(const std::string& text, std::size_t bytesAtOnce = 1 << 20) {
    SanitizerLog log;
    for (std::size_t at = 0; at < text.size(); at += bytesAtOnce) {
        log.add(std::string_view(text).substr(at, bytesAtOnce));
    }
    return log.finish("it was ended by SIGKILL");
}

TEST(SanitizerLog, GroupsByLineAndKeepsTheFirstThreadHoweverItArrives) {
    for (const CheckResult& result : {read(overrunLog()), read(overrunLog(), 1),
                                      read(replaced("\xEF\xBB\xBF" + overrunLog(), "\n", "\r\nnoise"), 7)}) {
        EXPECT_EQ(result.summary, "2 faults, from 25 reports.");
        const Fault& fault = result.faults.at(0);
        EXPECT_EQ(std::tie(fault.count, fault.kernel, fault.thread, fault.block),
                  std::tuple(24, "void fill<(int)2>(int *)", "(232,0,0)", "(3,0,0)"));
        EXPECT_EQ(fault.place, (SourceFrame{"<unnamed>::store(int *)", "/src/bugs.cu", 2}));
        EXPECT_THAT(fault.access, testing::StartsWith("Address 0x7f00232 is out of bounds and is 1 bytes after"));
        EXPECT_THAT(fault.hostStack, testing::ElementsAre(SourceFrame{"run()", "", 0, "bugs"},
                                                          SourceFrame{"main", "/src/bugs.cu", 4, "bugs"}));
    }
}

TEST(SanitizerReports, OfOneLineStillHaveTheirPlace) {
    debug::SanitizerLog log;
    for (const char* block : {"(2,0,0)", "(5,0,0)"}) {
        log.add(fmt::format("========= Barrier called by threads starting at (64,0,0) in block {}, (active mask: 0xff) "
                            "at scan()+0x10 in a.cu:7\n",
                            block));
    }
    const debug::Fault fault = log.finish("it ended").faults.at(0);
    EXPECT_EQ(std::tie(fault.count, fault.place.line, fault.block), std::tuple(2, 7, "(2,0,0)"));
}

TEST(SanitizerLog, ARaceHasItsThreadsFromItsHazardsAndItsCountFromItsAnalysis) {
    const CheckResult result = read(raceLog());
    ASSERT_EQ(result.faults.size(), 2);
    const Fault& race = result.faults[0];
    EXPECT_EQ(std::tie(race.count, race.place.line, race.otherPlace->line, race.thread),
              std::tuple(1024, 22, 23, "(255,0,0)"));
    EXPECT_THAT(race.access, testing::EndsWith("Write by thread (255,0,0), then Read by thread (0,0,0)"));
    EXPECT_EQ(result.faults[1].otherPlace->line, 30);
}

TEST(SanitizerLog, ReadsThePlacesOfOlderVersionsAndSkipsTheToolkitsOwnLines) {
    const Fault old = read("========= Invalid __shared__ read of size 8 bytes\n"
                           "=========     at 0x1a0 in /my src/a.cu:9:ns::k(float *)\n"
                           "=========     Host Frame: [0x2b8316]\n"
                           "=========                in /lib/libcuda.so.1\n"
                           "=========     Host Frame:/my src/a.cu:20:main [0x8ae3]\n"
                           "=========                in /my src/app\n")
                          .faults.at(0);
    EXPECT_EQ(old.place, (SourceFrame{"ns::k(float *)", "/my src/a.cu", 9}));
    EXPECT_THAT(old.hostStack, testing::ElementsAre(SourceFrame{"", "", 0, "/lib/libcuda.so.1"},
                                                    SourceFrame{"main", "/my src/a.cu", 20, "/my src/app"}));
    EXPECT_EQ(
        read("========= Barrier error detected. Invalid arguments\n"
             "=========     at __cuda_sm70_warpsync+0x30\n"
             "=========     Device Frame:__syncwarp(unsigned int)+0xf0 in /opt/cuda/include/sm_30_intrinsics.hpp:110\n"
             "=========     Device Frame:k(int *)+0x3c0 in a.cu:48\n")
            .faults.at(0)
            .place.line,
        48);
}

TEST(SanitizerLog, IsCleanOnlyIfItSaysSoAndNothingSpoilsThat) {
    const std::string none = "========= ERROR SUMMARY: 0 errors\n";
    EXPECT_EQ(read(none).verdict, Verdict::Clean);
    for (const std::string& text :
         {std::string(), std::string("========= ERROR SUMMARY: 3 errors\n"),
          "========= Error: Target application terminated before first instrumented API call\n" + none,
          "========= Error: Device not supported. Please refer to the manual\n" + none,
          "========= Internal Sanitizer Error: it didn't track the launch\n" + none,
          "========= Error: something that no version has said yet\n" + none,
          "========= Target application returned an error\n" + none,
          "========= Program hit cudaErrorNoDevice (error 100) on CUDA API call to cudaMalloc.\n=========     Host "
          "Frame: main\n" +
              none}) {
        EXPECT_EQ(read(text).verdict, Verdict::NotChecked) << text;
    }
    EXPECT_THAT(read("").summary, HasSubstr("SIGKILL"));
}

TEST(Mi, ReadsNestedValuesAndGivesBackAnyQuotedBytes) {
    const auto record = parseMi(
        R"x(12^done,CudaFocus={blockIdx="(1,0,0)"},stack=[frame={level="0"},frame={level="1",args=[]}],names=["a","b,\"}"])x");
    ASSERT_TRUE(record);
    EXPECT_EQ(std::tie(record->token, record->type, record->value.name), std::tuple(12, '^', "done"));
    EXPECT_EQ(record->value["CudaFocus"]["blockIdx"].text, "(1,0,0)");
    EXPECT_EQ(record->value["stack"].members.at(1)["level"].number(), 1);
    EXPECT_EQ(record->value["names"].members.at(1).text, "b,\"}");
    EXPECT_FALSE(parseMi("(gdb) "));
    std::string bytes;
    for (int code = 0; code < 256; ++code) {
        bytes += {static_cast<char>(code), '7'};
    }
    EXPECT_EQ(parseMi('~' + miQuoted(bytes))->value.text, bytes);
    EXPECT_EQ(parseMi("7^done,a=" + std::string(100'000, '['))->token, 7);
}

TEST(Breakpoints, AKernelsLineIsBoundOnlyOnceItsOwnCodeIsThere) {
    Breakpoint breakpoint{.wanted = {"a.cu", 16}};
    const auto after = [&](const std::string& locations) {
        breakpoint.update(
            parseMi(R"(=m,bkpt={number="1",addr="<MULTIPLE>",locations=[)" + locations + "]}")->value["bkpt"]);
        return breakpoint.binding;
    };
    EXPECT_EQ(after(R"({enabled="N",line="17"})"), Breakpoint::Binding::BadCondition);
    EXPECT_EQ(after(R"({enabled="y",line="17"})"), Breakpoint::Binding::Moved);
    EXPECT_EQ(after(R"({enabled="y",line="17"},{enabled="y",line="16"})"), Breakpoint::Binding::Bound);
    EXPECT_EQ(threadCondition("3", "(010, 2)"), "blockIdx.x == 3 && blockIdx.y == 0 && blockIdx.z == 0 && threadIdx.x "
                                                "== 10 && threadIdx.y == 2 && threadIdx.z == 0");
    EXPECT_FALSE(threadCondition("3", "1 || 1"));
}

} // namespace
} // namespace wg::test
