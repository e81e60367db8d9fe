// The web pages of `analyze` and `compare`.
#include "core/base/text.h"
#include "core/output/page/timeline_picture.h"
#include "tests/support/harness.h"
#include "tests/support/loop_sessions.h"
#include "tests/support/pretend_cuda.h"
#include "tests/support/rule_checks.h"
#include "tests/support/sample_traces.h"
#include "tests/support/simulated_job.h"
#include <sstream>

#include <fmt/format.h>

#include <set>

namespace wg::test {
namespace {

using testing::AllOf;
using testing::Not;

const std::string kRightToLeft{'\xE2', '\x80', '\xAE'};

std::string pageOf(std::vector<std::string> command) {
    command.insert(command.end(), {"--html", "page.html", "--force"});
    const Outcome outcome = warpglass(command);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return readFile("page.html");
}

/// From a heading to the next.
std::string sectionOf(const std::string& page, const std::string& heading) {
    const std::size_t start = page.find("<h2>" + heading);
    return start == std::string::npos ? "" : page.substr(start, page.find("<h2>", start + 1) - start);
}

/// The widths of the boxes whose tooltips start with `tooltip`.
std::vector<double> widthsOf(const std::string& html, const std::string& tooltip) {
    constexpr std::string_view kWidth = "width='";
    std::vector<double> widths;
    for (const std::string& line : split(html, '\n')) {
        if (line.starts_with("<rect") && line.find("<title>" + tooltip) != std::string::npos) {
            widths.push_back(std::stod(line.substr(line.find(kWidth) + kWidth.size())));
        }
    }
    return widths;
}

/// Nothing in it can run or load anything, and every element is closed in order.
void expectOnlyOurMarkup(const std::string& page) {
    const std::set<std::string> ours{"html",  "head", "title", "style", "body",    "h1",      "h2",    "p",
                                     "b",     "i",    "span",  "div",   "svg",     "rect",    "path",  "text",
                                     "table", "tr",   "th",    "td",    "details", "summary", "footer"};
    std::vector<std::string> open;
    for (std::size_t at = page.find("<html"); at != std::string::npos; at = page.find('<', at + 1)) {
        const std::string tag = page.substr(at + 1, page.find('>', at) - at - 1);
        const std::string name = tag.substr(0, tag.find(' '));
        ASSERT_THAT(tag,
                    AllOf(Not(testing::ContainsRegex(" on[a-z]+=")), Not(HasSubstr("href")), Not(HasSubstr("src="))));
        if (name.starts_with('/')) {
            ASSERT_THAT(open, Not(testing::IsEmpty()));
            ASSERT_EQ('/' + open.back(), name);
            open.pop_back();
        } else if (name != "meta" && !tag.ends_with('/')) {
            ASSERT_TRUE(ours.contains(name)) << tag;
            open.push_back(name);
        }
    }
    EXPECT_THAT(open, testing::IsEmpty());
}

/// Ten steps, in which the GPU waits for `load` and then runs `gemm` for 1 ms.
void recordLoadingLoop(const fs::path& file, double loadUs, const std::string& suffix = "") {
    recordProgram(file, [&](PretendCuda& cuda) {
        cuda.setGpu({.name = "GPU" + suffix});
        repeat(10, [&] {
            cuda.range("step", [&] {
                cuda.range("load" + suffix, [&] { cuda.host(loadUs); });
                cuda.launch("gemm" + suffix, 1000);
                cuda.syncDevice();
            });
        });
    });
}

TEST(Page, DrawsATypicalIterationToScale) {
    recordLoadingLoop("run", 3000);
    const std::string page = pageOf({"analyze", "run"});
    expectOnlyOurMarkup(page);
    const std::string timeline = sectionOf(page, "A typical iteration");
    EXPECT_THAT(timeline, AllOf(HasSubstr(">Finding 1<"), HasSubstr(">Why idle<"), HasSubstr(">Host thread 1<")));
    const double gemmPx = widthsOf(timeline, "gemm: 1.000 ms").at(0);
    EXPECT_NEAR(widthsOf(timeline, "load: 3.000 ms").at(0) / gemmPx, 3, 0.1);
    EXPECT_NEAR(widthsOf(timeline, "Idle: Host code").at(0) / gemmPx, 3, 0.1);

    const std::string breakdown = sectionOf(page, "Where the time");
    EXPECT_NEAR(widthsOf(breakdown, "Idle: Host code").at(0) / widthsOf(breakdown, "Compute").at(0), 3, 0.4);
    EXPECT_THAT(widthsOf(sectionOf(page, "Iterations"), "Iteration "), testing::SizeIs(10));
    EXPECT_THAT(widthsOf(sectionOf(page, "GPU time by range"), "gemm: "), testing::SizeIs(1));
    EXPECT_THAT(
        sectionOf(page, "What to change"),
        testing::ContainsRegex("<summary><b>1\\. [^<]*load[^<]*</b> <span>Saves about [0-9.]+ ms \\(7[0-9.]+% of "
                               "the steady state\\)</span></summary>\n<p class='fact'><b>Evidence"));
}

TEST(Page, KeepsEveryPartToTheChosenStretch) {
    recordProgram("run", [](PretendCuda& cuda) {
        for (const char* phase : {"early", "late"}) {
            cuda.range(phase, [&] {
                cuda.launch(std::string(phase) + "Kernel", 5000);
                cuda.syncDevice();
                cuda.host(1000);
            });
        }
    });
    for (const std::vector<std::string>& command : {std::vector<std::string>{"analyze", "run", "--range", "late"},
                                                    std::vector<std::string>{"analyze", "run", "--from", "5500us"}}) {
        const std::string page = pageOf(command);
        EXPECT_THAT(page, Not(HasSubstr("earlyKernel")));
        EXPECT_THAT(sectionOf(page, "The timeline of the chosen stretch"), HasSubstr("lateKernel"));
        EXPECT_THAT(sectionOf(page, "GPU time by"), HasSubstr("lateKernel: 5.000 ms"));
    }
}

TEST(Page, ShowsAPauseThatATypicalIterationLacks) {
    recordProgram("run", [](PretendCuda& cuda) {
        for (int step = 0; step < 30; ++step) {
            cuda.range("step", [&] {
                cuda.launch("gemm", 1000);
                cuda.syncDevice();
                if (step == 20) {
                    cuda.range("checkpoint", [&] { cuda.host(50'000); });
                }
            });
        }
    });
    const std::string page = pageOf({"analyze", "run"});
    EXPECT_THAT(widthsOf(page, "checkpoint: 50.00 ms"), testing::SizeIs(1));
    EXPECT_THAT(sectionOf(page, "Iterations"), AllOf(HasSubstr("Unusually slow"), HasSubstr("cut off at")));
}

TEST(Page, KeepsNamesAsText) {
    const std::string markup = "</title></svg><script>'k'</script><img src=x onerror=\"y\">&amp;\xFF";
    recordLoadingLoop("<i>base", 3000, markup);
    recordLoadingLoop("new", 1000, markup);
    for (const std::string& page : {pageOf({"analyze", "<i>base"}), pageOf({"compare", "<i>base", "new"}),
                                    pageOf({"compare", "<i>base", "new", "--tree", "range,kernel"})}) {
        expectOnlyOurMarkup(page);
        EXPECT_THAT(page, AllOf(HasSubstr("load&lt;/title&gt;"), HasSubstr("&amp;amp;"), HasSubstr("&lt;i&gt;base")));
        EXPECT_THAT(page, AllOf(Not(HasSubstr("'k'")), Not(HasSubstr("\xFF")), Not(HasSubstr("://"))));
    }
}

TEST(Page, AndMarkdownLetNoNameReverseItsSentence) {
    recordLoadingLoop("run", 3000, kRightToLeft);
    for (const std::string& text :
         {pageOf({"analyze", "run"}), warpglass({"analyze", "run", "--format", "markdown"}).out}) {
        EXPECT_THAT(text, AllOf(HasSubstr("\\u202e"), Not(HasSubstr(kRightToLeft))));
    }
}

TEST(Page, StaysSmallForManyEventsAndLongNames) {
    recordProgram("run", [](PretendCuda& cuda) {
        cuda.range(std::string(2'000'000, '&'), [&] { cuda.host(50'000); });
        for (int launch = 0; launch < 30'000; ++launch) {
            cuda.range(fmt::format("r{}x", launch * 7919 % 5003),
                       [&] { cuda.launch(fmt::format("k{}x", launch * 7919 % 5003), 1 + launch % 9, launch % 50); });
        }
        cuda.syncDevice();
    });
    EXPECT_LT(pageOf({"analyze", "run", "--from", "0"}).size(), 500'000);
    EXPECT_LT(pageOf({"compare", "run", "run", "--top", "0"}).size(), 500'000);
}

TEST(Page, OfALargeJobShowsTheLateRankAndItsHost) {
    const SimulatedJob job = twoLevelJob(
        5, [](SimulatedJob& own, int rank, int /*step*/) { own.host(rank, rank == 18 ? 900 : 100, "load"); });
    const std::string page = pageOf({"analyze", job.write()});
    expectOnlyOurMarkup(page);
    EXPECT_THAT(sectionOf(page, "A typical iteration"), AllOf(HasSubstr(">Rank 18, GPU 0<"), HasSubstr(" of rank 18<"),
                                                              HasSubstr("load: 900.0 µs"), HasSubstr("4 more GPUs")));
    EXPECT_THAT(widthsOf(sectionOf(page, "Where the time"), "Compute"), testing::SizeIs(1 + 20));
    EXPECT_THAT(sectionOf(page, "Ranks"), HasSubstr("</th></tr>\n<tr><td>Rank 18</td>"));
}

TEST(Page, OfAComparisonHasBothSidesOnOneScale) {
    recordLoadingLoop("base", 3000);
    recordLoadingLoop("new", 1000);
    const std::string page = pageOf({"compare", "base", "new"});
    expectOnlyOurMarkup(page);
    EXPECT_THAT(page, HasSubstr("<h1>Improvement</h1>"));
    EXPECT_THAT(sectionOf(page, "Why the wall time changed"), testing::ContainsRegex("better\\)'>−[12][089]\\.00 ms"));
    const std::string timelines = sectionOf(page, "A typical iteration of each");
    const std::vector<double> gemms = widthsOf(timelines, "gemm: ");
    const std::vector<double> loads = widthsOf(timelines, "load: ");
    EXPECT_NEAR(gemms.front(), gemms.back(), 2);
    EXPECT_NEAR(loads.front() / loads.back(), 3, 0.1);
}

TEST(Page, OfCountersAloneHasNoTimeline) {
    writeFile("metrics.csv", ncuDetails());
    const std::string page = pageOf({"compare", "metrics.csv", "metrics.csv"});
    expectOnlyOurMarkup(page);
    EXPECT_THAT(page, AllOf(HasSubstr("Why the kernel time changed"), Not(HasSubstr("Timeline"))));
}

TEST(Page, SaysThatDataIsSimulated) {
    writeLoopSession("run", {.info = {.simulated = true}});
    EXPECT_THAT(pageOf({"analyze", "run"}), HasSubstr("<p class='warning'>This session is simulated"));
    EXPECT_THAT(pageOf({"compare", "run", "run"}), testing::ContainsRegex("Caution</b><span>[^<]*simulated"));
}

TEST(Page, ReplacesNothingUnasked) {
    writeLoopSession("run", {});
    writeFile("page.html", "mine");
    for (std::vector<std::string> command :
         {std::vector<std::string>{"analyze", "run", "--html", "page.html"},
          std::vector<std::string>{"compare", "run", "run", "--html", "page.html"}}) {
        expectRefusal(command, "--force");
        command.back() = "run";
        command.emplace_back("--force");
        EXPECT_EQ(warpglass(command).status, 2);
    }
    EXPECT_EQ(readFile("page.html"), "mine");
    EXPECT_EQ(query("run", "SELECT count(*) FROM kernels"), "20");
}

TEST(Page, KeepsThePartOfALabelThatTellsItApart) {
    recordProgram("run", [](PretendCuda& cuda) {
        cuda.range("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", [&] { cuda.host(1000); });
        cuda.launch("gemm", 9000);
        cuda.syncDevice();
    });
    EXPECT_THAT(sectionOf(pageOf({"analyze", "run", "--from", "0"}), "The timeline of"), HasSubstr(">DataLoader<"));
}

TEST(Page, OfARealTraceShowsTheFunctionOfItsFirstFinding) {
    if (sharedTraces().empty()) {
        GTEST_SKIP() << "../shared/traces is absent";
    }
    const std::string page = pageOf({"analyze", sharedTraces() / "kineto/timesformer-h100.json.gz"});
    expectOnlyOurMarkup(page);
    // It lies deep in Python's stack, and takes 57% of the step.
    EXPECT_THAT(widthsOf(sectionOf(page, "The timeline of"), "preprocess (video_classification.py:129): "),
                testing::ElementsAre(testing::DoubleNear(0.57 * 940, 15)));
}

TEST(PagePicture, DrawsMergedGapsWhereTheGpuIsIdleAndNotAsTheirAverage) {
    const SessionPtr session = recordProgram("run", [](PretendCuda& cuda) {
        repeat(4, [&] {
            cuda.host(500);
            cuda.launch("gemm", 500);
            cuda.syncDevice();
        });
    });
    SessionReader reader(session);
    bottlenecks::Analysis analysis = analysisOf(session);
    const TimeSpan all{0, session->index.wallNs};
    const auto pictureWith = [&](std::vector<bottlenecks::Gap> gaps) {
        analysis.devices.at(0).gaps = std::move(gaps);
        std::ostringstream out;
        page::writeTimelinePicture(out, reader, {all, all.durationNs(), &analysis});
        return out.str();
    };
    const auto merged = [&](std::int64_t idleNs) {
        return pictureWith({{.span = all, .cause = bottlenecks::Cause::HostCode, .idleNs = idleNs, .isSeveral = true}});
    };
    EXPECT_EQ(merged(all.durationNs() / 2), merged(all.durationNs() / 4));
    EXPECT_NE(merged(all.durationNs() / 2), pictureWith({}));
}

TEST(PagePicture, HasNoPasswordOfAUrlInAThreadsName) {
    writeFile("trace.json", R"({"traceEvents":[
        {"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"get https://bob:madeUp@h.example/x"}},
        {"ph":"X","cat":"user_annotation","name":"load","pid":1,"tid":1,"ts":1,"dur":100}]})");
    EXPECT_THAT(pageOf({"analyze", "trace.json"}), AllOf(HasSubstr("h.example"), Not(HasSubstr("madeUp"))));
}

} // namespace
} // namespace wg::test
