// The planted bugs, found by the real tools. Their raw output is left with the recordings.
#include "core/base/tools.h"
#include "core/run/debug/debugger.h"
#include "core/run/debug/local_tools.h"
#include "core/run/debug/sanitizer_log.h"
#include "tests/gpu/gpu_fixture.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using namespace debug;

fs::path program() {
    return installation::example().replace_filename("bugs");
}

int lineOfBug(std::string_view mark) {
    return lineOf(installation::demoSession().replace_filename("examples/bugs.cu"), mark);
}

TEST_F(Gpu, CheckFindsTheOverrunAndTheRaceAtTheirLines) {
    if (findCudaTool("compute-sanitizer").empty()) {
        GTEST_SKIP() << "compute-sanitizer is not on PATH";
    }
    const auto firstFault = [this](const std::string& mistake, const std::string& checker) {
        const std::unique_ptr<Tool> tool =
            startLocalSanitizer({program(), {mistake}}, {checker}, false, ignoreProgress);
        std::string words;
        for (ToolNews news; !news.ending; words += news.words) {
            news = tool->poll({});
        }
        writeFile(kept(mistake + ".log"), words);
        SanitizerLog log;
        log.add(words);
        return log.finish("it ended").faults.at(0);
    };
    const Fault overrun = firstFault("overrun", "memcheck");
    EXPECT_EQ(std::tie(overrun.place.line, overrun.block), std::tuple(lineOfBug("writes past the end"), "(3,0,0)"));
    EXPECT_FALSE(overrun.hostStack.empty());
    const Fault race = firstFault("race", "racecheck");
    EXPECT_EQ(std::max(race.place.line, race.otherPlace.value_or(SourceFrame()).line), lineOfBug("reads too early"));
    EXPECT_EQ(warpglass({"check", "--", installation::example(), "tuned"}).status, 0);
}

TEST_F(Gpu, AnUncheckedLaunchIsFoundAtItsLine) {
    record("launch", {"--call-stacks", "--", program(), "launch"});
    const nlohmann::json failed = summaryOf(session())["failed_calls"];
    EXPECT_THAT(failed.dump(), HasSubstr("LaunchKernel"));
    EXPECT_EQ(failed.at(0)["place"], fmt::format("bugs.cu:{}", lineOfBug("never runs")));
}

TEST_F(Gpu, TheDebuggerStopsInOneChosenThreadAndReadsItsLocal) {
    if (findCudaTool("cuda-gdb").empty()) {
        GTEST_SKIP() << "cuda-gdb is not on PATH";
    }
    Debugger debugger(startLocalDebugger({program(), {"overrun"}}, ignoreProgress));
    debugger.tool().say("-gdb-set logging file " + kept("debugger.mi").string() + "\n-gdb-set logging enabled on\n");
    const auto reach = [&](Phase phase) {
        return eventually([&] {
            debugger.poll();
            return !debugger.isWaiting() && debugger.state().phase == phase;
        });
    };
    const auto index = [&] {
        const std::vector<Variable>& locals = debugger.variables().under(Variables::kLocals);
        const auto found = std::ranges::find(locals, "index", &Variable::name);
        return found == locals.end() ? "none" : found->value;
    };
    ASSERT_TRUE(reach(Phase::NotRunning));
    debugger.addBreakpoint({"bugs.cu", lineOfBug("writes past the end")}, *threadCondition("2", "5"));
    debugger.go();
    ASSERT_TRUE(reach(Phase::Stopped)) << debugger.state().status << debugger.state().refusal;
    ASSERT_TRUE(debugger.state().focus);
    EXPECT_EQ(debugger.state().breakpoints.at(0).binding, Breakpoint::Binding::Bound);
    EXPECT_THAT(debugger.state().kernels.at(0).name, HasSubstr("fill"));
    EXPECT_EQ(index(), "517");
    debugger.focusOn(debugger.state().focus->kernel, "2", "6");
    ASSERT_TRUE(reach(Phase::Stopped));
    EXPECT_EQ(index(), "518");
}

} // namespace
} // namespace wg::test
